<script lang="ts">
  import type { PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist';
  import { RenderingCancelledException, TextLayer } from 'pdfjs-dist/legacy/build/pdf.mjs';

  interface Props {
    pdf: PDFDocumentProxy;
    number: number;
    likelySize: { width: number; height: number };
  }

  let { pdf, number, likelySize }: Props = $props();

  /** Widths are rounded up to this, so that a pinch or a drag redraws only now and then. */
  const WIDTH_STEP = 256;
  /** Safari leaves a larger canvas blank. */
  const MOST_PIXELS = 16e6;

  let page = $state.raw<PDFPageProxy>();
  let width = $state(0);
  let isNear = $state(false);
  let hasFailed = $state(false);
  const size = $derived(page?.getViewport({ scale: 1 }) ?? likelySize);
  const pixels = $derived(
    Math.min(
      Math.ceil(width / WIDTH_STEP) * WIDTH_STEP * devicePixelRatio,
      Math.sqrt((MOST_PIXELS * size.width) / size.height),
    ),
  );

  $effect(() => {
    if (isNear) pdf.getPage(number).then((loaded) => (page = loaded), fail);
  });

  function watch(figure: HTMLElement): () => void {
    const observer = new IntersectionObserver(
      (changes) => (isNear = changes.at(-1)!.isIntersecting),
      { root: figure.closest('[role="group"]'), rootMargin: '50%' },
    );
    observer.observe(figure);
    return () => observer.disconnect();
  }

  function fail(error: unknown): void {
    hasFailed ||= !(error instanceof RenderingCancelledException);
  }

  /** The last drawing stays, stretched, until the sharper one is ready. */
  function draw(holder: HTMLElement): (() => void) | undefined {
    if (!page || pixels === 0) return;
    const viewport = page.getViewport({ scale: pixels / size.width });
    const canvas = document.createElement('canvas');
    canvas.width = viewport.width;
    canvas.height = viewport.height;
    const task = page.render({ canvas, viewport });
    task.promise.then(() => holder.replaceChildren(canvas), fail);
    return () => task.cancel();
  }

  /** Unseen text over the picture, to select, to find and to read aloud. */
  function layText(container: HTMLElement): (() => void) | undefined {
    if (!page) return;
    const viewport = page.getViewport({ scale: 1 });
    const layer = new TextLayer({
      container,
      viewport,
      textContentSource: page.streamTextContent(),
    });
    layer.render().catch(() => container.replaceChildren());
    return () => layer.cancel();
  }
</script>

<figure {@attach watch}>
  <div
    class="sheet"
    data-zoomed
    style:aspect-ratio={size.width / size.height}
    style:--total-scale-factor={width / size.width}
  >
    {#if isNear}
      <div class="drawing" bind:clientWidth={width} {@attach draw}></div>
      <div class="text" {@attach layText}></div>
    {/if}
  </div>
  <figcaption class="muted">
    Page {number} of {pdf.numPages}{hasFailed ? ' could not be drawn' : ''}
  </figcaption>
</figure>

<style>
  figure {
    padding: var(--space-3) var(--space-3) 0;
  }

  figcaption {
    padding-block: var(--space-1);
    font-size: var(--text-xs);
    text-align: center;
  }

  .sheet {
    --scale-round-x: 1px;
    --scale-round-y: 1px;
    position: relative;
    overflow: clip;
    background: #fff;
    box-shadow: var(--shadow-sm);
  }

  .drawing,
  .drawing > :global(canvas),
  .text {
    position: absolute;
    width: 100%;
    height: 100%;
  }

  /* pdf.js places and scales each run of text through these custom properties. */
  .text {
    line-height: 1;
    transform-origin: 0 0;

    &:global([data-main-rotation='90']) {
      transform: rotate(90deg) translateY(-100%);
    }

    &:global([data-main-rotation='180']) {
      transform: rotate(180deg) translate(-100%, -100%);
    }

    &:global([data-main-rotation='270']) {
      transform: rotate(270deg) translateX(-100%);
    }
  }

  .text > :global(*) {
    position: absolute;
    color: transparent;
    font-size: calc(var(--total-scale-factor) * var(--min-font-size, 1) * var(--font-height, 0px));
    white-space: pre;
    transform: rotate(var(--rotate, 0deg)) scaleX(var(--scale-x, 1))
      scale(calc(1 / var(--min-font-size, 1)));
    transform-origin: 0 0;
  }

  .text :global(::selection) {
    background: rgb(13 110 98 / 0.25);
  }
</style>
