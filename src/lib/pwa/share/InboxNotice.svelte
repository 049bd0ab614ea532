<!-- @component Files that came by `POST /api/uploads`, as from an iOS Shortcut, ready to attach. -->
<script lang="ts">
  import Inbox from '@lucide/svelte/icons/inbox';
  import X from '@lucide/svelte/icons/x';
  import { untrack } from 'svelte';
  import type { StoredFile } from '#protocol/attachments';
  import { nameOf } from '#protocol/paths';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { NEW_CHAT_DRAFT } from '$lib/store/drafts';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';

  let { draftId }: { draftId: string } = $props();

  const NAMES_SHOWN = 3;
  const session = useSession();
  const inbox = new Remote<StoredFile[]>('/api/inbox', 'inbox');
  let busy = $state(false);

  const files = $derived(inbox.value ?? []);
  const newestId = $derived(files.at(-1)?.fileId);
  /** They are offered in the chat that was open when they came, and in a new one. */
  let cameIn = $state<string>();
  $effect(() => {
    if (newestId) cameIn = untrack(() => draftId);
  });
  const names = $derived.by(() => {
    const shown = files.slice(0, NAMES_SHOWN).map(({ path }) => nameOf(path));
    if (files.length > NAMES_SHOWN) shown.push(`${files.length - NAMES_SHOWN} more`);
    return new Intl.ListFormat('en').format(shown);
  });

  async function takeOut(choice: 'attach' | 'dismiss'): Promise<void> {
    const [taken, into] = [files, draftId];
    busy = true;
    try {
      for (const file of taken) {
        if (choice === 'attach') await session.commands.attach(into, { ...file, kind: 'file' });
        await api(`/api/inbox/${file.fileId}`, { method: 'DELETE' });
      }
    } finally {
      await inbox.refresh();
      busy = false;
    }
  }
</script>

{#if files.length > 0 && session.isOnline && [cameIn, NEW_CHAT_DRAFT].includes(draftId)}
  <Callout icon={Inbox} role="group" aria-label="Uploaded from outside the app">
    Uploaded from outside the app: {names}
    {#snippet actions()}
      <Button size="sm" {busy} onclick={() => takeOut('attach')}>Attach</Button>
      <IconButton
        size="sm"
        icon={X}
        label="Dismiss"
        disabled={busy}
        onclick={() => takeOut('dismiss')}
      />
    {/snippet}
  </Callout>
{/if}
