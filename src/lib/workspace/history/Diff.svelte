<script lang="ts">
  import { messageOf } from '#protocol/errors';
  import type { DiffHunk, FileDiff } from '#protocol/history';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import Spinner from '$lib/ui/Spinner.svelte';

  interface Props {
    /** The comparison, or its address. */
    source: FileDiff | string;
    path: string;
    /** It is compared with nothing, so its lines need no marks. */
    isWhole?: boolean;
  }

  let { source, path, isWhole = false }: Props = $props();

  const PAGE_LINES = 1000;
  const TAGS: Record<string, string> = { '+': 'ins', '-': 'del', '@': 'small' };
  const REASONS = {
    'not-text': 'This is not text, so there are no lines to compare.',
    'too-large': 'This file is too large to compare.',
    'no-copy': 'No copy was kept to compare with.',
  };

  let shown = $state(PAGE_LINES);

  function linesOf(hunks: DiffHunk[]): string[] {
    return hunks.flatMap(({ newStart, lines }) =>
      newStart > 1 ? [`@Line ${newStart}`, ...lines] : lines,
    );
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
<div role="group" aria-label={isWhole ? path : `Changes to ${path}`} tabindex="0">
  {#await typeof source === 'string' ? api<FileDiff>(source) : source}
    <p><Spinner label="Loading" /></p>
  {:then diff}
    {#each diff.notes ?? [] as note (note)}<p>{note}</p>{/each}
    {#if diff.kind === 'text'}
      {const lines = $derived(linesOf(diff.hunks))}
      {#each lines.slice(0, shown) as line, index (index)}
        <svelte:element this={(!isWhole && TAGS[line.charAt(0)]) || 'span'} class="line">
          {line.slice(1)}
        </svelte:element>
      {:else}
        {#if !diff.notes}<p>{isWhole ? 'The file is empty.' : 'No line differs.'}</p>{/if}
      {/each}
      {#if lines.length > shown}
        <p><Button size="sm" onclick={() => (shown += PAGE_LINES)}>Show more</Button></p>
      {/if}
    {:else}
      <p>{REASONS[diff.reason]}</p>
    {/if}
  {:catch error}
    <p>{messageOf(error)}</p>
  {/await}
</div>

<style>
  div {
    max-height: var(--diff-height, 24rem);
    overflow-y: auto;
    border-top: 1px solid var(--border);
    outline-offset: -2px;
  }

  p {
    padding: var(--space-2) var(--space-3);
    color: var(--text-muted);
  }

  .line {
    position: relative;
    display: block;
    min-height: 1lh;
    padding: 0 var(--space-3) 0 36px;
    font: var(--text-xs) / 1.7 var(--font-mono);
    text-decoration: none;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
    tab-size: 4;
  }

  .line::before {
    position: absolute;
    left: var(--space-4);
  }

  ins.line {
    background: var(--success-soft);

    &::before {
      content: '+';
      color: var(--success);
    }
  }

  del.line {
    background: var(--danger-soft);

    &::before {
      content: '−';
      color: var(--danger);
    }
  }

  small.line {
    background: var(--bg-subtle);
    color: var(--text-muted);
  }
</style>
