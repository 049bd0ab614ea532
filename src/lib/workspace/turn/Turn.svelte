<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import Eye from '@lucide/svelte/icons/eye';
  import Undo from '@lucide/svelte/icons/undo-2';
  import { hasCode, messageOf } from '#protocol/errors';
  import { formatCount } from '#protocol/format';
  import type {
    FileChange,
    TurnChanges,
    UndoPreview,
    UndoRequest,
    UndoResult,
  } from '#protocol/history';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useWorkspace } from '../context.svelte';
  import VersionsDialog from '../history/VersionsDialog.svelte';
  import { downloadFrom } from '../model/download';
  import { fetchEntry } from '../model/server';
  import ChangeRow from './ChangeRow.svelte';
  import Findings from './Findings.svelte';
  import InlineImage from './InlineImage.svelte';
  import { imagesIn, rowsOf, summaryOf } from './summary';
  import UndoQuestion from './UndoQuestion.svelte';
  import UndoReport from './UndoReport.svelte';

  interface Props {
    runId: string;
    changes: TurnChanges;
    undone?: UndoResult;
  }

  let { runId, changes: turn, undone }: Props = $props();

  const FIRST_ROWS = 6;

  const workspace = useWorkspace();
  const undoUrl = $derived(`/api/turns/${runId}/undo`);
  // The answer to our own request shows at once; the log's word replaces it.
  let result = $derived(undone ?? turn.undo);
  let preview = $state.raw<UndoPreview>();
  /** A file that has changed since, whose history is open at this turn's version. */
  let outdated = $state.raw<FileChange>();
  let element: HTMLElement;
  let showsAll = $state(false);
  let isBusy = $state(false);
  let failure = $state<string>();

  const reverted = $derived(new Set([...(result?.restored ?? []), ...(result?.removed ?? [])]));
  const images = $derived(imagesIn(turn).filter(({ path }) => !reverted.has(path)));
  const all = $derived(rowsOf(turn.changes));
  const rows = $derived(showsAll ? all : all.slice(0, FIRST_ROWS));
  const results = $derived(
    all.filter(
      (row) => row.kind === 'file' && row.change !== 'deleted' && !row.scratch && !row.contested,
    ),
  );

  async function attempt(work: () => Promise<void> | void): Promise<void> {
    // The button that has the focus is about to go.
    element.focus({ preventScroll: true });
    isBusy = true;
    failure = undefined;
    try {
      await work();
    } catch (error) {
      failure = messageOf(error);
    } finally {
      isBusy = false;
    }
  }

  async function look(): Promise<void> {
    preview = await api<UndoPreview>(undoUrl);
  }

  /** The server changes nothing if something is in the way that the request does not settle. */
  async function undo(body: UndoRequest): Promise<void> {
    const answer = await api<UndoResult>(undoUrl, { body });
    if (answer.refused) {
      await look();
      // A damaged copy is found only when it is read.
      if (preview?.obstacles.length === 0) preview = { ...preview, obstacles: answer.skipped };
    } else [result, preview] = [answer, undefined];
  }

  async function open(change: FileChange): Promise<void> {
    const { path, version } = change;
    const { session } = await workspace.load();
    const isAsLeft =
      !version ||
      !session.isOnline ||
      reverted.has(path) ||
      (await fetchEntry(path).then(
        (entry) => entry.version === version,
        (error: unknown) => !hasCode(error, 'not-found'),
      ));
    if (isAsLeft) workspace.show(path);
    else outdated = change;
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
  {#each images as change (change.path)}<InlineImage
      {runId}
      {change}
      onopen={() => open(change).catch(toast.error)}
    />{/each}
  <div class="card">
    <div class="head">
      <p class="muted">{summaryOf(turn)}</p>
      {#if results.length > 1 && reverted.size === 0}
        <IconButton
          size="sm"
          icon={Download}
          label="Download all results"
          onclick={() => downloadFrom('results.zip', `/api/turns/${runId}/zip`).catch(toast.error)}
        />
      {/if}
      {#if !result}
        <IconButton size="sm" icon={Eye} label="Preview undo" onclick={() => attempt(look)} />
        <Button
          size="sm"
          variant="ghost"
          icon={Undo}
          busy={isBusy}
          data-testid="undo-turn"
          onclick={() => attempt(() => undo({}))}
        >
          Undo this turn
        </Button>
      {/if}
    </div>
    <ul>
      {#each rows as change (change.path)}
        <ChangeRow
          {runId}
          {change}
          isUndone={reverted.has(change.path)}
          onopen={() => open(change).catch(toast.error)}
        />
      {/each}
    </ul>
    {#if rows.length < all.length}
      <div class="foot">
        <Button size="sm" variant="ghost" onclick={() => (showsAll = true)}>
          Show {all.length - rows.length} more
        </Button>
      </div>
    {:else if turn.total > turn.changes.length}
      <p class="foot muted">And {formatCount(turn.total - turn.changes.length, 'more change')}.</p>
    {/if}
  </div>
  <Findings findings={turn.findings?.filter(({ path }) => !reverted.has(path)) ?? []} />
  {#if failure}<Callout tone="danger">The undo did not go through. {failure}</Callout>{/if}
  {#if preview}
    <UndoQuestion
      {preview}
      {isBusy}
      undo={(request) => attempt(() => undo(request))}
      oncancel={() => attempt(() => void (preview = undefined))}
    />
  {:else if result}
    <UndoReport {result} {isBusy} onfinish={() => attempt(() => undo({}))} />
  {/if}
</div>
{#if outdated}
  <VersionsDialog
    path={outdated.path}
    opened={outdated.version}
    onclose={() => (outdated = undefined)}
  />
{/if}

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
    min-height: 38px;
    padding: 0 var(--space-1) 0 var(--space-3);
    background: var(--bg-subtle);
  }

  .head p {
    flex: 1;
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
