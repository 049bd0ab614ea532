<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import Settings from '@lucide/svelte/icons/settings';
  import SquarePen from '@lucide/svelte/icons/square-pen';
  import X from '@lucide/svelte/icons/x';
  import { installer } from '$lib/pwa/installer.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { NEW_CHAT_URL } from '$lib/session/urls';
  import { useSettings } from '$lib/session/settings.svelte';
  import Button from '$lib/ui/Button.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useChat } from '$lib/chat/chat.svelte';
  import ConversationRow from './ConversationRow.svelte';

  /** Given where the sidebar is a sheet. */
  let { onclose }: { onclose?: () => void } = $props();
  const session = useSession();
  const settings = useSettings();
  const chat = useChat();

  const PAGE = 100;
  let shown = $state(PAGE);

  function openSettings(): void {
    onclose?.();
    settings.open();
  }
</script>

<nav aria-label="Conversations">
  <div class="brand">
    <img src="/icons/icon.svg" alt="" width="22" height="22" />
    <span>Holdall</span>
    {#if onclose}<IconButton icon={X} label="Close" onclick={onclose} />{/if}
  </div>
  <div class="action">
    <Button icon={SquarePen} href={NEW_CHAT_URL} data-testid={onclose ? undefined : 'new-chat'}>
      New chat
    </Button>
  </div>
  <div class="list">
    {#if chat.conversations.length > 0}
      <ul>
        {#each chat.conversations.slice(0, shown) as conversation (conversation.id)}
          <ConversationRow {conversation} />
        {/each}
      </ul>
    {:else if session.isLoaded}
      <p class="muted">No conversations yet</p>
    {/if}
    {#if chat.conversations.length > shown}
      <Button variant="ghost" size="sm" onclick={() => (shown += PAGE)}>Show older</Button>
    {/if}
  </div>
  <div class="action">
    {#if installer.state === 'offered'}
      <Button
        variant="ghost"
        icon={Download}
        onclick={() => installer.install().catch(toast.error)}
      >
        Install
      </Button>
    {/if}
    <Button variant="ghost" icon={Settings} onclick={openSettings}>Settings</Button>
  </div>
</nav>

<style>
  nav {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
    background: var(--bg-subtle);
  }

  .brand {
    display: flex;
    flex: none;
    align-items: center;
    gap: var(--space-2);
    height: var(--bar-height);
    padding-inline: var(--space-4) var(--space-1);
    font-size: var(--text-reading);
    font-weight: 600;
    letter-spacing: -0.01em;
  }

  .brand span {
    flex: 1;
  }

  .action {
    --border-strong: var(--border);
    display: grid;
    padding: var(--space-1) var(--space-2) var(--space-2);
  }

  .action > :global(.button) {
    justify-content: start;
    gap: 10px;
    padding-inline: 10px;
  }

  .list {
    flex: 1;
    padding: var(--space-1) var(--space-2);
    overflow-y: auto;
  }

  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }

  p {
    padding: var(--space-2) 11px;
    font-size: var(--text-sm);
  }
</style>
