<!-- @component What a message points at. Each opens its file at that place. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { labelOf, type Quote } from '#protocol/quotes';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { useWorkspace } from '$lib/workspace/context.svelte';

  let { quotes, onremove }: { quotes: Quote[]; onremove?: (index: number) => void } = $props();
  const workspace = useWorkspace();
</script>

{#each quotes as quote, index (index)}
  <div data-testid="quote">
    <button type="button" onclick={() => workspace.show(quote.path, quote.place)}>
      {#if quote.place.text}<span class="words" dir="auto">{quote.place.text}</span>{/if}
      <span class="source truncate">{labelOf(quote)}</span>
    </button>
    {#if onremove}
      <IconButton size="sm" icon={X} label="Remove quote" onclick={() => onremove(index)} />
    {/if}
  </div>
{/each}

<style>
  div {
    display: flex;
    align-items: start;
    max-width: 100%;
    border-inline-start: 3px solid var(--accent);
    border-radius: var(--radius-md);
    background: var(--bg-subtle);
    font-size: var(--text-sm);
  }

  button {
    display: grid;
    align-content: center;
    min-height: var(--control-sm);
    padding: var(--space-1) var(--space-3);
    text-align: start;
  }

  .words {
    display: -webkit-box;
    overflow: hidden;
    overflow-wrap: anywhere;
    white-space: pre-line;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
  }

  .source {
    color: var(--accent);
    font-size: var(--text-xs);
  }
</style>
