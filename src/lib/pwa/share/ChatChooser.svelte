<script lang="ts">
  import { goto } from '$app/navigation';
  import type { Conversation } from '#protocol/conversations';
  import { useProjects } from '$lib/session/projects.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { conversationUrl, newChatUrl } from '$lib/session/urls';
  import { newChatDraftId } from '$lib/store/drafts';
  import Dialog from '$lib/ui/Dialog.svelte';
  import { toast } from '$lib/ui/toasts.svelte';

  interface Props {
    title: string;
    draftId: string;
    conversations: Conversation[];
    onclose: () => void;
  }

  let { title, draftId, conversations, onclose }: Props = $props();
  const session = useSession();
  const projects = useProjects();

  const places = $derived(
    [
      ...projects.all.map(({ id, name }) => ({
        to: newChatDraftId(id),
        label: `New chat in ${name}`,
        url: newChatUrl(id),
      })),
      ...conversations.map(({ id, title, projectId }) => {
        const project = projects.all.find((each) => each.id === projectId);
        return {
          to: id,
          label: project ? `${project.name} / ${title}` : title,
          url: conversationUrl(id),
        };
      }),
    ].filter(({ to }) => to !== draftId),
  );

  async function moveTo(to: string, url: string): Promise<void> {
    await session.commands.moveDraft(draftId, to, projects.idOf(to));
    onclose();
    await goto(url);
  }
</script>

<Dialog {title} description="The draft and its files go there, unsent." {onclose}>
  <div>
    {#each places as { to, label, url } (to)}
      <button class="option" onclick={() => moveTo(to, url).catch(toast.error)}>
        <span class="truncate">{label}</span>
      </button>
    {/each}
  </div>
</Dialog>

<style>
  div {
    margin-inline: -10px;
  }
</style>
