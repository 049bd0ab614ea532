<!-- @component What went wrong and what is on its way, above the tree. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import { systemClock } from '#protocol/clock';
  import type { WorkspaceStatus } from '#protocol/files';
  import Chip from '$lib/attachments/Chip.svelte';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useActions } from './actions.svelte';
  import FirstIndexing from './FirstIndexing.svelte';
  import Refusal from './Refusal.svelte';

  /** Long enough to read the name that an upload got. */
  const FINISHED_CHIP_MS = 5000;

  const { files } = useActions();
  const { session, navigation } = files;
  const status = new Remote<WorkspaceStatus>('/api/workspace', 'settings');
  const chips = $derived(session.view.chips.filter((chip) => chip.place.in === 'drawer'));

  function removeSoon(chipId: string): () => void {
    const remove = (): void => void session.commands.removeChip(chipId).catch(toast.error);
    return systemClock.after(FINISHED_CHIP_MS, remove);
  }
</script>

<div class="notices stack">
  {#if navigation.notFound}
    <Callout tone="danger">
      {navigation.notFound}
      {#snippet actions()}
        <Button size="sm" onclick={() => (navigation.notFound = undefined)}>Dismiss</Button>
      {/snippet}
    </Callout>
  {/if}
  {#if status.value?.missing}
    <Callout tone="danger">{status.value.missing}</Callout>
  {:else if status.value?.firstIndexing}
    <FirstIndexing {...status.value.firstIndexing} refresh={() => status.refresh()} />
  {/if}
  {#each files.outbox.refused as entry (entry.id)}<Refusal {entry} />{/each}
  <!-- The way back to an edit that is not in the editor, even if its file has gone. -->
  {#each files.edits.all.filter(({ id }) => id !== files.edits.openId) as edit (edit.id)}
    <Callout icon={Pencil} data-testid="unsaved-text">
      Unsaved text for {edit.path}{edit.isOrphan ? ', which was deleted or moved' : ''}
      {#snippet actions()}
        <Button size="sm" onclick={() => navigation.resume(edit)}>Continue</Button>
        <Button size="sm" onclick={() => files.edits.discard(edit)}>Discard</Button>
      {/snippet}
    </Callout>
  {/each}
  {#each [status.value?.historyWarning, status.value?.watchWarning].filter(Boolean) as text (text)}
    <Callout tone="warning">{text}</Callout>
  {/each}
  {#each chips as chip (chip.id)}
    {const finishedId = $derived(chip.state === 'done' ? chip.id : undefined)}
    <div {@attach () => (finishedId ? removeSoon(finishedId) : undefined)}>
      <Chip {chip} onopen={(path) => files.show(path)} />
    </div>
  {/each}
</div>

<style>
  .notices {
    --card-width: 100%;
    flex: none;
    max-height: 35%;
    margin-bottom: var(--space-3);
    padding: var(--space-1) var(--space-3) 0;
    overflow-y: auto;
  }

  .notices:not(:has(> :global(*))) {
    display: none;
  }
</style>
