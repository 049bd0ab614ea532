<!-- @component A PDF's pages. Its scripts, forms and links stay inert (S4). -->
<script lang="ts">
  import { getAbortSignal } from 'svelte';
  import { parseMark } from '#protocol/document-marks';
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
    /** A place's line is counted with `keepLineNumbers`, which puts each scan on one line. */
    readMarkdown?: (options: { keepLineNumbers: boolean }) => Promise<string>;
    onfail: (reason: string) => void;
  }

  let { source, place, readMarkdown, onfail }: Props = $props();

  let pages = $state.raw<Pages>();
  let sought = $derived(place);
  let scans: Promise<string[][]> | undefined;

  $effect(() => {
    const task = openPdf(source);
    task.promise
      .then(async (pdf) => (pages = await pagesOf(pdf)))
      .catch((error: unknown) => task.destroyed || onfail(whyUnreadable(error)));
    return () => {
      pages = scans = undefined;
      void task.destroy();
    };
  });

  $effect(() => {
    if (!place?.line || place.page) return;
    const signal = getAbortSignal();
    readMarkdown?.({ keepLineNumbers: true }).then(
      (markdown) => signal.aborted || (sought = inWords(place, markdown)),
      // Offline, the file still opens.
      () => undefined,
    );
  });

  async function readScan(page: number): Promise<string[]> {
    scans ??= readMarkdown?.({ keepLineNumbers: false }).then(scansIn, () => []);
    return (await scans)?.[page] ?? [];
  }

  /** The lines of each scanned page, by its number, without OCR's notes in brackets. */
  function scansIn(markdown: string): string[][] {
    const found: string[][] = [];
    let lines: string[] | undefined;
    for (const line of markdown.split('\n')) {
      const mark = parseMark(line);
      if (mark?.kind === 'page') lines = mark.note ? (found[mark.number] = []) : undefined;
      else if (!/^\[.*\]$/.test(line)) lines?.push(line);
    }
    return found;
  }
</script>

{#if pages}<PagesView {pages} place={sought} {readScan} />{:else}<Placeholder />{/if}
