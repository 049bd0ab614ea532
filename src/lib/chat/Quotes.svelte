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
  <div class="small" data-testid="quote">
    <button type="button" onclick={() => workspace.show(quote.path, quote.place)}>
      {#if quote.place.text}<span class="words clamp" dir="auto">{quote.place.text}</span>{/if}
      <span class="source truncate tiny">{labelOf(quote)}</span>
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
  }

  button {
    display: grid;
    align-content: center;
    min-height: var(--control-sm);
    padding: var(--space-1) var(--space-3);
  }

  .words {
    white-space: pre-line;
    -webkit-line-clamp: 3;
    line-clamp: 3;
  }

  .source {
    color: var(--accent);
  }
</style>
