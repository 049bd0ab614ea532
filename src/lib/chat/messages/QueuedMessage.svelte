<!-- @component A follow-up that the server holds until the active run ends. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useChat } from '../chat.svelte';
  import type { Message } from '../transcript';
  import Bubble from './Bubble.svelte';
  import SentAttachments from './SentAttachments.svelte';

  let { message }: { message: Message } = $props();
  const chat = useChat();
</script>

<Bubble text={message.text} state="queued">
  {#snippet files()}<SentAttachments attachments={message.attachments} />{/snippet}
  {chat.activeRun ? 'Queued until this reply ends' : 'Starting'}
  <Button variant="ghost" size="sm" onclick={() => chat.withdraw(message).catch(toast.error)}>
    Cancel
  </Button>
</Bubble>
