<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import CopyButton from '$lib/ui/CopyButton.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { useChat } from '../chat.svelte';
  import type { Turn } from '../transcript';
  import Bubble from './Bubble.svelte';
  import MessageEditor from './MessageEditor.svelte';
  import SentAttachments from './SentAttachments.svelte';
  import Versions from './Versions.svelte';

  let { turn, edits }: { turn: Turn; edits: Turn[] } = $props();
  const chat = useChat();

  const message = $derived(turn.message);
  /** An editor that a reload or a scroll brings back must not take the focus. */
  let focused = $state<'editor' | 'button'>();

  function edit(): void {
    focused = 'editor';
    chat.edits.set(message.id, message.text);
  }
</script>

{#if chat.edits.textOf(message.id) !== undefined}
  <MessageEditor {message} takesFocus={focused === 'editor'} onclose={() => (focused = 'button')} />
{:else}
  <Bubble text={message.text} state="sent">
    {#snippet files()}<SentAttachments attachments={message.attachments} />{/snippet}
    {#if message.text}<CopyButton text={message.text} label="Copy message" />{/if}
    <IconButton
      size="sm"
      icon={Pencil}
      label="Edit and resend"
      onclick={edit}
      {@attach focused === 'button' && ((button: HTMLElement) => button.focus())}
    />
    <Versions {turn} among={edits} noun="version" />
  </Bubble>
{/if}
