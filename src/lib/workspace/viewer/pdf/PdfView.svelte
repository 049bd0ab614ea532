<!-- @component Draws the pages that are in sight. A PDF's scripts, forms and links stay inert (S4). -->
<script lang="ts">
  import type { PDFDocumentProxy } from 'pdfjs-dist';
  import { untrack } from 'svelte';
  import { Virtualizer, type VirtualizerHandle } from 'virtua/svelte';
  import type { Place } from '#protocol/place';
  import Placeholder from '../../Placeholder.svelte';
  import Scroller from '../Scroller.svelte';
  import { openPdf, whyUnreadable } from './document';
  import PdfPage from './PdfPage.svelte';

  interface Props {
    source: ArrayBuffer | string;
    place?: Place;
    onfail: (reason: string) => void;
  }

  let { source, place, onfail }: Props = $props();

  let pdf = $state.raw<PDFDocumentProxy>();
  let pages = $state<VirtualizerHandle>();
  const numbers = $derived(Array.from({ length: pdf?.numPages ?? 0 }, (_, index) => index + 1));

  $effect(() => {
    const task = openPdf(source);
    task.promise.then(
      (opened) => (pdf = opened),
      (error: unknown) => task.destroyed || onfail(whyUnreadable(error)),
    );
    return () => {
      pdf = undefined;
      void task.destroy();
    };
  });

  $effect(() => {
    const [list, page] = [pages, place?.page];
    if (page) untrack(() => list?.scrollToIndex(Math.min(page, numbers.length) - 1));
  });
</script>

{#if pdf}
  {const opened = $derived(pdf)}
  <Scroller style="background: var(--bg-subtle); scrollbar-gutter: stable">
    <Virtualizer bind:this={pages} data={numbers}>
      {#snippet children(number)}<PdfPage pdf={opened} {number} />{/snippet}
    </Virtualizer>
  </Scroller>
{:else}
  <Placeholder />
{/if}
