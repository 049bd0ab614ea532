<!-- @component A project with its latest chats. Its name starts a new one there. -->
<script lang="ts">
  import Folder from '@lucide/svelte/icons/folder';
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Trash from '@lucide/svelte/icons/trash';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import { goto } from '$app/navigation';
  import type { Project } from '#protocol/projects';
  import { useChat } from '$lib/chat/chat.svelte';
  import { api } from '$lib/session/api';
  import { useProjects } from '$lib/session/projects.svelte';
  import { newChatUrl } from '$lib/session/urls';
  import Button from '$lib/ui/Button.svelte';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import { useWorkspace } from '$lib/workspace/context.svelte';
  import ConversationRow from './ConversationRow.svelte';
  import SidebarRow from './SidebarRow.svelte';

  let { project, onedit }: { project: Project; onedit: () => void } = $props();

  const FIRST_CHATS = 3;
  const chat = useChat();
  const projects = useProjects();
  const workspace = useWorkspace();

  let showsAll = $state(false);
  let isDeleting = $state(false);
  const isCurrent = $derived(!chat.id && projects.currentId === project.id);
  const chats = $derived(
    chat.conversations.filter((each) => each.projectId === project.id && !each.pinned),
  );
  const shown = $derived(
    chats.filter(
      ({ id, unread, activity }, nth) =>
        showsAll || nth < FIRST_CHATS || id === chat.id || unread || activity !== 'idle',
    ),
  );

  async function remove(): Promise<void> {
    const wasCurrent = isCurrent;
    await api(`/api/projects/${project.id}`, { method: 'DELETE' });
    if (wasCurrent) await goto(newChatUrl(), { replaceState: true });
  }
</script>

<SidebarRow
  href={newChatUrl(project.id)}
  {isCurrent}
  testid="project"
  label={project.name}
  items={[
    { label: 'Show files', icon: FolderOpen, onselect: () => workspace.show(project.folder) },
    { label: 'Edit', icon: Pencil, onselect: onedit },
    { label: 'Delete', icon: Trash, danger: true, onselect: () => (isDeleting = true) },
  ]}
>
  {#snippet content()}
    <Folder size={15} strokeWidth={1.75} />
    <span class="truncate">{project.name}</span>
    {#if project.problem}
      <TriangleAlert size={15} color="var(--warning)" role="img" aria-label={project.problem} />
    {/if}
  {/snippet}
</SidebarRow>
{#if chats.length > 0}
  <li>
    <ul class="plain-list" aria-label="Chats in {project.name}">
      {#each shown as conversation (conversation.id)}<ConversationRow {conversation} />{/each}
    </ul>
    {#if showsAll || shown.length < chats.length}
      <Button variant="ghost" size="sm" onclick={() => (showsAll = !showsAll)}>
        {showsAll ? 'Show fewer' : 'Show all'}
      </Button>
    {/if}
  </li>
{/if}
{#if isDeleting}
  <ConfirmDialog
    title="Delete this project?"
    description="The files and chats of “{project.name}” stay. Its chats can then reach the whole workspace, and its routines are paused."
    confirm="Delete"
    onconfirm={remove}
    onclose={() => (isDeleting = false)}
  />
{/if}

<style>
  li {
    padding-left: 23px;
  }
</style>
