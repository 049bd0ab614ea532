<script lang="ts">
  import FolderPlus from '@lucide/svelte/icons/folder-plus';
  import { every, systemClock } from '#protocol/clock';
  import { PAGE_CONVERSATIONS } from '#protocol/conversations';
  import type { Project } from '#protocol/projects';
  import { useChat } from '$lib/chat/chat.svelte';
  import { useProjects } from '$lib/session/projects.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import ConversationRow from './ConversationRow.svelte';
  import { groupByDate } from './groups';

  const session = useSession();
  const chat = useChat();
  const projects = useProjects();

  let count = $state(PAGE_CONVERSATIONS);
  let now = $state.raw(new Date());
  let editing = $state.raw<{ project?: Project }>();
  /** Those that are not listed under their project. */
  const dated = $derived(
    chat.conversations.filter(
      ({ pinned, projectId }) => pinned || !projects.all.some(({ id }) => id === projectId),
    ),
  );
  const shown = $derived(dated.filter(({ pinned }, n) => pinned || n < count));
  const canAskServer = $derived(session.isOnline && session.view.hasOlderConversations);

  $effect(() => every(systemClock, 60_000, () => (now = new Date())));

  function showOlder(): void {
    count += PAGE_CONVERSATIONS;
    void session.commands.listOlderConversations();
  }
</script>

<div>
  {#if projects.all.length > 0}
    <h2 class="muted tiny semibold">Projects</h2>
    <ul class="plain-list" aria-label="Projects">
      {#each projects.all as project (project.id)}
        <Lazy
          load={() => import('./ProjectGroup.svelte')}
          {project}
          onedit={() => (editing = { project })}
        />
      {/each}
    </ul>
  {/if}
  <Button variant="ghost" icon={FolderPlus} onclick={() => (editing = {})}>New project</Button>
  {#each groupByDate(shown, now) as [label, conversations] (label)}
    <h2 class="muted tiny semibold">{label}</h2>
    <ul class="plain-list" aria-label={label}>
      {#each conversations as conversation (conversation.id)}
        <ConversationRow {conversation} />
      {/each}
    </ul>
  {:else}
    {#if session.isLoaded && chat.conversations.length === 0}
      <p class="muted small">No conversations yet</p>
    {/if}
  {/each}
  {#if dated.length > shown.length || canAskServer}
    <Button variant="ghost" size="sm" onclick={showOlder}>Show older</Button>
  {/if}
</div>
{#if editing}
  <Lazy
    load={() => import('./ProjectDialog.svelte')}
    project={editing?.project}
    onclose={() => (editing = undefined)}
  />
{/if}

<style>
  div {
    flex: 1;
    padding: 0 var(--space-2) var(--space-1);
    overflow-y: auto;
  }

  div > :global(.button) {
    justify-content: start;
    gap: 10px;
    width: 100%;
    padding-inline: 10px;
  }

  h2 {
    padding: var(--space-3) 11px var(--space-1);
  }

  p {
    padding: var(--space-3) 11px;
  }
</style>
