<script lang="ts">
  import Undo from '@lucide/svelte/icons/undo-2';
  import { messageOf } from '#protocol/errors';
  import type { TurnChanges, UndoRequest, UndoResult } from '#protocol/history';
  import { formatCount } from '#protocol/format';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import ChangeRow from './ChangeRow.svelte';
  import InlineImage from './InlineImage.svelte';
  import { imagesIn, summaryOf } from './summary';
  import UndoReport from './UndoReport.svelte';

  interface Props {
    runId: string;
    changes: TurnChanges;
    undone?: UndoResult;
  }

  let { runId, changes: turn, undone }: Props = $props();

  const FIRST_ROWS = 6;

  // The answer to our own request shows at once; the log's word replaces it.
  let result = $derived(undone ?? turn.undo);
  let element: HTMLElement;
  let showsAll = $state(false);
  let isBusy = $state(false);
  let failure = $state<string>();

  const reverted = $derived(new Set([...(result?.restored ?? []), ...(result?.removed ?? [])]));
  const images = $derived(imagesIn(turn).filter(({ path }) => !reverted.has(path)));
  const rows = $derived(showsAll ? turn.changes : turn.changes.slice(0, FIRST_ROWS));

  async function undo(body: UndoRequest): Promise<void> {
    // The button that has the focus is about to go.
    element.focus({ preventScroll: true });
    isBusy = true;
    failure = undefined;
    try {
      result = await api<UndoResult>(`/api/turns/${runId}/undo`, { body });
    } catch (error) {
      failure = messageOf(error);
    } finally {
      isBusy = false;
    }
  }
</script>

<div
  bind:this={element}
  class="turn"
  role="group"
  aria-label="Changed files"
  tabindex="-1"
  data-testid="turn-changes"
>
  {#each images as { path } (path)}<InlineImage {path} />{/each}
  <div class="card">
    <div class="head">
      <p class="muted">{summaryOf(turn)}</p>
      {#if !result}
        <Button
          size="sm"
          variant="ghost"
          icon={Undo}
          busy={isBusy}
          data-testid="undo-turn"
          onclick={() => undo({})}
        >
          Undo this turn
        </Button>
      {/if}
    </div>
    <ul>
      {#each rows as change (change.path)}
        <ChangeRow {runId} {change} isUndone={reverted.has(change.path)} />
      {/each}
    </ul>
    {#if rows.length < turn.changes.length}
      <div class="foot">
        <Button size="sm" variant="ghost" onclick={() => (showsAll = true)}>
          Show {turn.changes.length - rows.length} more
        </Button>
      </div>
    {:else if turn.total > rows.length}
      <p class="foot muted">And {formatCount(turn.total - rows.length, 'more change')}.</p>
    {/if}
  </div>
  {#if failure}<Callout tone="danger">The undo did not go through. {failure}</Callout>{/if}
  {#if result}<UndoReport {result} {isBusy} {undo} />{/if}
</div>

<style>
  .turn {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
    outline: none;
    font-size: var(--text-sm);
  }

  .card {
    overflow: hidden;
    border: 1px solid var(--border);
    border-radius: var(--radius-lg);
    background: var(--bg-raised);
  }

  .head {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: var(--space-2);
    min-height: 38px;
    padding: 0 var(--space-1) 0 var(--space-3);
    background: var(--bg-subtle);
  }

  @media (max-width: 767px) {
    .head p {
      font-size: var(--text-xs);
    }
  }

  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }

  .foot {
    padding: var(--space-1);
    border-top: 1px solid var(--border);
    text-align: center;
  }
</style>
