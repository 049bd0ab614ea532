<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import Eye from '@lucide/svelte/icons/eye';
  import ListChecks from '@lucide/svelte/icons/list-checks';
  import Undo from '@lucide/svelte/icons/undo-2';
  import { SvelteSet } from 'svelte/reactivity';
  import { hasCode } from '#protocol/errors';
  import { formatCount } from '#protocol/format';
  import type {
    FileChange,
    TurnChanges,
    UndoPreview,
    UndoRequest,
    UndoResult,
  } from '#protocol/history';
  import { api } from '$lib/session/api';
  import { useSession } from '$lib/session/session.svelte';
  import { Attempt } from '$lib/ui/attempt.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { useWorkspace } from '../context.svelte';
  import VersionsDialog from '../history/VersionsDialog.svelte';
  import { downloadFrom } from '../model/download';
  import { fetchEntry } from '../model/server';
  import ChangeList from './ChangeList.svelte';
  import Findings from './Findings.svelte';
  import InlineImage from './InlineImage.svelte';
  import { imagesIn, summaryOf } from './summary';
  import UndoQuestion from './UndoQuestion.svelte';
  import UndoReport from './UndoReport.svelte';

  interface Props {
    runId: string;
    changes: TurnChanges;
    undone?: UndoResult;
    /** The pictures that the reply shows already. */
    embedded?: string[];
  }

  let { runId, changes: turn, undone, embedded = [] }: Props = $props();

  const [session, workspace] = [useSession(), useWorkspace()];
  const undoUrl = $derived(`/api/turns/${runId}/undo`);
  // The answer to our own request shows at once; the log's word replaces it.
  let result = $derived(undone ?? turn.undo);
  let preview = $state.raw<UndoPreview>();
  /** A file that has changed since, whose history is open at this turn's version. */
  let outdated = $state.raw<FileChange>();
  let element: HTMLElement;
  const undoing = new Attempt();
  const { isBusy, failure } = $derived(undoing);
  /** The files ticked for an undo, while they are being chosen. */
  let ticked = $state<SvelteSet<string>>();
  /** What the undo that is being asked about is limited to. */
  let only: string[] | undefined;
  /** A chat's card is as the turn ended. The server knows which files were renamed since. */
  let fresh = $state.raw<TurnChanges>();

  const reverted = $derived(
    new Set(result && [...result.restored, ...result.removed, ...(result.movedBack ?? [])]),
  );
  const images = $derived(
    imagesIn(turn).filter(({ path }) => !reverted.has(path) && !embedded.includes(path)),
  );
  /** A rename is one row, under the new name. */
  const all = $derived(
    turn.changes.flatMap((row) => (row.movedTo ? [] : { ...row, nowAt: nowAtOf(row) })),
  );
  const standing = $derived(all.filter(({ path }) => !reverted.has(path)));
  const unlisted = $derived(turn.unlisted ?? 0);
  const results = $derived(
    all.filter(
      (row) => row.kind === 'file' && row.change !== 'deleted' && !row.scratch && !row.contested,
    ),
  );

  function attempt(work: () => unknown): Promise<void> {
    // The button that has the focus is about to go.
    element.focus({ preventScroll: true });
    return undoing.run(work);
  }

  async function look(): Promise<void> {
    only = undefined;
    preview = await api<UndoPreview>(undoUrl);
  }

  /** The server changes nothing if something is in the way that the request does not settle. */
  async function undo(request: UndoRequest): Promise<void> {
    only = request.only;
    const answer = await api<UndoResult>(undoUrl, { body: request });
    preview = answer.preview;
    // A damaged copy is found only when it is read.
    if (preview?.obstacles.length === 0) preview = { ...preview, obstacles: answer.skipped };
    if (!answer.refused) [result, ticked] = [answer, undefined];
  }

  function finish({ kept, skipped }: UndoResult): Promise<void> {
    return undo({ only: kept && skipped.map(({ path }) => path) });
  }

  function nowAtOf({ path, nowAt }: FileChange): string | undefined {
    return fresh ? fresh.changes.find((change) => change.path === path)?.nowAt : nowAt;
  }

  async function followRenames(): Promise<void> {
    if (session.isOnline) fresh = await api<TurnChanges>(`/api/turns/${runId}`).catch(() => fresh);
  }

  async function open(change: FileChange): Promise<void> {
    if (reverted.has(change.path)) return workspace.show(change.path);
    await followRenames();
    const path = nowAtOf(change) ?? change.path;
    const isAsLeft =
      !change.version ||
      !session.isOnline ||
      (await fetchEntry(path).then(
        (entry) => entry.version === change.version,
        (error: unknown) => !hasCode(error, 'not-found'),
      ));
    if (isAsLeft) workspace.show(path);
    else outdated = { ...change, path };
  }
