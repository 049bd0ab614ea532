<!-- @component A letter, slides, an e-mail or a book, from the Markdown that the server made of it. -->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import { Virtualizer, type VirtualizerHandle } from 'virtua/svelte';
  import { parentOf } from '#protocol/paths';
  import { pictureUrl } from '#protocol/pictures';
  import { withoutMarks } from '#protocol/plain-text';
  import Markdown from '$lib/ui/Markdown.svelte';
  import type { WorkspaceLinks } from '$lib/ui/markdown/links';
  import { useWorkspace } from '../../context.svelte';
  import { paint, rangesOf, textIn } from '../highlights';
  import { literal, matchStops, passageStops, type Sought } from '../matching';
  import Finder from '../office/Finder.svelte';
  import type { Stop } from '../office/stops';
  import { numberAt, useSelection } from '../pointing.svelte';
  import Scroller from '../Scroller.svelte';
  import { indexOfPlace, partsOf, PICTURE_PATH } from './parts';

  interface Props {
    path: string;
    id?: string;
    markdown: string;
    place?: Sought;
    /** Without them there is no Find either. */
    tools?: Snippet;
  }

  let { path, id, markdown, place, tools }: Props = $props();

  const workspace = useWorkspace();
  const parts = $derived(partsOf(markdown));
  const texts = $derived(parts.map(({ text, mark }) => (mark ? '' : `${withoutMarks(text)}\n`)));
  const links: WorkspaceLinks = $derived({
    folder: parentOf(path),
    picture,
    open: (to, at) => workspace.show(to, at),
  });
  let list = $state<VirtualizerHandle>();
  let stops = $state.raw<Stop[]>([]);
  let current = $state.raw<Stop>();
  /** How far down its part a stop is, once that is laid out. A table can be screens long. */
  let depth = $state.raw<{ stop: Stop; pixels: number }>();

  const selectable = useSelection((range) => ({ line: numberAt(range, 'line') }));

  function locate(sought: Sought): Stop[] {
    const index = indexOfPlace(parts, sought);
    return passageStops(texts, { text: sought.text }, index < 0 ? undefined : index);
  }

  /** A stop was found in the part's Markdown, and is found again in what that became. */
  function paintPart(element: Element, index: number): void {
    for (const stop of stops) {
      const slices = stop.slices?.filter(({ run }) => run === index) ?? [];
      const [start, end] = [slices[0]?.start, slices.at(-1)?.end];
      const text = start !== undefined && texts[index]?.slice(start, end).trim();
      if (!text) continue;
      const rendered = textIn(element);
      const nth = literal(text)(texts[index]!.slice(0, start)).length;
      const found =
        matchStops(rendered.texts, literal(text))[nth] ?? passageStops(rendered.texts, { text })[0];
      if (!found) continue;
      $effect(() => paint(rendered, { ...found, kind: stop.kind }, stop === current));
      $effect(() => {
        if (stop !== current || depth?.stop === stop || stop.slices?.[0]?.run !== index) return;
        const { top } = rangesOf(rendered, found)[0]!.getBoundingClientRect();
        depth = { stop, pixels: top - element.getBoundingClientRect().top };
      });
    }
  }

  $effect(() => {
    const [shown, index] = [list, current?.slices?.[0]?.run];
    const pixels = depth && depth.stop === current ? depth.pixels : 0;
    if (!shown || index === undefined) return;
    untrack(() => shown.scrollToIndex(index, { offset: pixels - shown.getViewportSize() / 3 }));
  });
</script>

{#snippet picture(name: string, alt: string)}
  {const number = $derived(Number(name.slice(PICTURE_PATH.length)))}
  {#await workspace.load() then files}
    {const version = $derived(files.find(path)?.version)}
    <img src={pictureUrl(files.serverPath(path), { number, version, id })} {alt} loading="lazy" />
  {/await}
{/snippet}

{#if tools}
  <Finder
    find={(matcher) => matchStops(texts, matcher)}
    {locate}
    {place}
    {tools}
    bind:stops
    bind:current
  />
{/if}
<Scroller style="padding-block: var(--space-3); overflow-anchor: none" {@attach selectable}>
  <Virtualizer bind:this={list} data={parts} bufferSize={2000}>
    {#snippet children({ text, line, mark, isAside }, index)}
      {#if mark}
        <h4 class="muted flex-row tiny semibold">{text.slice(1, -1)}</h4>
      {:else}
        <div
          class={{ aside: isAside, titled: text[0] === '#' }}
          data-line={tools && line}
          {@attach (element) => paintPart(element, index)}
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
    gap: var(--space-2);
    padding-top: var(--space-4);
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

  img {
    max-width: 100%;
    max-height: 32rem;
    border-radius: var(--radius-sm);
  }
</style>
