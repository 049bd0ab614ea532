<script lang="ts">
  import Trash from '@lucide/svelte/icons/trash-2';
  import { messageOf } from '#protocol/errors';
  import type { TrashItem, TrashListing } from '#protocol/files';
  import { formatBytes, formatCount } from '#protocol/format';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import { fileIcon } from '$lib/ui/file-icon';
  import FileName from '$lib/ui/FileName.svelte';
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
  const trash = new Remote<TrashListing>('/api/trash', 'trash');
  const items = $derived(trash.value?.items ?? []);
  let isBusy = $state(false);
  let shown = $state(PAGE_ITEMS);
  let isAsking = $state(false);
  let failure = $state<string>();

  async function attempt(work: Promise<void>): Promise<void> {
    isBusy = true;
    failure = await work.then(() => undefined, messageOf);
    await trash.refresh();
    isBusy = false;
  }
</script>

{#snippet actions()}
  <Button onclick={() => (isAsking = true)}>Empty trash</Button>
{/snippet}

<Dialog title="Trash" size="md" {onclose} actions={items.length > 0 ? actions : undefined}>
  {#if failure}<Callout tone="danger">{failure}</Callout>{/if}
  {#if trash.value}
    {const { bytes, maxBytes, maxDays } = $derived(trash.value)}
    {const limits = $derived(
      `Items stay for ${formatCount(maxDays, 'day')}. Past ${formatBytes(maxBytes)} the oldest go sooner.`,
    )}
    {#if items.length === 0}
      <Placeholder icon={Trash} title="The trash is empty" detail={limits} />
    {:else}
      <p class="muted">{formatCount(items.length, 'item')}, {formatBytes(bytes)}. {limits}</p>
      <ul>
        {#each items.slice(0, shown) as { id, path, kind, size, reason, deletedAt } (id)}
          {const Glyph = $derived(fileIcon(path, kind))}
          <li class="muted">
            <Glyph size={18} strokeWidth={1.75} />
            <div>
              <p class="path truncate" title={path}><FileName name={path} /></p>
              <p class="facts">{REASONS[reason]} {when.format(deletedAt)} · {formatBytes(size)}</p>
            </div>
            <Button
              size="sm"
              aria-label="Restore {path}"
              disabled={isBusy}
              onclick={() => attempt(restore(id))}
            >
              Restore
            </Button>
          </li>
        {/each}
      </ul>
      {#if items.length > shown}
        <Button variant="ghost" onclick={() => (shown += PAGE_ITEMS)}>Show more</Button>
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
{#if isAsking}
  <ConfirmDialog
    title="Empty the trash?"
    description="{formatCount(items.length, 'item')} will be deleted for good."
    confirm="Delete for good"
    danger
    onconfirm={() => attempt(api('/api/trash', { method: 'DELETE' }))}
    onclose={() => (isAsking = false)}
  />
{/if}

<style>
  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }

  li {
    display: flex;
    align-items: center;
    gap: var(--space-3);
    padding-block: var(--space-2);
    border-top: 1px solid var(--border);
  }

  div {
    flex: 1;
    min-width: 0;
  }

  .path {
    color: var(--text);
  }

  .facts {
    font-size: var(--text-xs);
  }
</style>
