<!-- @component One quiet line that unfolds: a step, a row of steps, or reasoning. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import type { Snippet } from 'svelte';

  interface Props {
    /** Holds until the user chooses. */
    unfolded?: boolean;
    line: Snippet;
    children: Snippet;
  }

  let { unfolded = false, line, children }: Props = $props();

  let chosen = $state<boolean>();
  const isOpen = $derived(chosen ?? unfolded);
</script>

<button
  class="flex-row muted"
  type="button"
  aria-expanded={isOpen}
  onclick={() => (chosen = !isOpen)}
>
  {@render line()}
  <ChevronRight size={14} />
</button>
{#if isOpen}{@render children()}{/if}

<style>
  button {
    gap: 6px;
    max-width: 100%;
    min-height: var(--control-sm);
    border-radius: var(--radius-sm);
    font-size: var(--text-md);
  }

  [aria-expanded='true'] > :global(:last-child) {
    rotate: 90deg;
  }

  @media (hover: hover) {
    button:hover {
      color: var(--text);
    }
  }
</style>
