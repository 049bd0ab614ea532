<script lang="ts">
  import { joinQuotes, splitQuotes } from '#protocol/quotes';
  import Button from '$lib/ui/Button.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useChat } from '../chat.svelte';
  import GrowingText from '../composer/GrowingText.svelte';
  import { asksToSend, belongsToIme } from '../composer/keys';
  import type { Message } from '../transcript';

  interface Props {
    message: Message;
    takesFocus: boolean;
    onclose: () => void;
  }

  let { message, takesFocus, onclose }: Props = $props();
  const chat = useChat();

  const text = $derived(chat.edits.textOf(message.id) ?? '');
  const { quotes, typed } = $derived(splitQuotes(text));
  let isSending = $state(false);
  const canSend = $derived(!isSending && (text.trim() !== '' || message.attachments.length > 0));

  async function resend(): Promise<void> {
    if (!canSend) return;
    isSending = true;
    const { id } = message;
    await chat.resend(message, text.trim()).then(() => close(id), toast.error);
    isSending = false;
  }

  function cancel(): void {
    const [{ id }, edited] = [message, text];
    if (edited.trim() && edited !== message.text) {
      toast.show('Edit discarded', {
        action: { label: 'Undo', run: () => chat.edits.set(id, edited) },
      });
    }
    close(id);
  }

  function close(messageId: string): void {
    onclose();
    chat.edits.close(messageId);
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Escape' && !belongsToIme(event)) cancel();
    if (!asksToSend(event)) return;
    event.preventDefault();
    void resend();
  }
</script>

<div class="editor">
  <GrowingText
    bind:value={() => typed, (edited) => chat.edits.set(message.id, joinQuotes(quotes, edited))}
    aria-label="Edit message"
    {onkeydown}
    {@attach takesFocus && ((field: HTMLElement) => field.focus())}
  />
  <div class="controls flex-row">
    <p class="muted tiny">The earlier version is kept. Files and quotes stay as they are.</p>
    <Button onclick={cancel}>Cancel</Button>
    <Button variant="primary" disabled={!canSend} onclick={resend}>Resend</Button>
  </div>
</div>

<style>
  .editor {
    margin-bottom: var(--space-4);
    border: 1px solid var(--accent);
    border-radius: var(--radius-xl);
    background: var(--bg-raised);
  }

  .controls {
    --radius-md: var(--radius-lg);
    gap: var(--space-2);
    padding: var(--space-2) var(--space-2) var(--space-2) var(--space-4);
  }

  p {
    flex: 1;
  }
</style>
