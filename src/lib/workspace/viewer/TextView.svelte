<script lang="ts">
  import { extensionOf } from '#protocol/extensions';
  import { fileUrl, parentOf } from '#protocol/paths';
  import Code from '$lib/ui/Code.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { useActions } from '../drawer/actions.svelte';
  import LinkedMarkdown from '../LinkedMarkdown.svelte';
  import type { Item } from '../model/item';
  import Placeholder from '../Placeholder.svelte';
  import Picture from './Picture.svelte';
  import { drawingUrl, renderingOf } from './rendering';
  import Scroller from './Scroller.svelte';

  interface Props {
    item: Item;
    text: string;
    truncated: boolean;
    asSource: boolean;
  }

  let { item, text, truncated, asSource }: Props = $props();

  /** Longer text goes to the editor, which lays out and colours only what is in sight. */
  const MOST_PLAIN_CHARS = 30_000;

  const { files } = useActions();
  const { place } = $derived(files.navigation);
  const rendering = $derived(asSource ? undefined : renderingOf(item.name));
  const language = $derived(extensionOf(item.name).slice(1) || item.name.toLowerCase());
  let brokenDrawing = $state<string>();
</script>

{#if text === ''}
  <Placeholder title="This file is empty" />
{:else if rendering === 'table'}
  <Lazy load={() => import('./TableView.svelte')}>
    {#snippet children(TableView)}<TableView {text} {truncated} />{/snippet}
  </Lazy>
{:else if rendering === 'markdown'}
  <Scroller>
    <article><LinkedMarkdown {text} folder={parentOf(item.path)} {place} /></article>
  </Scroller>
{:else if rendering === 'drawing' && brokenDrawing !== text}
  <Picture
    src={truncated ? fileUrl(files.serverPath(item.path)) : drawingUrl(text)}
    name={item.name}
    onerror={() => (brokenDrawing = text)}
  />
{:else if text.length <= MOST_PLAIN_CHARS && !place?.line}
  <!-- A lone carriage return would not break the line. -->
  <Scroller><pre><Code code={text.replace(/\r\n?/g, '\n')} {language} /></pre></Scroller>
{:else}
  <Lazy load={() => import('./Editor.svelte')}>
    {#snippet children(Editor)}
      {#key text}{#key place}<Editor name={item.name} {text} line={place?.line} />{/key}{/key}
    {/snippet}
  </Lazy>
{/if}

<style>
  article {
    max-width: var(--column);
    padding: var(--space-4);
  }

  pre {
    padding: var(--space-3) var(--space-4);
    font-size: 0.8125rem;
    line-height: 1.6;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
    tab-size: 4;
  }
</style>
