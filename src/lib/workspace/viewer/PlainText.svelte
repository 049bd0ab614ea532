<!-- @component Text to read. As it grows it keeps its place, or its end if the reader is there. -->
<script lang="ts">
  import { tick, untrack } from 'svelte';
  import { extensionOf } from '#protocol/extensions';
  import type { Place } from '#protocol/place';
  import { countLineEnds } from '#protocol/search/passages';
  import Code from '$lib/ui/Code.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { matchStops, passageStops } from './matching';
  import Finder from './office/Finder.svelte';
  import type { Stop } from './office/stops';
  import { textBefore, useSelection } from './pointing.svelte';
  import Scroller from './Scroller.svelte';

  let { name, text, place }: { name: string; text: string; place?: Place } = $props();

  /** Longer text goes to the editor, which lays out and colours only what is in sight. */
  const MOST_PLAIN_CHARS = 30_000;
  const NEAR_END_PX = 16;

  // Decided once: a change of view would lose the place.
  const isLong = untrack(() => text.length > MOST_PLAIN_CHARS);
  const language = $derived(extensionOf(name).slice(1) || name.toLowerCase());
  /** A lone carriage return would not break the line. */
  const code = $derived(text.replace(/\r\n?/g, '\n'));
  const lines = $derived(code.split(/(?<=\n)/));
  let box: HTMLElement | undefined;
  let stops = $state.raw<Stop[]>([]);
  let current = $state.raw<Stop>();

  const selectable = useSelection((range) => ({
    line: countLineEnds(textBefore(box!, range)) + 1,
  }));

  /** Whether the reader has scrolled to the end, as opposed to all of it being in sight. */
  function isAtEnd({ scrollTop, scrollHeight, clientHeight }: Element): boolean {
    return scrollTop > 0 && scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  }

  $effect.pre(() => {
    void text;
    if (box && isAtEnd(box)) void tick().then(() => box?.scrollTo({ top: box.scrollHeight }));
  });
</script>

{#if isLong || place}
  <Finder
    find={(matcher) => matchStops(lines, matcher)}
    locate={(at) => passageStops(lines, at, at.line && Math.min(at.line, lines.length) - 1)}
    {place}
    bind:stops
    bind:current
  />
  <Lazy load={() => import('./Editor.svelte')} {name} {text} {stops} {current} />
{:else}
  <Scroller {@attach (element) => void (box = element)}>
    <pre class="wraps" {@attach selectable}><Code {code} {language} /></pre>
  </Scroller>
{/if}

<style>
  pre {
    padding: var(--space-3) var(--space-4);
    font-size: 0.8125rem;
    line-height: 1.6;
    white-space: pre-wrap;
    tab-size: 4;
  }
</style>
