<script lang="ts">
  import { parentOf } from '#protocol/paths';
  import type { Place } from '#protocol/place';
  import { withoutMarks } from '#protocol/plain-text';
  import { countLineEnds } from '#protocol/search/passages';
  import LinkedMarkdown from '../LinkedMarkdown.svelte';
  import { paint, reveal, textIn, type RenderedText } from './highlights';
  import { findPassage, inWords, matchStops, occurrences, passageStops } from './matching';
  import Finder from './office/Finder.svelte';
  import type { Stop } from './office/stops';
  import { textBefore, useSelection } from './pointing.svelte';
  import Scroller from './Scroller.svelte';

  let { path, text, place }: { path: string; text: string; place?: Place } = $props();

  let article = $state<HTMLElement>();
  let rendered: RenderedText;
  let stops = $state.raw<Stop[]>([]);
  let current = $state.raw<Stop>();
  const sought = $derived(inWords(place, text));

  const selectable = useSelection((range, quote) => {
    const repeats = occurrences(textBefore(article!, range), quote).length;
    const plain = withoutMarks(text);
    const [span] = findPassage(plain, quote, 0, repeats);
    return { line: span && countLineEnds(plain.slice(0, span[0])) + 1 };
  });

  function texts(): string[] {
    void text;
    return article ? (rendered = textIn(article)).texts : [];
  }

  $effect(() => {
    for (const stop of stops) $effect(() => paint(rendered, stop, stop === current));
  });
  $effect(() => current && reveal(rendered, current));
</script>

<Finder
  find={(matcher) => matchStops(texts(), matcher)}
  locate={(wanted) => passageStops(texts(), wanted)}
  place={sought}
  bind:stops
  bind:current
/>
<Scroller>
  <article bind:this={article} {@attach selectable}>
    <LinkedMarkdown {text} folder={parentOf(path)} {place} />
  </article>
</Scroller>

<style>
  article {
    max-width: var(--column);
    margin-inline: auto;
    padding: var(--space-4);
  }
</style>
