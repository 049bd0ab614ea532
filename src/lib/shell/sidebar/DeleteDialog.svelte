<script lang="ts">
  import { goto } from '$app/navigation';
  import { useSession } from '$lib/session/session.svelte';
  import { NEW_CHAT_URL } from '$lib/session/urls';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useChat } from '$lib/chat/chat.svelte';
  import type { ListedConversation } from '$lib/chat/conversation-list';

  let { conversation, onclose }: { conversation: ListedConversation; onclose: () => void } =
    $props();
  const { commands } = useSession();
  const chat = useChat();

  async function remove(id: string): Promise<void> {
    if (id === chat.id) await goto(NEW_CHAT_URL, { replaceState: true });
    await commands.submit({ type: 'delete-conversation', conversationId: id });
  }
</script>

<ConfirmDialog
  title="Delete this conversation?"
  description="“{conversation.title}” is deleted on all your devices. Its files stay in the workspace."
  confirm="Delete"
  danger
  onconfirm={() => remove(conversation.id).catch(toast.error)}
  {onclose}
/>
