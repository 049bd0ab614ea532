<script lang="ts">
  import Button from '$lib/ui/Button.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useChat } from '../chat.svelte';
  import GrowingText from '../composer/GrowingText.svelte';
  import { asksToSend, belongsToIme } from '../composer/keys';
  import type { Message } from '../transcript';

  let { message, onclose }: { message: Message; onclose: () => void } = $props();
  const chat = useChat();

  let text = $derived(message.text);
  let isSending = $state(false);
  const canSend = $derived(!isSending && (text.trim() !== '' || message.attachments.length > 0));

  async function resend(): Promise<void> {
    if (!canSend) return;
    isSending = true;
    await chat.resend(message, text.trim()).then(onclose, toast.error);
    isSending = false;
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Escape' && !belongsToIme(event)) onclose();
    if (!asksToSend(event)) return;
    event.preventDefault();
    void resend();
  }
</script>

<div class="editor">
  <GrowingText
    bind:value={text}
    aria-label="Edit message"
    {onkeydown}
    {@attach (field: HTMLElement) => field.focus()}
  />
  <div class="controls">
    <p class="muted">Replaces this message and all after it. Files stay as they are.</p>
    <Button onclick={onclose}>Cancel</Button>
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
    display: flex;
    align-items: center;
    gap: var(--space-2);
    padding: var(--space-2) var(--space-2) var(--space-2) var(--space-4);
  }

  p {
    flex: 1;
    font-size: var(--text-xs);
  }
</style>
