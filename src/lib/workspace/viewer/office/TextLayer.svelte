<!-- @component A page's text, unseen over its picture, with the stops on it in colour. -->
<script lang="ts">
  import { gapBefore, type Run } from './pages';
  import type { Stop } from './stops';

  interface Props {
    runs: Run[];
    stops: Stop[];
    current?: Stop;
    onpick: (stop: Stop) => void;
    /** Is handed each mark of the current stop. */
    reveal: (mark: HTMLElement) => void;
  }

  let { runs, stops, current, onpick, reveal }: Props = $props();

  const ruler = new OffscreenCanvas(1, 1).getContext('2d')!;
  const slices = $derived(
    stops.flatMap((stop) => stop.slices?.map((slice) => ({ ...slice, stop })) ?? []),
  );

  const struck = $derived(
    new Set(slices.filter(({ stop }) => stop.kind === 'deletion').map(({ run }) => run)),
  );

  /** The drawing's fonts stay in its worker, so the text is stretched to fit. */
  function stretchOf({ font, text, w }: Run): number {
    ruler.font = font;
    return w / ruler.measureText(text).width || 1;
  }

  /** Where stops overlap, the current one shows, and else a change before a comment. */
  function piecesOf({ text }: Run, index: number): { text: string; stop?: Stop }[] {
    const here = slices.filter(({ run }) => run === index);
    const cuts = [...new Set([0, ...here.flatMap(({ start, end }) => [start, end])])]
      .filter((at) => at < text.length)
      .sort((a, b) => a - b);
    return cuts.map((at, nth) => {
      const over = here.filter(({ start, end }) => start <= at && at < end).map(({ stop }) => stop);
      const stop =
        over.find((each) => each === current) ??
        over.find(({ kind }) => kind !== 'comment') ??
        over[0];
      return { text: text.slice(at, cuts[nth + 1]), stop };
    });
  }
</script>

{#each runs as run, index (index)}
  {const gap = $derived(gapBefore(runs, index))}
  {#if gap === '\n'}<br />{:else}{gap}{/if}<span
    class={{ struck: struck.has(index) }}
    style:left="{run.x}px"
    style:top="{run.y}px"
    style:font={run.font}
    style:line-height="{run.h}px"
    style:transform="{run.transform ?? ''} scaleX({stretchOf(run)})"
  >
    {#each piecesOf(run, index) as { text, stop }, nth (nth)}
      {#if stop}
        <!-- svelte-ignore a11y_click_events_have_key_events, a11y_no_noninteractive_element_interactions (a keyboard has next and previous) -->
        <mark
          class={[stop.kind, { current: stop === current }]}
          onclick={() => onpick(stop)}
          {@attach stop === current && reveal}
        >
          {text}
        </mark>
      {:else}{text}{/if}
    {/each}
  </span>
{/each}

<style>
  span {
    position: absolute;
    white-space: pre;
    transform-origin: 0 0;
  }

  /* A quote or a copy would else run the old words into the new. */
  .struck {
    -webkit-user-select: none;
    user-select: none;
  }

  /* Pages are white in both themes. */
  mark {
    --tint: 255 190 0;
    background: rgb(var(--tint) / 0.25);
    color: inherit;
    cursor: pointer;
  }

  .insertion {
    --tint: 20 160 70;
  }

  .deletion {
    --tint: 230 50 40;
  }

  .passage,
  .current {
    background: rgb(var(--tint) / 0.45);
    box-shadow: 0 2px rgb(var(--tint));
  }
</style>
