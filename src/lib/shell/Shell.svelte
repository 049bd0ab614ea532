<!-- @component The three columns: conversations, the chat and the workspace. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { MediaQuery } from 'svelte/reactivity';
  import { afterNavigate } from '$app/navigation';
  import { Routines, provideRoutines } from '$lib/session/routines.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { phone, wide } from '$lib/ui/viewport';
  import { useWorkspace } from '$lib/workspace/context.svelte';
  import WorkspaceDrawer from '$lib/workspace/WorkspaceDrawer.svelte';
  import AppBar from './AppBar.svelte';
  import { Chat, provideChat } from '$lib/chat/chat.svelte';
  import ChatPane from '$lib/chat/ChatPane.svelte';
  import { reopenAwaitedChat } from '$lib/chat/reopen.svelte';
  import Sidebar from './sidebar/Sidebar.svelte';

  const { commands } = useSession();
  const workspace = useWorkspace();
  const routines = provideRoutines(new Routines());
  const chat = provideChat(new Chat());
  reopenAwaitedChat(chat);
  const fitsThreeColumns = new MediaQuery('min-width: 1100px');

  let isCollapsed = $state(false);
  let isSheetOpen = $state(false);
  let isSearching = $state(false);
  /** What is typed between the shortcut and the search field, which may have yet to load. */
  let typedAhead = $state('');
  let awaitsField = false;
  let visibility = $state<DocumentVisibilityState>();

  const fitsDrawer = $derived(
    (workspace.viewed || !workspace.showsTree ? wide : fitsThreeColumns).current,
  );
  const hasRoom = $derived(!phone.current && (fitsDrawer || !workspace.isOpen));
  const isChatCovered = $derived(phone.current && workspace.isOpen);
  const hasSidebar = $derived(hasRoom && !isCollapsed);

  const isAsked = $derived(
    !!chat.id && !!chat.approvals.value?.some((each) => each.conversationId === chat.id),
  );
  const hasNews = $derived(isAsked || !!chat.listing?.unread);

  // The server sends no push about what a device has shown.
  $effect(() => {
    const { listing, isCaughtUp } = chat;
    if (!listing || !isCaughtUp || visibility !== 'visible' || isChatCovered) return;
    if (hasNews) void commands.markRead(listing.id, listing.lastSeq);
  });
  $effect(() => {
    if (!hasNews || !isChatCovered) return;
    const message = isAsked ? 'The agent needs your approval' : 'The agent has answered';
    const action = { label: 'Show', run: () => workspace.close() };
    const shown = untrack(() => toast.show(message, { action }));
    return () => toast.dismiss(shown);
  });

  function toggleSidebar(): void {
    if (hasRoom) isCollapsed = !isCollapsed;
    else isSheetOpen = true;
  }

  function closeSheet(): void {
    isSheetOpen = false;
  }

  function search(): void {
    closeSheet();
    if (!isSearching) [typedAhead, awaitsField] = ['', true];
    isSearching = true;
  }

  function searchOnShortcut(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey, shiftKey, altKey, defaultPrevented } = event;
    // Autofill sends events that have no key.
    if (key?.toLowerCase() !== 'k' || !(ctrlKey || metaKey)) return;
    if (shiftKey || altKey || defaultPrevented) return;
    event.preventDefault();
    search();
  }

  function holdKey(event: KeyboardEvent): void {
    const { key = '', ctrlKey, metaKey } = event;
    if (!isSearching || !awaitsField || ctrlKey || metaKey) return;
    if (key === 'Escape') isSearching = false;
    else if (key === 'Backspace') typedAhead = typedAhead.slice(0, -1);
    else if (key.length === 1) typedAhead += key;
    else if (key !== 'Enter') return;
    event.preventDefault();
    event.stopPropagation();
  }

  function loadSearch(): Promise<typeof import('./search/SearchDialog.svelte')> {
    const loading = import('./search/SearchDialog.svelte');
    loading.catch(() => (awaitsField = false));
    return loading;
  }

  afterNavigate(closeSheet);
</script>

<svelte:window onkeydown={searchOnShortcut} onkeydowncapture={holdKey} />
<svelte:document bind:visibilityState={visibility} />

<div class="shell">
  {#if hasSidebar}
    <div class="sidebar"><Sidebar onsearch={search} /></div>
  {:else if isSheetOpen}
    <Lazy
      load={() => import('$lib/ui/Sheet.svelte')}
      side="left"
      label="Conversations"
      onclose={closeSheet}
    >
      <Sidebar onsearch={search} onclose={closeSheet} />
    </Lazy>
  {/if}
  <main class="pane">
    <AppBar {hasSidebar} onsidebar={toggleSidebar} />
    <ChatPane />
  </main>
  <WorkspaceDrawer onattach={(item) => commands.attach(chat.draftId, item).catch(toast.error)} />
</div>
{#if routines.isOpen}
  <Lazy load={() => import('$lib/routines/RoutinesDialog.svelte')} />
{/if}
{#if isSearching}
  <Lazy
    load={loadSearch}
    {typedAhead}
    onfocus={() => (awaitsField = false)}
    onclose={() => (isSearching = false)}
  />
{/if}

<style>
  .shell {
    position: fixed;
    inset: 0;
    display: flex;
    padding: env(safe-area-inset-top) env(safe-area-inset-right) 0 env(safe-area-inset-left);
    overflow: clip;
  }

  .sidebar {
    display: flex;
    flex: none;
    width: 16.5rem;
    border-right: 1px solid var(--border);
  }

  main {
    min-width: min(20rem, 100%);
  }
</style>
