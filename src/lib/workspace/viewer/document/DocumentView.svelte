<!-- @component A file that no browser shows by itself: as it looks, or as the server read it. -->
<script lang="ts">
  import TextAlignStart from '@lucide/svelte/icons/text-align-start';
  import { getAbortSignal } from 'svelte';
  import { parseMark } from '#protocol/document-marks';
  import { officeKindOf } from '#protocol/office-files';
  import type { Place } from '#protocol/place';
  import IconButton from '$lib/ui/IconButton.svelte';
  import Placeholder from '../../Placeholder.svelte';
  import { openPages } from '../office/open';
  import type { Pages } from '../office/pages';
  import PagesView from '../office/PagesView.svelte';
  import type { Source } from '../office/renderer';
  import Strip from '../Strip.svelte';
  import SheetsView from '../table/SheetsView.svelte';
  import ProseView from './ProseView.svelte';

  interface Props {
    path: string;
    markdown: string;
    /** What to draw, for a format that can be drawn. */
    source?: Source;
    place?: Place;
  }

  let { path, markdown, source, place }: Props = $props();

  const kind = $derived(officeKindOf(path));
  const isWorkbook = $derived(parseMark(markdown.split('\n', 1)[0] ?? '')?.kind === 'sheet');
  /** Only the text has lines and headings to go to. */
  let asText = $derived(!isWorkbook && !place?.page && !!(place?.line ?? place?.anchor));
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

  const close = $derived(typeof pages === 'object' ? pages.close : undefined);
  $effect(() => close);
</script>

{#snippet tools()}
  {#if source}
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
  <SheetsView {path} {markdown} {place} {tools} source={asText ? undefined : source} />
{:else if hasPages && !asText && !pages}
  <Placeholder />
{:else if typeof pages === 'object' && pages.count > 0 && !asText}
  <PagesView {pages} {place} {tools} />
{:else}
  {#if pages === 'failed'}
    <Strip>This file could not be drawn here, so this is its text.</Strip>
  {:else if hasPages && asText}
    <div class="muted">Text only {@render tools()}</div>
  {/if}
  <ProseView {path} {markdown} {place} />
{/if}

<style>
  div {
    display: flex;
    align-items: center;
    justify-content: space-between;
    padding: 2px var(--space-2) 2px var(--space-4);
    border-bottom: 1px solid var(--border);
    font-size: var(--text-sm);
  }
</style>
