<script lang="ts">
  import { goto } from '$app/navigation';
  import { useSession } from '$lib/session/session.svelte';
  import { NEW_CHAT_URL } from '$lib/session/urls';
  import { writeDraft } from '$lib/store/drafts';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useChat } from '../chat.svelte';
  import { unsentMessages, type ListedConversation } from '../conversation-list';

  let { conversation, onclose }: { conversation: ListedConversation; onclose: () => void } =
    $props();
  const session = useSession();
  const { commands } = session;
  const chat = useChat();

  /** Its draft and its unsent messages go too, or their uploads would run on out of sight. */
  async function remove(id: string): Promise<void> {
    if (id === chat.id) await goto(NEW_CHAT_URL, { replaceState: true });
    for (const message of unsentMessages(session.view, id)) await commands.cancelEntry(message.id);
    await commands.submit({ type: 'delete-conversation', conversationId: id });
    for (const { id: chipId, place } of session.view.chips) {
      if (place.in === 'draft' && place.draftId === id) await commands.removeChip(chipId);
    }
    await writeDraft(session.store, id, '');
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
