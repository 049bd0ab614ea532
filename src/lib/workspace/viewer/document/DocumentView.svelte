<!-- @component A file that no browser shows by itself: as it looks, or as the server read it. -->
<script lang="ts">
  import TextAlignStart from '@lucide/svelte/icons/text-align-start';
  import { getAbortSignal } from 'svelte';
  import { parseMark } from '#protocol/document-marks';
  import { officeKindOf } from '#protocol/office-files';
  import type { Place } from '#protocol/place';
  import IconButton from '$lib/ui/IconButton.svelte';
  import Placeholder from '../../Placeholder.svelte';
  import { findPassage, inWords } from '../matching';
  import { openPages } from '../office/open';
  import type { Pages } from '../office/pages';
  import PagesView from '../office/PagesView.svelte';
  import type { Source } from '../office/renderer';
  import Strip from '../Strip.svelte';
  import SheetsView from '../table/SheetsView.svelte';
  import ProseView from './ProseView.svelte';

  interface Props {
    path: string;
    /** Of the version in the history, if this is one. */
    id?: string;
    markdown: string;
    /** What to draw, for a format that can be drawn. */
    source?: Source;
    place?: Place;
  }

  let { path, id, markdown, source, place }: Props = $props();

  const kind = $derived(officeKindOf(path));
  const isWorkbook = $derived(parseMark(markdown.split('\n', 1)[0] ?? '')?.kind === 'sheet');
  const sought = $derived(isWorkbook ? place : inWords(place, markdown));
  /** Only the text has headings to go to. */
  let asText = $derived(!isWorkbook && !!place?.anchor);
  let lost: Place | undefined;
  let pages = $state.raw<Pages | 'failed'>();
  const hasPages = $derived(source && (kind === 'word' || kind === 'deck'));

  /** An earlier version's pages stay meanwhile, and with them the reader's place. */
  async function load(opening: Promise<Pages>, signal: AbortSignal): Promise<void> {
    let next = await opening;
    const isFirst = typeof pages !== 'object';
    while (next.more && !signal.aborted) {
      if (isFirst) pages = next;
      next = await next.more();
    }
    if (!signal.aborted) pages = next;
    else if (typeof pages !== 'object' || pages.close !== next.close) next.close();
  }

  $effect(() => {
    if (!source || (kind !== 'word' && kind !== 'deck')) return;
    const signal = getAbortSignal();
    load(openPages(kind, source), signal).catch(() => signal.aborted || (pages = 'failed'));
  });

  /** Comments and the like are not drawn. Once only, so that the user can go back to the pages. */
  function lookInText(): void {
    if (!sought?.text || sought.page || sought === lost) return;
    lost = sought;
    asText = findPassage(markdown, sought.text).length > 0;
  }

  const close = $derived(typeof pages === 'object' ? pages.close : undefined);
  $effect(() => close);
</script>

{#snippet tools()}
  {#if source && pages !== 'failed'}
    <IconButton
      size="sm"
      icon={TextAlignStart}
      label="Show as text"
      aria-pressed={asText}
      onclick={() => (asText = !asText)}
    />
  {/if}
{/snippet}

{#if isWorkbook}
  <SheetsView {path} {id} {markdown} {place} {tools} source={asText ? undefined : source} />
{:else if hasPages && !asText && !pages}
  <Placeholder />
{:else if typeof pages === 'object' && pages.count > 0 && !asText}
  <PagesView {pages} place={sought} {tools} onlost={lookInText} />
{:else}
  {#if pages === 'failed'}
    <Strip>This file could not be drawn here, so this is its text.</Strip>
  {/if}
  <ProseView {path} {id} {markdown} place={sought} {tools} />
{/if}
