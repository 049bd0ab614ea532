<!-- @component The drawer's content. The viewer sits beside the tree, or over it. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { onBackGesture } from '$lib/ui/back-gesture';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { phone } from '$lib/ui/viewport';
  import { useWorkspace } from '../context.svelte';
  import Viewer from '../viewer/Viewer.svelte';
  import { Viewed } from '../viewer/viewed.svelte';
  import { useActions } from './actions.svelte';
  import Browser from './Browser.svelte';
  import Footer from './Footer.svelte';
  import { additionsTo } from './menu';
  import Notices from './Notices.svelte';

  let { width = 0, onclose }: { width?: number; onclose: () => void } = $props();

  const TREE_AND_VIEWER_PIXELS = 680;

  const workspace = useWorkspace();
  const actions = useActions();
  const { files } = actions;
  const viewed = new Viewed(files);
  const isViewing = $derived(!!viewed.item);
  const isNarrow = $derived(width < TREE_AND_VIEWER_PIXELS);
  const isCovered = $derived(isViewing && (isNarrow || !workspace.showsTree));
  const isEmpty = $derived(files.folders.get(files.navigation.top)?.length === 0);
  let browser = $state<Browser>();

  function closeViewer(): void {
    if (!workspace.showsTree) return onclose();
    files.navigation.viewed = undefined;
    void browser?.focus();
  }

  // Without the tree, Back closes the sheet, and so returns to the chat.
  $effect(() =>
    isViewing && phone.current && workspace.showsTree ? onBackGesture(closeViewer) : undefined,
  );
  // A file that is deleted leaves the tree in its place.
  $effect(() => (isViewing ? () => (workspace.showsTree = true) : undefined));
</script>

<div class={['panes', { split: isViewing && !isCovered }]}>
  <div class="tree pane" inert={isCovered}>
    <header class="top-bar">
      <h2 class="fill">Workspace</h2>
      {#each isEmpty ? [] : additionsTo(files.navigation.top, actions) as { label, icon, onselect } (label)}
        <IconButton {label} {icon} onclick={onselect} />
      {/each}
      <IconButton label="Close workspace" icon={X} onclick={onclose} />
    </header>
    {#if !isCovered}<Notices />{/if}
    <Browser bind:this={browser} />
    <Footer />
  </div>
  {#if viewed.item}
    <div class="viewer pane">
      {#if isCovered}<Notices />{/if}
      {#key files.navigation.openings}
        <Viewer {viewed} item={viewed.item} {isNarrow} onclose={closeViewer} />
      {/key}
    </div>
  {/if}
</div>

<style>
  header {
    padding: 0 var(--space-2) 0 var(--space-4);
  }

  .panes {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    min-height: 0;
  }

  .tree,
  .viewer {
    grid-area: 1 / 1;
  }

  /* It stays, so as to keep its place. */
  .tree[inert] {
    visibility: hidden;
  }

  .split {
    grid-template-columns: 17rem minmax(0, 1fr);
  }

  .split .viewer {
    grid-column: 2;
    border-left: 1px solid var(--border);
  }
</style>
