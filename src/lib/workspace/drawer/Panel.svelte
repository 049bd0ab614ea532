<!-- @component The drawer's content. The viewer sits under the tree, beside it or, on a phone, over it. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { onBackGesture } from '$lib/ui/back-gesture';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { phone } from '$lib/ui/viewport';
  import Viewer from '../viewer/Viewer.svelte';
  import { Viewed } from '../viewer/viewed.svelte';
  import { useActions } from './actions.svelte';
  import Browser from './Browser.svelte';
  import Footer from './Footer.svelte';
  import { additionsTo } from './menu';
  import Notices from './Notices.svelte';
  import type { DrawerWidth } from './width.svelte';

  let { width, onclose }: { width?: DrawerWidth; onclose: () => void } = $props();

  const actions = useActions();
  const { files } = actions;
  const viewed = new Viewed(files);
  const isCovered = $derived(phone.current && !!viewed.item);
  const isEmpty = $derived(files.folders.get(files.navigation.top)?.length === 0);
  let browser = $state<Browser>();

  function closeViewer(): void {
    files.navigation.viewed = undefined;
    void browser?.focus();
  }

  $effect(() => (isCovered ? onBackGesture(closeViewer) : undefined));
</script>

<header hidden={isCovered}>
  <h2>Workspace</h2>
  {#each isEmpty ? [] : additionsTo(files.navigation.top, actions) as { label, icon, onselect } (label)}
    <IconButton {label} {icon} onclick={onselect} />
  {/each}
  <IconButton label="Close workspace" icon={X} onclick={onclose} />
</header>
<Notices />
<div class="container">
  <div class={['panes', viewed.item && 'split']}>
    <div class="browser" inert={isCovered}><Browser bind:this={browser} /></div>
    {#if viewed.item}
      {#key files.navigation.openings}
        <div class="viewer">
          <Viewer {viewed} item={viewed.item} {width} onclose={closeViewer} />
        </div>
      {/key}
    {/if}
  </div>
</div>
{#if !isCovered}<Footer />{/if}

<style>
  header {
    display: flex;
    flex: none;
    align-items: center;
    height: var(--bar-height);
    padding: 0 var(--space-2) 0 var(--space-4);
  }

  h2 {
    flex: 1;
  }

  .container {
    flex: 1;
    min-height: 0;
    container-type: inline-size;
  }

  .panes {
    position: relative;
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    height: 100%;
  }

  .browser,
  .viewer {
    display: flex;
    flex-direction: column;
    min-height: 0;
  }

  .viewer {
    background: var(--bg);
  }

  @media (max-width: 767px) {
    .viewer {
      position: absolute;
      inset: 0;
    }
  }

  @media (min-width: 768px) {
    .split {
      grid-template-rows: minmax(0, 2fr) minmax(0, 3fr);
    }

    .viewer {
      border-top: 1px solid var(--border);
    }

    @container (min-width: 640px) {
      .split {
        grid-template: minmax(0, 1fr) / 16rem minmax(0, 1fr);
      }

      .viewer {
        border-left: 1px solid var(--border);
        border-top-left-radius: var(--radius-lg);
      }
    }
  }
</style>
