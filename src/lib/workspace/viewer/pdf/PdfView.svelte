<!-- @component Draws the pages that are in sight. A PDF's scripts, forms and links stay inert (S4). -->
<script lang="ts">
  import type { PDFDocumentProxy } from 'pdfjs-dist';
  import { formatCount } from '#protocol/format';
  import type { Place } from '#protocol/place';
  import Placeholder from '../../Placeholder.svelte';
  import Zoomable from '../Zoomable.svelte';
  import { openPdf, whyUnreadable } from './document';
  import PdfPage from './PdfPage.svelte';

  interface Props {
    source: ArrayBuffer | string;
    place?: Place;
    onfail: (reason: string) => void;
  }

  let { source, place, onfail }: Props = $props();

  /** A page is taken to have the shape of the first until it is near enough to be loaded. */
  let opened = $state.raw<{ pdf: PDFDocumentProxy; size: { width: number; height: number } }>();
  let pages = $state<HTMLElement>();

  $effect(() => {
    const task = openPdf(source);
    task.promise
      .then(
        async (pdf) => (opened = { pdf, size: (await pdf.getPage(1)).getViewport({ scale: 1 }) }),
      )
      .catch((error: unknown) => task.destroyed || onfail(whyUnreadable(error)));
    return () => {
      opened = undefined;
      void task.destroy();
    };
  });

  $effect(() => {
    if (pages && place?.page) {
      (pages.children[place.page - 1] ?? pages.lastElementChild)?.scrollIntoView();
    }
  });
</script>

{#if opened}
  {const { pdf, size } = $derived(opened)}
  <Zoomable>
    <div bind:this={pages}>
      {#each { length: pdf.numPages }, index (index)}
        <PdfPage {pdf} number={index + 1} likelySize={size} />
      {/each}
    </div>
    {#snippet facts()}{formatCount(pdf.numPages, 'page')}{/snippet}
  </Zoomable>
{:else}
  <Placeholder />
{/if}
