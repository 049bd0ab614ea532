<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import PanelLeft from '@lucide/svelte/icons/panel-left';
  import SquarePen from '@lucide/svelte/icons/square-pen';
  import OtherChatLink from './OtherChatLink.svelte';
  import StatusIndicator from './status/StatusIndicator.svelte';
  import { useProjects } from '$lib/session/projects.svelte';
  import { newChatUrl } from '$lib/session/urls';
  import Button from '$lib/ui/Button.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { phone } from '$lib/ui/viewport';
  import { useWorkspace } from '$lib/workspace/context.svelte';
  import { useChat } from '$lib/chat/chat.svelte';

  let { hasSidebar, onsidebar }: { hasSidebar: boolean; onsidebar: () => void } = $props();
  const workspace = useWorkspace();
  const chat = useChat();
  const projects = useProjects();

  const title = $derived(chat.listing?.title);
  const drawerToggle = $derived({
    icon: FolderOpen,
    'aria-expanded': workspace.isOpen,
    'data-testid': 'drawer-toggle',
    onclick: () => workspace.toggle(),
  });
</script>

<svelte:head><title>{title ? `${title} · Holdall` : 'Holdall'}</title></svelte:head>

<header class="top-bar">
  <IconButton
    icon={PanelLeft}
    label={hasSidebar ? 'Hide conversations' : 'Show conversations'}
    onclick={onsidebar}
  />
  <div class="where flex-row fill">
    {#if projects.current}
      <a class="truncate muted" href={newChatUrl(projects.current.id)}>{projects.current.name}</a>
      <span class="muted" aria-hidden="true">/</span>
    {/if}
    <h1 class="truncate semibold">
      {title ?? (chat.id && !chat.isGone ? 'Loading…' : 'New chat')}
    </h1>
  </div>
  {#if !hasSidebar}<OtherChatLink />{/if}
  <StatusIndicator />
  {#if !hasSidebar}
    <IconButton
      icon={SquarePen}
      label="New chat"
      href={newChatUrl(projects.current?.id)}
      data-testid="new-chat"
    />
  {/if}
  {#if phone.current}
    <IconButton label="Workspace" {...drawerToggle} />
  {:else}
    <Button variant="ghost" {...drawerToggle}>Workspace</Button>
  {/if}
</header>

<style>
  header {
    gap: var(--space-1);
    padding-inline: 10px;
  }

  a {
    max-width: 40%;
    padding-inline: var(--space-1);
    line-height: var(--control);
    text-decoration: none;
  }

  h1 {
    flex: 1;
    padding-inline: var(--space-1);
  }

  @media (max-width: 767px) {
    header {
      gap: 0;
      padding-inline: var(--space-1);
    }

    /* Side by side, the two names would leave a letter or two of the chat's. */
    .where {
      display: grid;
      grid-template-columns: minmax(0, 1fr);
    }

    a {
      max-width: none;
      font-size: var(--text-sm);
      line-height: 24px;
    }

    span {
      display: none;
    }
  }
</style>
