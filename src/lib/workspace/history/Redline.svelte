<!-- @component Text with what went struck out and what came underlined. -->
<script lang="ts">
  import type { Span } from './redline';

  let { spans }: { spans: Span[] } = $props();
</script>

<span dir="auto">
  {#each spans as { text, tag }, nth (nth)}{#if tag && text}<svelte:element this={tag}>
        {text}
      </svelte:element>{:else}{text}{/if}{/each}
</span>

<style>
  span {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }

  del {
    background: var(--danger-soft);
    color: var(--danger);
  }

  ins {
    background: var(--success-soft);
    text-decoration-color: var(--success);
  }

  del + ins {
    margin-inline-start: 0.25em;
  }
</style>
