<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import FileDiff from '@lucide/svelte/icons/diff';
  import Share from '@lucide/svelte/icons/share';
  import type { Snippet } from 'svelte';
  import type { FileChange } from '#protocol/history';
  import { formatBytes } from '#protocol/format';
  import { nameOf } from '#protocol/paths';
  import { coverUrl } from '#protocol/pictures';
  import { fileIcon } from '$lib/ui/file-icon';
  import FileName from '$lib/ui/FileName.svelte';
  import { canShareFile, type Way } from '$lib/ui/hand-over';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { useWorkspace } from '../context.svelte';
  import Diff from '../history/Diff.svelte';
  import { turnUrl } from '../history/server';
  import { download, downloadFrom } from '../model/download';
  import Cover from './Cover.svelte';
  import { verbOf } from './summary';

  interface Props {
    runId: string;
    change: FileChange;
    isUndone: boolean;
    /** Takes the place of the buttons that hand the file over. */
    tick?: Snippet;
    onopen: () => void;
    oncompare: () => void;
  }

  let { runId, change, isUndone, tick, onopen, oncompare }: Props = $props();

  const VERBS = {
    created: 'Created',
    changed: 'Changed',
    renamed: 'Renamed',
    moved: 'Moved',
    deleted: 'Deleted',
    unsure: 'Perhaps by someone else',
  };

  const COLOURS = { created: 'text-success', changed: 'text-warning', deleted: 'text-danger' };

  const workspace = useWorkspace();
  const { path, kind, size, movedFrom } = $derived(change);
  const nowAt = $derived(change.nowAt ?? path);
  const Glyph = $derived(fileIcon(path, kind));
  const isThere = $derived(change.change !== (isUndone ? 'created' : 'deleted'));
  const facts = $derived(
    [
      isUndone ? 'Undone' : VERBS[verbOf(change)],
      kind === 'file' && !isUndone && formatBytes(size),
      nowAt !== path && !isUndone && `now ${nowAt}`,
      change.overLimit && `too large to compare (over ${formatBytes(change.overLimit)})`,
      change.unrestorable && 'no copy kept',
    ].filter(Boolean),
  );
  const cover = $derived(
    change.version && !isUndone && !movedFrom ? coverUrl(nowAt, change.version) : undefined,
  );
  let showsDiff = $state(false);

  async function save(way: Way): Promise<void> {
    const [files, name] = [await workspace.load(), nameOf(path)];
    const isHere =
      !files.session.isOnline &&
      (!change.version || files.copies.index.get(path)?.version === change.version);
    if (kind !== 'file' || isUndone || isHere) await download(files, { path, name }, way);
    else await downloadFrom(name, `${turnUrl(runId, 'file', path)}&download`, way);
  }
</script>

<li data-testid="turn-change" data-path={path} data-change={change.change}>
  <div class="row muted flex-row">
    <span class={['glyph', !isUndone && COLOURS[change.change]]}>
      <Cover src={cover}><Glyph size={16} strokeWidth={1.75} /></Cover>
    </span>
    <span class="about flex-row fill">
      {#if movedFrom}
        <span class="former truncate" title={movedFrom}><FileName name="{movedFrom} →" /></span>
      {/if}
      {#if isThere}
        <button type="button" class="truncate semibold" title={path} onclick={onopen}>
          <FileName name={path} />
        </button>
      {:else}
        <s class="truncate" title={path}><FileName name={path} /></s>
      {/if}
      <span class="facts tiny">{facts.join(' · ')}</span>
    </span>
    <span class="slot">
      {#if !change.noDiff}
        <IconButton
          size="sm"
          icon={FileDiff}
          label="Changes to {path}"
          aria-expanded={showsDiff}
          onclick={() => (showsDiff = !showsDiff) && oncompare()}
        />
      {/if}
    </span>
    <span class="slot">
      {#if tick}
        {@render tick()}
      {:else if isThere && kind !== 'other'}
        <IconButton
          size="sm"
          icon={Download}
          label="Download {path}"
          onclick={() => save('save')}
        />
      {/if}
    </span>
    {#if canShareFile(path) && !tick}
      <span class="slot">
        {#if isThere && kind === 'file'}
          <IconButton size="sm" icon={Share} label="Share {path}" onclick={() => save('share')} />
        {/if}
      </span>
    {/if}
  </div>
  {#if showsDiff}
    <Diff source={turnUrl(runId, 'diff', path)} {path} nowAt={isUndone ? undefined : nowAt} />
  {/if}
</li>

<style>
  .row {
    min-height: 36px;
    padding: 0 var(--space-1) 0 var(--space-3);
  }

  .glyph {
    display: grid;
    flex: none;
    place-items: center;
    width: 28px;
    margin: 0 var(--space-2) 0 -4px;
  }

  /* What does not fit goes to the next line, as on a phone. */
  .about {
    flex-wrap: wrap;
    gap: 0 var(--space-1);
  }

  /* As tall as each other: on a phone, the lines around them reach into that height. */
  button,
  s {
    line-height: var(--control-sm);
  }

  .former {
    padding-block: var(--space-1);
  }

  button {
    color: var(--text);
  }

  button:hover {
    text-decoration: underline;
  }

  .facts {
    margin-left: auto;
    padding-inline: var(--space-2);
  }

  .slot {
    display: flex;
    flex: none;
    width: var(--control-sm);
  }

  @media (max-width: 767px) {
    .former {
      flex-basis: 100%;
      margin-block: 2px -14px;
      pointer-events: none;
    }

    .facts {
      flex-basis: 100%;
      margin-top: -10px;
      padding: 0 0 6px;
      pointer-events: none;
    }

    .slot:empty {
      display: none;
    }
  }
</style>