</script>

<div
  bind:this={element}
  class="turn stack small"
  role="group"
  aria-label="Changed files"
  tabindex="-1"
  data-testid="turn-changes"
>
  {#each images as change (change.path)}
    <InlineImage {runId} {change} onopen={() => open(change)} />
  {/each}
  <div class="card panel">
    <div class="head flex-row">
      <p class="muted">{unlisted > 0 ? formatCount(turn.total, 'change') : summaryOf(all)}</p>
      {#if results.length > 1 && reverted.size === 0 && !ticked}
        <IconButton
          size="sm"
          icon={Download}
          label="Download all results"
          onclick={() => downloadFrom('results.zip', `/api/turns/${runId}/zip`)}
        />
      {/if}
      {#if !ticked && (!result || result.kept)}
        {#if standing.length > 1}
          <IconButton
            size="sm"
            icon={ListChecks}
            label="Choose files to undo"
            onclick={() => attempt(() => (ticked = new SvelteSet()))}
          />
        {/if}
        <IconButton size="sm" icon={Eye} label="Preview undo" onclick={() => attempt(look)} />
        <Button
          size="sm"
          variant="ghost"
          icon={Undo}
          busy={isBusy}
          data-testid="undo-turn"
          onclick={() => attempt(() => undo({}))}
        >
          {result ? 'Undo what is left' : 'Undo this turn'}
        </Button>
      {/if}
    </div>
    <ChangeList
      {runId}
      rows={all}
      {unlisted}
      {reverted}
      {ticked}
      onopen={open}
      oncompare={followRenames}
    />
    {#if ticked}
      <div class="choosing">
        <Button
          size="sm"
          variant="ghost"
          onclick={() => attempt(() => (ticked = preview = undefined))}
        >
          Keep all
        </Button>
        <Button
          size="sm"
          variant="primary"
          busy={isBusy}
          disabled={ticked.size === 0}
          onclick={() => attempt(() => undo({ only: [...ticked!] }))}
        >
          Undo {ticked.size} ticked
        </Button>
      </div>
    {/if}
  </div>
  <Findings findings={turn.findings?.filter(({ path }) => !reverted.has(path)) ?? []} />
  {#if failure}
    <Callout tone="danger" {@attach (element) => element.scrollIntoView({ block: 'nearest' })}>
      The undo did not go through. {failure}
    </Callout>
  {/if}
  {#if preview}
    <UndoQuestion
      {preview}
      {isBusy}
      undo={(request) => attempt(() => undo({ ...request, only }))}
      oncancel={() => attempt(() => (preview = undefined))}
    />
  {:else if result}
    <UndoReport {result} {isBusy} onfinish={() => attempt(() => finish(result!))} />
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
    outline: none;
  }

  .card {
    overflow: clip;
  }

  .head {
    flex-wrap: wrap;
    justify-content: flex-end;
    min-height: 38px;
    padding: 0 var(--space-1) 0 var(--space-3);
    background: var(--bg-subtle);
  }

  .head p {
    flex: 1 1 5em;
  }

  /* Beside three buttons, it would get a word to a line. */
  @media (max-width: 767px) {
    .head p:has(~ :global(:nth-child(4))) {
      flex-basis: 100%;
      padding-top: var(--space-2);
    }
  }

  /* The chat's own button to its end floats in the middle. */
  .choosing {
    display: flex;
    justify-content: space-between;
    position: sticky;
    bottom: 0;
    padding: var(--space-2);
    border-top: 1px solid var(--border);
    background: var(--bg-subtle);
  }
</style>
