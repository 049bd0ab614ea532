<!-- @component Leads to a chat that waits or has an answer, while the list of chats is out of sight. -->
<script lang="ts">
  import MessageCircle from '@lucide/svelte/icons/message-circle';
  import { useChat } from '$lib/chat/chat.svelte';
  import { conversationUrl } from '$lib/session/urls';
  import Button from '$lib/ui/Button.svelte';

  const chat = useChat();

  const others = $derived(chat.conversations.filter(({ id }) => id !== chat.id));
  const waiting = $derived(others.filter(({ activity }) => activity === 'asking'));
  const unread = $derived(others.filter((each) => each.unread && !waiting.includes(each)));
  // A question that was seen and left must not hide every later answer.
  const next = $derived(waiting.find((each) => each.unread) ?? unread[0] ?? waiting[0]);
  const isWaiting = $derived(next?.activity === 'asking');
</script>

{#if next}
  {const label = $derived(isWaiting ? `${waiting.length} waiting` : `${unread.length} new`)}
  <Button
    variant="ghost"
    href={conversationUrl(next.id)}
    aria-label="{label}: {next.title}"
    data-testid="other-chat"
  >
    <MessageCircle size={16} color="var({isWaiting ? '--warning' : '--accent'})" />{label}
  </Button>
{/if}
