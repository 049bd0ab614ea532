<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import FileDiff from '@lucide/svelte/icons/diff';
  import Share from '@lucide/svelte/icons/share';
  import type { FileChange } from '#protocol/history';
  import { formatBytes } from '#protocol/format';
  import { nameOf } from '#protocol/paths';
  import { fileIcon } from '$lib/ui/file-icon';
  import FileName from '$lib/ui/FileName.svelte';
  import { canShareFile, type Way } from '$lib/ui/hand-over';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useWorkspace } from '../context.svelte';
  import Diff from '../history/Diff.svelte';
  import { turnUrl } from '../history/server';
  import { download, downloadFrom } from '../model/download';
  import { verbOf } from './summary';

  interface Props {
    runId: string;
    change: FileChange;
    isUndone: boolean;
    onopen: () => void;
  }

  let { runId, change, isUndone, onopen }: Props = $props();

  const VERBS = {
    created: 'Created',
    changed: 'Changed',
    renamed: 'Renamed',
    deleted: 'Deleted',
    unsure: 'Perhaps by someone else',
  };

  const workspace = useWorkspace();
  const { path, kind, size } = $derived(change);
  const Glyph = $derived(fileIcon(path, kind));
  const isThere = $derived(change.change !== (isUndone ? 'created' : 'deleted'));
  const facts = $derived(
    [
      isUndone ? 'Undone' : VERBS[verbOf(change)],
      kind === 'file' && !isUndone && formatBytes(size),
      change.unrestorable && 'no copy kept',
    ].filter(Boolean),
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
  <div class="row muted">
    <span class={['glyph', !isUndone && change.change]}>
      <Glyph size={16} strokeWidth={1.75} />
    </span>
    {#if isThere}
      <button type="button" class="truncate" title={path} onclick={onopen}>
        <FileName name={path} />
      </button>
    {:else}
      <s class="truncate" title={path}><FileName name={path} /></s>
    {/if}
    <span class="facts truncate">{facts.join(' · ')}</span>
    <span class="slot">
      {#if !change.noDiff}
        <IconButton
          size="sm"
          icon={FileDiff}
          label="Changes to {path}"
          aria-expanded={showsDiff}
          onclick={() => (showsDiff = !showsDiff)}
        />
      {/if}
    </span>
    <span class="slot">
      {#if isThere && kind !== 'other'}
        <IconButton
          size="sm"
          icon={Download}
          label="Download {path}"
          onclick={() => save('save').catch(toast.error)}
        />
      {/if}
    </span>
    {#if canShareFile(path)}
      <span class="slot">
        {#if isThere && kind === 'file'}
          <IconButton
            size="sm"
            icon={Share}
            label="Share {path}"
            onclick={() => save('share').catch(toast.error)}
          />
        {/if}
      </span>
    {/if}
  </div>
  {#if showsDiff}<Diff source={turnUrl(runId, 'diff', path)} {path} />{/if}
</li>

<style>
  .row {
    display: flex;
    align-items: center;
    min-height: 36px;
    padding: 0 var(--space-1) 0 var(--space-3);
    border-top: 1px solid var(--border);
  }

  .glyph {
    display: flex;
    margin-right: var(--space-2);
  }

  .created {
    color: var(--success);
  }

  .changed {
    color: var(--warning);
  }

  .deleted {
    color: var(--danger);
  }

  button {
    height: var(--control-sm);
    color: var(--text);
    font-weight: 500;
  }

  button:hover {
    text-decoration: underline;
  }

  /* On a phone the name comes first. */
  .facts {
    flex-shrink: 100;
    margin-left: auto;
    padding-inline: var(--space-2);
    font-size: var(--text-xs);
  }

  .slot {
    display: flex;
    flex: none;
    width: var(--control-sm);
  }

  @media (max-width: 767px) {
    .slot:empty {
      display: none;
    }
  }
</style>
