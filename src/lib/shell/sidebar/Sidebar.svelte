<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import Repeat from '@lucide/svelte/icons/repeat';
  import Search from '@lucide/svelte/icons/search';
  import Settings from '@lucide/svelte/icons/settings';
  import SquarePen from '@lucide/svelte/icons/square-pen';
  import X from '@lucide/svelte/icons/x';
  import { installer } from '$lib/pwa/installer.svelte';
  import { NEW_CHAT_URL } from '$lib/session/urls';
  import { useRoutines } from '$lib/session/routines.svelte';
  import { useSettings } from '$lib/session/settings.svelte';
  import Button from '$lib/ui/Button.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { touch } from '$lib/ui/viewport';
  import ConversationList from './ConversationList.svelte';

  interface Props {
    onsearch: () => void;
    /** Given where the sidebar is a sheet. */
    onclose?: () => void;
  }

  let { onsearch, onclose }: Props = $props();
  const settings = useSettings();
  const routines = useRoutines();
  const shortcut = /Mac|iPad/.test(navigator.userAgent) ? '⌘K' : 'Ctrl K';

  function openSettings(): void {
    onclose?.();
    settings.open();
  }

  function openRoutines(): void {
    onclose?.();
    routines.isOpen = true;
  }
</script>

<nav class="pane" aria-label="Conversations">
  <div class="brand top-bar">
    <img src="/icons/icon.svg" alt="" width="22" height="22" />
    <span class="fill">Holdall</span>
    {#if onclose}<IconButton icon={X} label="Close" onclick={onclose} />{/if}
  </div>
  <div class="action stack">
    <Button icon={SquarePen} href={NEW_CHAT_URL} data-testid={onclose ? undefined : 'new-chat'}>
      New chat
    </Button>
    <Button variant="ghost" icon={Search} aria-keyshortcuts="Control+K Meta+K" onclick={onsearch}>
      Search
      {#if !touch.current}<kbd class="muted tiny" aria-hidden="true">{shortcut}</kbd>{/if}
    </Button>
  </div>
  <ConversationList />
  <div class="action stack">
    {#if installer.state === 'offered'}
      <Button variant="ghost" icon={Download} onclick={() => installer.install()}>Install</Button>
    {/if}
    <Button variant="ghost" icon={Repeat} onclick={openRoutines}>Routines</Button>
    <Button variant="ghost" icon={Settings} onclick={openSettings}>Settings</Button>
  </div>
</nav>

<style>
  nav {
    min-width: 0;
    background: var(--bg-subtle);
  }

  .brand {
    gap: var(--space-2);
    padding-inline: var(--space-4) var(--space-1);
    font-size: var(--text-reading);
    font-weight: 600;
    letter-spacing: -0.01em;
  }

  .action {
    --border-strong: var(--border);
    gap: 2px;
    padding: var(--space-1) var(--space-2) var(--space-2);
  }

  .action > :global(.button) {
    justify-content: start;
    gap: 10px;
    padding-inline: 10px;
  }

  kbd {
    margin-left: auto;
    font-family: inherit;
    font-weight: 400;
  }
</style>
