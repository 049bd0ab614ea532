<!-- @component One page among many. It has content only while it is in or near sight. -->
<script lang="ts">
  import { getAbortSignal, type Snippet } from 'svelte';

  interface Props {
    size: { width: number; height: number };
    caption: string;
    /** Resolves to the page at this width. The last drawing stays, stretched, until then. */
    draw: (pixels: number, signal: AbortSignal) => Promise<HTMLCanvasElement>;
    /** Unseen text over the picture, to select and to read aloud. It is given the page's scale. */
    text: Snippet<[number]>;
  }

  let { size, caption, draw, text }: Props = $props();

  /** Widths are rounded up to this, so that a pinch or a drag redraws only now and then. */
  const WIDTH_STEP = 256;
  /** Safari leaves a larger canvas blank. */
  const MOST_PIXELS = 16e6;

  let width = $state(0);
  let isNear = $state(false);
  let hasFailed = $state(false);
  const pixels = $derived(
    Math.min(
      Math.ceil(width / WIDTH_STEP) * WIDTH_STEP * devicePixelRatio,
      Math.sqrt((MOST_PIXELS * size.width) / size.height),
    ),
  );

  function watch(figure: HTMLElement): () => void {
    const observer = new IntersectionObserver(
      (changes) => (isNear = changes.at(-1)!.isIntersecting),
      { root: figure.closest('[role="group"]'), rootMargin: '50%' },
    );
    observer.observe(figure);
    return () => observer.disconnect();
  }

  function paint(holder: HTMLElement): void {
    if (pixels === 0) return;
    const signal = getAbortSignal();
    draw(pixels, signal).then(
      // One that is out of date is still better than none.
      (canvas) => (signal.aborted && holder.firstChild) || holder.replaceChildren(canvas),
      () => (hasFailed ||= !signal.aborted),
    );
  }
</script>

<figure {@attach watch}>
  <div class="sheet" data-zoomed style:aspect-ratio={size.width / size.height}>
    {#if isNear}
      <div class="drawing" bind:clientWidth={width} {@attach paint}></div>
      {#if width > 0}{@render text(width / size.width)}{/if}
    {/if}
  </div>
  <figcaption class="muted tiny">{caption}{hasFailed ? ' could not be drawn' : ''}</figcaption>
</figure>

<style>
  figure {
    width: calc(100% * var(--zoom));
    padding: var(--space-3) var(--space-3) 0;
  }

  figcaption {
    padding-block: var(--space-1);
    text-align: center;
    user-select: none;
  }

  .sheet {
    position: relative;
    overflow: clip;
    background: #fff;
    box-shadow: var(--shadow-sm);
  }

  /* A pinch that began on a canvas would end when a sharper one takes its place. */
  .drawing,
  .drawing > :global(canvas) {
    position: absolute;
    width: 100%;
    height: 100%;
    pointer-events: none;
  }

  .sheet :global(::selection) {
    background: rgb(13 110 98 / 0.25);
    color: transparent;
  }
</style>
