<script lang="ts">
  import { untrack } from 'svelte';
  import { useSession } from '$lib/session/session.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import TextField from '$lib/ui/TextField.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import type { ListedConversation } from '$lib/chat/conversation-list';

  let { conversation, onclose }: { conversation: ListedConversation; onclose: () => void } =
    $props();
  const formId = $props.id();
  const { commands } = useSession();

  let title = $state(untrack(() => conversation.title));

  function rename(event: SubmitEvent): void {
    event.preventDefault();
    commands
      .submit({ type: 'rename-conversation', conversationId: conversation.id, title: title.trim() })
      .then(onclose, toast.error);
  }
</script>

<Dialog title="Rename conversation" {onclose}>
  <form id={formId} onsubmit={rename}>
    <TextField
      label="Title"
      hideLabel
      maxlength={200}
      bind:value={title}
      onfocus={(event) => event.currentTarget.select()}
    />
  </form>
  {#snippet actions()}
    <Button onclick={onclose}>Cancel</Button>
    <Button variant="primary" type="submit" form={formId} disabled={!title.trim()}>Rename</Button>
  {/snippet}
</Dialog>
