<!-- @component A PDF's pages. Its scripts, forms and links stay inert (S4). -->
<script lang="ts">
  import { getAbortSignal } from 'svelte';
  import type { Place } from '#protocol/place';
  import Placeholder from '../../Placeholder.svelte';
  import { inWords } from '../matching';
  import type { Pages } from '../office/pages';
  import PagesView from '../office/PagesView.svelte';
  import { openPdf, whyUnreadable } from './document';
  import { pagesOf } from './pages';

  interface Props {
    source: ArrayBuffer | string;
    place?: Place;
    /** The text in which a place's line is counted. */
    readMarkdown?: () => Promise<string>;
    onfail: (reason: string) => void;
  }

  let { source, place, readMarkdown, onfail }: Props = $props();

  let pages = $state.raw<Pages>();
  let sought = $derived(place);

  $effect(() => {
    const task = openPdf(source);
    task.promise
      .then(async (pdf) => (pages = await pagesOf(pdf)))
      .catch((error: unknown) => task.destroyed || onfail(whyUnreadable(error)));
    return () => {
      pages = undefined;
      void task.destroy();
    };
  });

  $effect(() => {
    if (!place?.line || place.page) return;
    const signal = getAbortSignal();
    readMarkdown?.().then(
      (markdown) => signal.aborted || (sought = inWords(place, markdown)),
      // Offline, the file still opens.
      () => undefined,
    );
  });
</script>

{#if pages}<PagesView {pages} place={sought} />{:else}<Placeholder />{/if}
