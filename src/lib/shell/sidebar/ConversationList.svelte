<script lang="ts">
  import { PAGE_CONVERSATIONS } from '#protocol/conversations';
  import { useChat } from '$lib/chat/chat.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import Button from '$lib/ui/Button.svelte';
  import ConversationRow from './ConversationRow.svelte';
  import { groupByDate } from './groups';

  const session = useSession();
  const chat = useChat();

  let count = $state(PAGE_CONVERSATIONS);
  let now = $state.raw(new Date());
  const shown = $derived(chat.conversations.filter(({ pinned }, n) => pinned || n < count));
  const canAskServer = $derived(session.isOnline && session.view.hasOlderConversations);

  $effect(() => {
    const timer = setInterval(() => (now = new Date()), 60_000);
    return () => clearInterval(timer);
  });

  function showOlder(): void {
    count += PAGE_CONVERSATIONS;
    void session.commands.listOlderConversations();
  }
</script>

<div>
  {#each groupByDate(shown, now) as [label, conversations] (label)}
    <h2 class="muted">{label}</h2>
    <ul aria-label={label}>
      {#each conversations as conversation (conversation.id)}
        <ConversationRow {conversation} />
      {/each}
    </ul>
  {:else}
    {#if session.isLoaded}<p class="muted">No conversations yet</p>{/if}
  {/each}
  {#if chat.conversations.length > shown.length || canAskServer}
    <Button variant="ghost" size="sm" onclick={showOlder}>Show older</Button>
  {/if}
</div>

<style>
  div {
    flex: 1;
    padding: 0 var(--space-2) var(--space-1);
    overflow-y: auto;
  }

  h2 {
    padding: var(--space-3) 11px var(--space-1);
    font-size: var(--text-xs);
    font-weight: 500;
  }

  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }

  p {
    padding: var(--space-3) 11px;
    font-size: var(--text-sm);
  }
</style>
