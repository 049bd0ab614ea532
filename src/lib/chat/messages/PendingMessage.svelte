<!-- @component A message in this device's outbox, with the choices that it may be waiting for (C1). -->
<script lang="ts">
  import { formatCount } from '#protocol/format';
  import AddAgain from '$lib/attachments/AddAgain.svelte';
  import Chip from '$lib/attachments/Chip.svelte';
  import { awaitedEvent } from '$lib/session/awaited-event';
  import { useSession } from '$lib/session/session.svelte';
  import { chipsInEntry } from '$lib/sync/view-queries';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { useChat } from '../chat.svelte';
  import type { UnsentMessage } from '../conversation-list';
  import Bubble from './Bubble.svelte';

  let { message }: { message: UnsentMessage } = $props();
  const session = useSession();
  const { commands } = session;
  const chat = useChat();

  const chips = $derived(chipsInEntry(session.view, message.id));
  const failed = $derived(chips.filter((chip) => chip.state === 'error'));
  const lost = $derived(failed.filter((chip) => chip.copy === 'lost'));
  const failedFiles = $derived(failed.reduce((sum, chip) => sum + (chip.filesFailed || 1), 0));
  const needsChoice = $derived(failed.length > 0 || message.state === 'refused');
  const status = $derived.by(() => {
    const awaited = awaitedEvent(session.view);
    if (awaited) return `Sends when ${awaited}`;
    if (message.problem) return `${message.problem.message}. Trying again`;
    return chips.every((chip) => chip.state === 'done') ? 'Sending' : 'Sends when its files arrive';
  });

  async function retry(): Promise<void> {
    const { id, state } = message;
    await Promise.all(failed.map((chip) => commands.startChip(chip.id)));
    if (state === 'refused') await commands.retryEntry(id);
  }

  const cancel = (): Promise<boolean> => chat.cancel(message.id);
</script>

<Bubble text={message.text} state="pending">
  {#snippet files()}
    {#each chips as chip (chip.id)}<Chip {chip} />{/each}
  {/snippet}
  {#if needsChoice}
    <Callout tone="danger">
      {#if failed.length > 0}
        Not sent: {formatCount(failedFiles, 'file')} did not arrive.
      {:else}
        Not sent: {message.problem?.message ?? 'the server refused it.'}
      {/if}
      {#snippet actions()}
        {#each lost as chip (chip.id)}<AddAgain {chip} />{/each}
        {#if lost.length === 0 || lost.length < failed.length}
          <Button size="sm" onclick={retry}>Retry</Button>
        {/if}
        {#if failed.length > 0}
          <Button size="sm" onclick={() => chat.sendWithoutFailed(message.id)}>
            Send without {failedFiles === 1 ? 'it' : 'them'}
          </Button>
        {/if}
        <Button size="sm" onclick={cancel}>Cancel</Button>
      {/snippet}
    </Callout>
  {:else}
    {status}
    <Button variant="ghost" size="sm" disabled={message.state === 'sending'} onclick={cancel}>
      Cancel
    </Button>
  {/if}
</Bubble>
