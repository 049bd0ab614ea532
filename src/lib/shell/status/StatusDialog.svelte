<script lang="ts">
  import Chip from '$lib/attachments/Chip.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import SignInForm from '$lib/settings/sign-in/SignInForm.svelte';
  import type { Reachability } from '$lib/sync/view';
  import { unfinishedChips } from '$lib/sync/view-queries';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import PlainHttpNotice from '$lib/pwa/PlainHttpNotice.svelte';
  import OutboxRow from './OutboxRow.svelte';
  import { looseChips, REACHABILITY_LABELS } from './waiting';

  let { onclose }: { onclose: () => void } = $props();

  const EXPLANATIONS: Record<Reachability, string> = {
    connecting: `Looking for ${location.host}.`,
    online: `Connected to ${location.host}.`,
    offline: 'This device has no network. Keep working: what waits is sent once it is back.',
    unreachable: `This device has a network, but ${location.host} does not answer. Keep working: what waits is sent once it does.`,
    'signed-out': 'Drafts and unsent work stay on this device until you sign in again.',
  };

  const session = useSession();
  const { reachability, outbox, storageProblem } = $derived(session.view);
  const chips = $derived(looseChips(session.view));
  const held = $derived(unfinishedChips(session.view).filter(({ held }) => held));
</script>

<Dialog
  title={REACHABILITY_LABELS[reachability]}
  description={EXPLANATIONS[reachability]}
  {onclose}
>
  {#if reachability === 'signed-out'}
    <SignInForm />
  {:else if reachability === 'offline' || reachability === 'unreachable'}
    <div><Button onclick={() => session.commands.reconnect()}>Try now</Button></div>
  {/if}
  {#if storageProblem}<Callout tone="danger">{storageProblem.message}</Callout>{/if}

  {#if outbox.length + chips.length === 0}
    <p>Nothing is waiting to be sent.</p>
  {:else}
    <h3>Waiting to be sent</h3>
    <Rows>
      {#each outbox as entry (entry.id)}<OutboxRow {entry} />{/each}
    </Rows>
    {#each chips as chip (chip.id)}<Chip {chip} --card-width="100%" />{/each}
  {/if}
  {#if held.length > 0}
    <h3>Not sent until you say so</h3>
    {#each held as chip (chip.id)}<Chip {chip} --card-width="100%" />{/each}
  {/if}
  <PlainHttpNotice />
</Dialog>

<style>
  h3 {
    margin-top: var(--space-2);
  }
</style>
