<!-- @component A Word file's pages or a deck's slides, as they look. Links stay inert (S4). -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { formatCount } from '#protocol/format';
  import type { Place } from '#protocol/place';
  import Page from '../Page.svelte';
  import Zoomable from '../Zoomable.svelte';
  import Finder from './Finder.svelte';
  import { matchesIn, type Pages } from './pages';
  import { MOST_MATCHES, type Stop } from './stops';
  import TextLayer from './TextLayer.svelte';

  let { pages, place, tools }: { pages: Pages; place?: Place; tools: Snippet } = $props();

  const { noun, count } = $derived(pages);
  const remarks = $derived(pages.remarks());
  let stops = $state.raw<Stop[]>([]);
  let current = $state.raw<Stop>();
  let list = $state<HTMLElement>();
  /** A mark that is scrolled away and comes back must not pull the view to itself. */
  let revealed: Stop | undefined;

  const nearest = $derived(place?.page && Math.min(place.page, count));
  $effect(() => void (place && scrollTo(nearest)));
  $effect.pre(() => {
    const page = current && list?.children[current.place.page! - 1];
    // A page that is far off has no marks yet.
    if (page && !page.querySelector('mark')) scrollTo(current?.place.page);
  });

  function scrollTo(page: number | undefined): void {
    if (page) list?.children[page - 1]?.scrollIntoView();
  }

  function reveal(mark: HTMLElement): void {
    if (revealed !== current) mark.scrollIntoView({ block: 'center', inline: 'nearest' });
    revealed = current;
  }

  async function find(pattern: RegExp, signal: AbortSignal): Promise<Stop[]> {
    const deletions = (await remarks.catch(() => [])).filter(({ kind }) => kind === 'deletion');
    const found: Stop[] = [];
    for (let page = 1; page <= count && found.length < MOST_MATCHES && !signal.aborted; page++) {
      const deleted = deletions.flatMap(({ place, slices }) =>
        place.page === page ? slices! : [],
      );
      const matches = matchesIn(await pages.runsOf(page - 1).catch(() => []), pattern, deleted);
      found.push(...matches.map((slices): Stop => ({ kind: 'match', place: { page }, slices })));
    }
    return found;
  }

  async function draw(index: number, pixels: number): Promise<HTMLCanvasElement> {
    const bitmap = await pages.draw(index, pixels);
    const { width, height } = bitmap;
    const canvas = Object.assign(document.createElement('canvas'), { width, height });
    canvas.getContext('bitmaprenderer')!.transferFromImageBitmap(bitmap);
    return canvas;
  }
</script>

<Finder {find} {remarks} bind:stops bind:current {tools} />
<Zoomable>
  <div bind:this={list}>
    {#each { length: count }, index (index)}
      {const size = $derived(pages.sizeOf(index))}
      {const notes = $derived(pages.notesOf?.(index))}
      {const hidden = $derived(pages.isHidden?.(index) ? ', hidden' : '')}
      <div data-page={index + 1}>
        <Page
          {size}
          caption="{noun === 'page' ? 'Page' : 'Slide'} {index + 1}{pages.more
            ? ''
            : ` of ${count}`}{hidden}"
          draw={(pixels) => draw(index, pixels)}
        >
          {#snippet text(scale)}
            <div class="text" style:scale style:width="{size.width}px">
              {#await pages.runsOf(index).catch(() => []) then runs}
                {const here = $derived(stops.filter(({ place }) => place.page === index + 1))}
                <TextLayer
                  {runs}
                  stops={here}
                  {current}
                  {reveal}
                  onpick={(stop) => (current = stop)}
                />
              {/await}
            </div>
          {/snippet}
        </Page>
        {#if notes}<p class="muted" dir="auto">{notes}</p>{/if}
      </div>
    {/each}
  </div>
  {#snippet facts()}{pages.more
      ? 'Laying out the other pages…'
      : formatCount(count, noun)}{/snippet}
</Zoomable>

<style>
  .text {
    position: absolute;
    color: transparent;
    transform-origin: 0 0;
    text-size-adjust: none;
  }

  p {
    padding: 0 var(--space-4) var(--space-2);
    font-size: var(--text-sm);
    white-space: pre-wrap;
  }
</style>
