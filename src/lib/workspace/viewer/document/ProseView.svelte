<!-- @component A letter, slides, an e-mail or a book, from the Markdown that the server made of it. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { Virtualizer, type VirtualizerHandle } from 'virtua/svelte';
  import { parentOf } from '#protocol/paths';
  import type { Place } from '#protocol/place';
  import Markdown from '$lib/ui/Markdown.svelte';
  import type { WorkspaceLinks } from '$lib/ui/markdown/links';
  import { useActions } from '../../drawer/actions.svelte';
  import { pictureUrl } from '#protocol/pictures';
  import Scroller from '../Scroller.svelte';
  import { indexOfPlace, partsOf, PICTURE_PATH } from './parts';

  let { path, markdown, place }: { path: string; markdown: string; place?: Place } = $props();

  const { files } = useActions();
  const parts = $derived(partsOf(markdown));
  const wanted = $derived(place ? indexOfPlace(parts, place) : -1);
  const links: WorkspaceLinks = $derived({
    folder: parentOf(path),
    picture,
    open: (to, at) => void files.show(to, at),
  });
  let list = $state<VirtualizerHandle>();

  $effect(() => {
    const shown = list;
    if (place) untrack(() => wanted >= 0 && shown?.scrollToIndex(wanted));
  });
</script>

{#snippet picture(name: string, alt: string)}
  {const number = $derived(Number(name.slice(PICTURE_PATH.length)))}
  {const version = $derived(files.find(path)?.version)}
  <img src={pictureUrl(files.serverPath(path), { number, version })} {alt} loading="lazy" />
{/snippet}

<Scroller style="padding-block: var(--space-3); overflow-anchor: none">
  <Virtualizer bind:this={list} data={parts} bufferSize={2000}>
    {#snippet children({ text, mark, isAside }, index)}
      {#if mark}
        <h4 class="muted">{text.slice(1, -1)}</h4>
      {:else}
        <div
          class={{
            aside: isAside,
            titled: text[0] === '#',
            wanted: place?.line && index === wanted,
          }}
        >
          <Markdown text={isAside ? text.slice(1, -1) : text} {links} />
        </div>
      {/if}
    {/snippet}
  </Virtualizer>
</Scroller>

<style>
  h4,
  div {
    max-width: var(--column);
    padding: 6px var(--space-4);
  }

  h4 {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    padding-top: var(--space-4);
    font-size: var(--text-xs);
    font-weight: 500;
  }

  h4::after {
    content: '';
    flex: 1;
    border-top: 1px solid var(--border);
  }

  .titled {
    padding-top: var(--space-3);
  }

  .aside > :global(*) {
    padding-inline-start: var(--space-3);
    border-inline-start: 2px solid var(--border-strong);
    color: var(--text-muted);
    font-size: var(--text-sm);
  }

  .wanted {
    background: var(--warning-soft);
  }

  img {
    max-width: 100%;
    max-height: 32rem;
    border-radius: var(--radius-sm);
  }
</style>
