<!-- @component Draws the pages that are in sight. A PDF's scripts, forms and links stay inert (S4). -->
<script lang="ts">
  import type { PDFDocumentProxy } from 'pdfjs-dist';
  import { Virtualizer } from 'virtua/svelte';
  import Placeholder from '../../Placeholder.svelte';
  import Scroller from '../Scroller.svelte';
  import { openPdf, whyUnreadable } from './document';
  import PdfPage from './PdfPage.svelte';

  let { source, onfail }: { source: ArrayBuffer | string; onfail: (reason: string) => void } =
    $props();

  let pdf = $state.raw<PDFDocumentProxy>();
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
</script>

{#if pdf}
  {const opened = $derived(pdf)}
  <Scroller style="background: var(--bg-subtle); scrollbar-gutter: stable">
    <Virtualizer data={numbers}>
      {#snippet children(number)}<PdfPage pdf={opened} {number} />{/snippet}
    </Virtualizer>
  </Scroller>
{:else}
  <Placeholder />
{/if}
