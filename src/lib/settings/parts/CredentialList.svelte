<!-- @component Devices or tokens, each with a way to rename and revoke it. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import type { Credential } from '#protocol/access';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import type { Icon } from '$lib/ui/icon';
  import IconButton from '$lib/ui/IconButton.svelte';
  import RenameDialog from '$lib/ui/RenameDialog.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import SignOut from './SignOut.svelte';

  interface Props {
    credentials: Credential[];
    /** The route that lists them. */
    route: string;
    icon: Icon;
    /** What revoking another's does. */
    consequence: string;
  }

  let { credentials, route, icon, consequence }: Props = $props();
  let doomed = $state.raw<Credential>();
  let revokesMade = $state(false);
  let renamed = $state.raw<Credential>();

  const day = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
  const moment = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

  function describe({ current, createdAt, lastSeenAt }: Credential): string {
    const use = lastSeenAt === null ? 'Never used' : `Last used ${moment.format(lastSeenAt)}`;
    return `${current ? 'This device' : use} · Added ${day.format(createdAt)}`;
  }

  function ask(credential: Credential): void {
    doomed = credential;
    revokesMade = false;
  }
</script>

<Rows>
  {#each credentials as credential (credential.id)}
    {const verb = $derived(credential.current ? 'Sign out' : 'Revoke')}
    <Row title={credential.name} detail={describe(credential)} {icon}>
      <IconButton
        size="sm"
        icon={Pencil}
        label="Rename {credential.name}"
        onclick={() => (renamed = credential)}
      />
      <Button size="sm" aria-label="{verb} {credential.name}" onclick={() => ask(credential)}>
        {verb}
      </Button>
    </Row>
  {/each}
</Rows>

{#if renamed}
  {const { id, name } = $derived(renamed)}
  <RenameDialog
    title="Rename {name}"
    label="Name"
    {name}
    maxlength={100}
    rename={(name) => api(`${route}/${id}`, { method: 'PATCH', body: { name } })}
    onclose={() => (renamed = undefined)}
  />
{/if}
{#if doomed?.current}
  <SignOut onclose={() => (doomed = undefined)} />
{:else if doomed}
  {const credential = $derived(doomed)}
  <ConfirmDialog
    title="Revoke {credential.name}?"
    description={consequence}
    confirm="Revoke"
    onconfirm={() =>
      api(`${route}/${credential.id}${revokesMade ? '?made' : ''}`, { method: 'DELETE' })}
    onclose={() => (doomed = undefined)}
  >
    {#if credential.made.length > 0}
      <label class="choice">
        <input type="checkbox" bind:checked={revokesMade} />
        Also revoke the devices and tokens that came from it: {credential.made.join(', ')}
      </label>
    {/if}
  </ConfirmDialog>
{/if}
