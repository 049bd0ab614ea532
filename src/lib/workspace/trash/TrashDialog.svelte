<!-- @component All that was deleted: in the app, and by commands and other programs. -->
<script lang="ts">
  import History from '@lucide/svelte/icons/history';
  import Trash from '@lucide/svelte/icons/trash-2';
  import type { TrashItem, TrashListing } from '#protocol/history';
  import { formatBytes, formatCount } from '#protocol/format';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { Attempt } from '$lib/ui/attempt.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import { fileIcon } from '$lib/ui/file-icon';
  import IconButton from '$lib/ui/IconButton.svelte';
  import TextField from '$lib/ui/TextField.svelte';
  import VersionsDialog from '../history/VersionsDialog.svelte';
  import { whoAndWhen } from '../history/wording';
  import Placeholder from '../Placeholder.svelte';
  import { restore } from './restore';

  let { onclose }: { onclose: () => void } = $props();

  const PAGE_ITEMS = 100;
  const REASONS: Record<TrashItem['reason'], string> = {
    deleted: 'Deleted',
    replaced: 'Replaced',
    undone: 'Removed by undo',
    cleared: 'Cleared',
  };
  const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

  const session = useSession();
  let query = $state('');
  const trash = new Remote<TrashListing>(
    () => `/api/trash?q=${encodeURIComponent(query)}`,
    'history',
  );
  const items = $derived(trash.value?.items ?? []);
  /** The file whose versions are open. */
  let chosen = $state<string>();
  const changing = new Attempt();
  let shown = $state(PAGE_ITEMS);
  let isAsking = $state(false);
  let going = $state<Pick<TrashItem, 'id' | 'path'>>();

  function attempt(work: Promise<void>): Promise<void> {
    return changing.run(() => work.finally(() => trash.refresh()));
  }
</script>

{#snippet actions()}
  <Button onclick={() => (isAsking = true)}>Empty trash</Button>
{/snippet}

<Dialog
  title="Trash"
  size="md"
  {onclose}
  actions={items.length > 0 && !query ? actions : undefined}
>
  {#if changing.failure}<Callout tone="danger">{changing.failure}</Callout>{/if}
  {#if trash.value}
    {const limits = $derived(
      `What you delete stays for ${formatCount(trash.value.maxDays, 'day')}, and what a command or another program deletes for longer.`,
    )}
    {#if items.length === 0 && !query}
      <Placeholder icon={Trash} title="The trash is empty" detail={limits} />
    {:else}
      <TextField
        type="search"
        label="Find a deleted file"
        placeholder="Find by name"
        hideLabel
        bind:value={query}
      />
      <p class="muted">{items.length === 0 ? 'Nothing deleted has that name.' : limits}</p>
      <ul class="plain-list">
        {#each items.slice(0, shown) as { id, path, kind, size, reason, deletedAt: at, by, within } (id)}
          {const how = $derived(
            by ? whoAndWhen({ by, at }) : `${REASONS[reason]} ${when.format(at)}`,
          )}
          {const Glyph = $derived(fileIcon(path, kind))}
          <li class="muted">
            <div class="flex-row">
              <Glyph size={18} strokeWidth={1.75} />
              <p class="path fill">{path}</p>
            </div>
            <div class="flex-row">
              <p class="tiny fill">{how} · {formatBytes(size)}</p>
              {#if kind === 'file'}
                <IconButton
                  size="sm"
                  icon={History}
                  label="History of {path}"
                  onclick={() => (chosen = path)}
                />
              {/if}
              {#if !within}
                <IconButton
                  size="sm"
                  icon={Trash}
                  label="Delete {path} for good"
                  onclick={() => (going = { id, path })}
                />
              {/if}
              <Button
                size="sm"
                aria-label="Restore {path}"
                disabled={changing.isBusy}
                onclick={() => attempt(restore(id))}
              >
                Restore
              </Button>
            </div>
          </li>
        {/each}
      </ul>
      {#if items.length > shown}
        <Button variant="ghost" onclick={() => (shown += PAGE_ITEMS)}>Show more</Button>
      {:else if trash.value.truncated}
        <p class="muted">There are more. Type a name to find them.</p>
      {/if}
    {/if}
  {:else if trash.problem || !session.isOnline}
    <Placeholder
      icon={Trash}
      title="The trash is on the server"
      detail={trash.problem?.message ?? 'It opens once this device is connected.'}
    />
  {:else}
    <Placeholder />
  {/if}
</Dialog>
{#if chosen}<VersionsDialog path={chosen} onclose={() => (chosen = undefined)} />{/if}
{#if going}
  <ConfirmDialog
    title="Delete for good?"
    description="Undo cannot bring back {going.path}."
    confirm="Delete for good"
    onconfirm={() => attempt(api(`/api/trash/${going?.id}`, { method: 'DELETE' }))}
    onclose={() => (going = undefined)}
  />
{/if}
{#if isAsking}
  <ConfirmDialog
    title="Empty the trash?"
    description="{formatCount(items.length, 'item')}{trash.value?.truncated
      ? ' and more'
      : ''} will be deleted for good, and undo cannot bring them back."
    confirm="Delete for good"
    onconfirm={() => attempt(api('/api/trash', { method: 'DELETE' }))}
    onclose={() => (isAsking = false)}
  />
{/if}

<style>
  li {
    padding-block: var(--space-2);
    border-top: 1px solid var(--border);
  }

  .path {
    padding-left: var(--space-2);
    color: var(--text);
    overflow-wrap: anywhere;
  }
</style>
