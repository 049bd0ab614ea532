<script lang="ts">
  import { fileUrl } from '#protocol/paths';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { useActions } from '../drawer/actions.svelte';
  import type { Item } from '../model/item';
  import Placeholder from '../Placeholder.svelte';
  import MarkdownView from './MarkdownView.svelte';
  import Picture from './Picture.svelte';
  import PlainText from './PlainText.svelte';
  import { drawingUrl, renderingOf } from './rendering';

  interface Props {
    item: Item;
    text: string;
    truncated: boolean;
    asSource: boolean;
  }

  let { item, text, truncated, asSource }: Props = $props();

  const { files } = useActions();
  const { place } = $derived(files.navigation);
  const rendering = $derived(asSource ? undefined : renderingOf(item.name));
  let brokenDrawing = $state<string>();
</script>

{#if text === ''}
  <Placeholder title="This file is empty" />
{:else if rendering === 'table'}
  <Lazy load={() => import('./table/CsvView.svelte')} {text} {truncated} {place} />
{:else if rendering === 'page' && !truncated}
  <Lazy load={() => import('./page/PageView.svelte')} path={item.path} html={text} />
{:else if rendering === 'markdown'}
  <MarkdownView path={item.path} {text} {place} />
{:else if rendering === 'drawing' && brokenDrawing !== text}
  <Picture
    src={truncated ? fileUrl(files.serverPath(item.path)) : drawingUrl(text)}
    name={item.name}
    {place}
    onerror={() => (brokenDrawing = text)}
  />
{:else}
  <PlainText name={item.name} {text} {place} />
{/if}
