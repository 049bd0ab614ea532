<!-- @component A follow-up that the server holds until the active run ends, or makes way. -->
<script lang="ts">
  import { awaitedEvent } from '$lib/session/awaited-event';
  import { useSession } from '$lib/session/session.svelte';
  import Button from '$lib/ui/Button.svelte';
  import { useChat } from '../chat.svelte';
  import { latestRun, type Message } from '../transcript';
  import Bubble from './Bubble.svelte';
  import SentAttachments from './SentAttachments.svelte';

  let { message }: { message: Message } = $props();
  const session = useSession();
  const chat = useChat();

  const awaited = $derived(awaitedEvent(session.view));
  const status = $derived.by(() => {
    if (awaited) return `Sent. The rest shows when ${awaited}`;
    const isAsking = latestRun(chat.transcript)?.ending?.outcome === 'asked';
    if (isAsking && !message.steer) return 'Queued until you have answered';
    if (!chat.activeRun) return 'Starting';
    return message.steer
      ? 'The agent reads this before its next step'
      : 'Queued until this reply ends';
  });
</script>

<Bubble text={message.text} state="queued">
  {#snippet files()}<SentAttachments attachments={message.attachments} />{/snippet}
  {status}
  {#if !awaited}
    <Button variant="ghost" size="sm" onclick={() => chat.withdraw(message)}>Cancel</Button>
  {/if}
</Bubble>
