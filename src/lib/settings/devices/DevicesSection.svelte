<script lang="ts">
  import MonitorSmartphone from '@lucide/svelte/icons/monitor-smartphone';
  import QrCode from '@lucide/svelte/icons/qr-code';
  import type { Credential, Pairing } from '#protocol/access';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Answer from '../parts/Answer.svelte';
  import CredentialList from '../parts/CredentialList.svelte';
  import Group from '../parts/Group.svelte';
  import PairingCard from './PairingCard.svelte';

  const ROUTE = '/api/devices';
  const devices = new Remote<Credential[]>(ROUTE, 'devices');
  let offer = $state.raw<{ pairing: Pairing; knownIds: string[] }>();

  const newcomer = $derived(
    offer && devices.value?.find(({ id }) => !offer?.knownIds.includes(id)),
  );

  async function pair(known: Credential[]): Promise<void> {
    const pairing = await api<Pairing>('/api/pairings', { method: 'POST' });
    offer = { pairing, knownIds: known.map(({ id }) => id) };
  }

  $effect(() => {
    if (!newcomer) return;
    toast.show(`Paired ${newcomer.name}`);
    offer = undefined;
  });
</script>

<Answer of={devices}>
  {#snippet children(credentials)}
    <Group
      title="Pair a device"
      about="A paired device can do all that this one can. Each code works once."
    >
      {#if offer}
        {#key offer}<PairingCard pairing={offer.pairing} />{/key}
      {/if}
      <div>
        <Button
          variant={offer ? 'secondary' : 'primary'}
          icon={QrCode}
          onclick={() => pair(credentials)}
        >
          {offer ? 'New code' : 'Show a pairing code'}
        </Button>
      </div>
    </Group>
    <Group title="Signed-in devices">
      <CredentialList
        {credentials}
        route={ROUTE}
        icon={MonitorSmartphone}
        consequence="It is disconnected at once, what it asked of the agent is stopped, and it must be paired again. What it has stored for offline use stays on it."
      />
    </Group>
  {/snippet}
</Answer>
