<!-- @component Text that is not the answer, folded away: reasoning, or a summary for the model. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Markdown from '$lib/ui/Markdown.svelte';

  /** `unfolded` holds until the user chooses. */
  let {
    label,
    text,
    unfolded = false,
  }: { label: string; text: string; unfolded?: boolean } = $props();

  let chosen = $state<boolean>();
  const isOpen = $derived(chosen ?? unfolded);
</script>

<div class="muted">
  <button type="button" aria-expanded={isOpen} onclick={() => (chosen = !isOpen)}>
    {label}
    <ChevronRight size={14} />
  </button>
  {#if isOpen}<div class="text"><Markdown {text} breaks /></div>{/if}
</div>

<style>
  div {
    font-size: var(--text-md);
  }

  button {
    display: flex;
    align-items: center;
    gap: var(--space-1);
    min-height: var(--control-sm);
    border-radius: var(--radius-sm);
    text-align: start;
  }

  button:hover {
    color: var(--text);
  }

  [aria-expanded='true'] :global(svg) {
    rotate: 90deg;
  }

  .text {
    margin-block: var(--space-1);
    padding-left: var(--space-3);
    border-left: 2px solid var(--border);
  }
</style>
