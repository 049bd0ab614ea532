<script lang="ts">
  import { goto } from '$app/navigation';
  import type { Conversation } from '#protocol/conversations';
  import { useSession } from '$lib/session/session.svelte';
  import { conversationUrl } from '$lib/session/urls';
  import Dialog from '$lib/ui/Dialog.svelte';
  import { toast } from '$lib/ui/toasts.svelte';

  interface Props {
    draftId: string;
    conversations: Conversation[];
    onclose: () => void;
  }

  let { draftId, conversations, onclose }: Props = $props();
  const session = useSession();

  async function moveTo(conversationId: string): Promise<void> {
    await session.commands.moveDraft(draftId, conversationId);
    onclose();
    await goto(conversationUrl(conversationId));
  }
</script>

<Dialog title="Move to a chat" description="The draft and its files go there, unsent." {onclose}>
  <div>
    {#each conversations as { id, title } (id)}
      <button class="truncate" onclick={() => moveTo(id).catch(toast.error)}>{title}</button>
    {/each}
  </div>
</Dialog>

<style>
  div {
    display: grid;
    margin-inline: -10px;
  }

  button {
    height: var(--control);
    padding: 0 10px;
    border-radius: var(--radius-md);
    text-align: start;
  }

  button:hover {
    background: var(--bg-hover);
  }
</style>
