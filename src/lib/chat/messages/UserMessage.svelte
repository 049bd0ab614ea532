<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import CopyButton from '$lib/ui/CopyButton.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import type { Message } from '../transcript';
  import Bubble from './Bubble.svelte';
  import MessageEditor from './MessageEditor.svelte';
  import SentAttachments from './SentAttachments.svelte';

  let { message }: { message: Message } = $props();

  let mode = $state<'reading' | 'editing' | 'edited'>('reading');
</script>

{#if mode === 'editing'}
  <MessageEditor {message} onclose={() => (mode = 'edited')} />
{:else}
  <Bubble text={message.text} state="sent">
    {#snippet files()}<SentAttachments attachments={message.attachments} />{/snippet}
    {#if message.text}<CopyButton text={message.text} label="Copy message" />{/if}
    <IconButton
      size="sm"
      icon={Pencil}
      label="Edit and resend"
      onclick={() => (mode = 'editing')}
      {@attach mode === 'edited' && ((button: HTMLElement) => button.focus())}
    />
  </Bubble>
{/if}
