<script lang="ts">
  import type { PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist';
  import { TextLayer } from 'pdfjs-dist/legacy/build/pdf.mjs';
  import Page from '../Page.svelte';

  interface Props {
    pdf: PDFDocumentProxy;
    number: number;
    likelySize: { width: number; height: number };
  }

  let { pdf, number, likelySize }: Props = $props();

  let page = $state.raw<PDFPageProxy>();
  const size = $derived(page?.getViewport({ scale: 1 }) ?? likelySize);

  async function draw(pixels: number, signal: AbortSignal): Promise<HTMLCanvasElement> {
    const loaded = (page = await pdf.getPage(number));
    signal.throwIfAborted();
    const viewport = loaded.getViewport({ scale: pixels / size.width });
    const canvas = document.createElement('canvas');
    canvas.width = viewport.width;
    canvas.height = viewport.height;
    const task = loaded.render({ canvas, viewport });
    signal.addEventListener('abort', () => task.cancel());
    await task.promise;
    return canvas;
  }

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

<Page {size} {draw} caption="Page {number} of {pdf.numPages}">
  {#snippet text(scale)}
    <div class="text" style:--total-scale-factor={scale} {@attach layText}></div>
  {/snippet}
</Page>

<style>
  /* pdf.js places and scales each run of text through these custom properties. */
  .text {
    --scale-round-x: 1px;
    --scale-round-y: 1px;
    position: absolute;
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
</style>
