<script lang="ts">
  import { formatCount } from '#protocol/format';
  import { api } from '$lib/session/api';
  import { eraseDevice } from '$lib/session/erase';
  import { useSession } from '$lib/session/session.svelte';
  import { readChatDrafts, readEditDrafts } from '$lib/store/drafts';
  import { reviseEdits } from '$lib/store/workspace-edits';
  import { unfinishedChips } from '$lib/sync/view-queries';
  import Callout from '$lib/ui/Callout.svelte';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';

  let { onclose }: { onclose: () => void } = $props();

  const session = useSession();
  let erases = $state(false);

  async function unsentWork(): Promise<string> {
    const { view, store } = session;
    const counts = {
      upload: unfinishedChips(view).length,
      'waiting change': view.outbox.length,
      draft: (await readChatDrafts(store)).size + (await readEditDrafts(store)).length,
      'edited file': (await reviseEdits(store, (edit) => edit)).length,
    };
    const kinds = Object.entries(counts).filter(([, count]) => count > 0);
    return kinds.map(([noun, count]) => formatCount(count, noun)).join(', ');
  }

  async function signOut(andErase: boolean): Promise<void> {
    await api(`/api/session${andErase ? '?erase' : ''}`, { method: 'DELETE' });
    if (andErase) eraseDevice();
  }
</script>

<ConfirmDialog
  title="Sign out?"
  description="You will need a new link or code to sign in again. On a borrowed device, also erase the chats, files and drafts that are stored here."
  confirm={erases ? 'Sign out and erase' : 'Sign out'}
  onconfirm={() => signOut(erases)}
  {onclose}
>
  <label class="choice">
    <input type="checkbox" bind:checked={erases} />
    Erase this device
  </label>
  {#if erases}
    {#await unsentWork().catch(() => '') then unsent}
      {#if unsent}
        <Callout tone="danger">Not on the server yet, and lost for good: {unsent}.</Callout>
      {/if}
    {/await}
  {/if}
</ConfirmDialog>
