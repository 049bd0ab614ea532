<!-- @component Devices or tokens, each with a way to rename and revoke it. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import type { Credential } from '#protocol/access';
  import { api } from '$lib/session/api';
  import Button from '$lib/ui/Button.svelte';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import type { Icon } from '$lib/ui/icon';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import RenameCredential from './RenameCredential.svelte';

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
  let renamed = $state.raw<Credential>();

  const day = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
  const moment = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

  function describe({ current, createdAt, lastSeenAt }: Credential): string {
    const use = lastSeenAt === null ? 'Never used' : `Last used ${moment.format(lastSeenAt)}`;
    return `${current ? 'This device' : use} · Added ${day.format(createdAt)}`;
  }

  function revoke({ id }: Credential): void {
    api(`${route}/${id}`, { method: 'DELETE' }).catch(toast.error);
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
      <Button size="sm" aria-label="{verb} {credential.name}" onclick={() => (doomed = credential)}>
        {verb}
      </Button>
    </Row>
  {/each}
</Rows>

{#if renamed}
  <RenameCredential
    url="{route}/{renamed.id}"
    name={renamed.name}
    onclose={() => (renamed = undefined)}
  />
{/if}
{#if doomed}
  {const credential = $derived(doomed)}
  <ConfirmDialog
    title={credential.current ? 'Sign out?' : `Revoke ${credential.name}?`}
    description={credential.current
      ? "You will need a new link or code to sign in again. Chats, files and drafts stored on this device stay until you clear the site's data in the browser."
      : consequence}
    confirm={credential.current ? 'Sign out' : 'Revoke'}
    danger
    onconfirm={() => revoke(credential)}
    onclose={() => (doomed = undefined)}
  />
{/if}
