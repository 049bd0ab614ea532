<!-- @component Pages or slides, as they look. Links stay inert (S4). -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { formatCount } from '#protocol/format';
  import AreaMark from '../AreaMark.svelte';
  import type { Matcher, Sought } from '../matching';
  import Page from '../Page.svelte';
  import { numberAt, useSelection } from '../pointing.svelte';
  import Zoomable from '../Zoomable.svelte';
  import Finder from './Finder.svelte';
  import { matchesIn, passageOn, textIn, type Pages } from './pages';
  import { MOST_MATCHES, type Stop } from './stops';
  import TextLayer from './TextLayer.svelte';

  interface Props {
    pages: Pages;
    place?: Sought;
    tools?: Snippet;
    /** The lines that OCR read on a page, if it is a scan. */
    readScan?: (page: number) => Promise<string[]>;
    /** The place's passage is on no page, as a comment's text is not. */
    onlost?: () => void;
  }

  let { pages, place, tools, readScan, onlost }: Props = $props();

  const { noun, count } = $derived(pages);
  const remarks = $derived(pages.remarks());
  let stops = $state.raw<Stop[]>([]);
  let current = $state.raw<Stop>();
  let list = $state<HTMLElement>();
  /** A mark that is scrolled away and comes back must not pull the view to itself. */
  let revealed: Stop | undefined;

  const selectable = useSelection((range, text) => ({
    page: numberAt(range, 'page'),
    text: text.replace(/\s+/g, ' '),
  }));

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

  async function locate(sought: Sought, signal: AbortSignal): Promise<Stop[]> {
    const found = await passageOn(pages, sought, signal);
    if (found.length === 0 && !pages.more && !signal.aborted) onlost?.();
    return found;
  }

  async function find(matcher: Matcher, signal: AbortSignal): Promise<Stop[]> {
    const deletions = (await remarks.catch(() => [])).filter(({ kind }) => kind === 'deletion');
    const found: Stop[] = [];
    for (let page = 1; page <= count && found.length < MOST_MATCHES && !signal.aborted; page++) {
      const deleted = deletions.flatMap(({ place, slices }) =>
        place.page === page ? slices! : [],
      );
      const runs = await pages.runsOf(page - 1).catch(() => []);
      const matches = matchesIn(runs, matcher, deleted);
      found.push(...matches.map((slices): Stop => ({ kind: 'match', place: { page }, slices })));
      // A scan may bear a stamp in real text, so the page that a search named is asked for too.
      const mayBeScan = runs.length === 0 || (matches.length === 0 && page === place?.page);
      for (const text of (mayBeScan && (await readScan?.(page))) || []) {
        if (matcher(text).length) found.push({ kind: 'match', place: { page }, said: [{ text }] });
      }
    }
    return found;
  }

  async function draw(
    index: number,
    pixels: number,
    signal: AbortSignal,
  ): Promise<HTMLCanvasElement> {
    const bitmap = await pages.draw(index, pixels, signal);
    const { width, height } = bitmap;
    const canvas = Object.assign(document.createElement('canvas'), { width, height });
    canvas.getContext('bitmaprenderer')!.transferFromImageBitmap(bitmap);
    return canvas;
  }
</script>

<Finder
  {find}
  {locate}
  {place}
  {remarks}
  isGrowing={!!pages.more}
  bind:stops
  bind:current
  {tools}
/>
<Zoomable>
  <div bind:this={list} {@attach selectable}>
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
          draw={(pixels, signal) => draw(index, pixels, signal)}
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
            <AreaMark page={index + 1} {place} textIn={(area) => textIn(pages, index, area)} />
          {/snippet}
        </Page>
        {#if notes}<p class="muted small" dir="auto">{notes}</p>{/if}
      </div>
    {/each}
  </div>
  {#snippet facts()}{pages.more ? 'Laying out pages…' : formatCount(count, noun)}{/snippet}
</Zoomable>

<style>
  .text {
    position: absolute;
    color: transparent;
    mix-blend-mode: multiply;
    transform-origin: 0 0;
    text-size-adjust: none;
  }

  p {
    padding: 0 var(--space-4) var(--space-2);
    white-space: pre-wrap;
  }
</style>
