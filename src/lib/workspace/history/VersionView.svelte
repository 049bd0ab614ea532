<!-- @component A version from the history, in the viewer of its kind. -->
<script lang="ts">
  import { messageOf } from '#protocol/errors';
  import { officeKindOf } from '#protocol/office-files';
  import { nameOf } from '#protocol/paths';
  import Dialog from '$lib/ui/Dialog.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import Markdown from '$lib/ui/Markdown.svelte';
  import { isPicture, mediaOf } from '../model/media';
  import { fetchAllText } from '../model/previews';
  import Placeholder from '../Placeholder.svelte';
  import Picture from '../viewer/Picture.svelte';
  import PlainText from '../viewer/PlainText.svelte';
  import { renderingOf } from '../viewer/rendering';
  import Scroller from '../viewer/Scroller.svelte';
  import Strip from '../viewer/Strip.svelte';
  import { imageUrl, previewUrl } from './server';

  let { path, id, onclose }: { path: string; id: string; onclose: () => void } = $props();

  const name = $derived(nameOf(path));
  const kind = $derived(mediaOf(path)?.kind);
  let failure = $state<string>();
</script>

{#snippet failed(detail: string)}
  <Placeholder title="This version cannot be shown" {detail} />
{/snippet}

<Dialog title="A version of {name}" size="lg" {onclose}>
  {#if failure}
    {@render failed(failure)}
  {:else if isPicture(path)}
    <Picture src={imageUrl(path, id)} {name} onerror={() => (failure = 'It may be damaged.')} />
  {:else if kind === 'pdf'}
    <Lazy
      load={() => import('../viewer/pdf/PdfView.svelte')}
      source="/api/history/{id}"
      onfail={(reason) => (failure = reason)}
    />
  {:else if kind}
    <svelte:element this={kind} src="/api/history/{id}" controls />
  {:else}
    {#await fetchAllText(previewUrl('document', id))}
      <Placeholder />
    {:then { kind, content: text, truncated }}
      {#if truncated}<Strip>Showing only the start. Download it for the rest.</Strip>{/if}
      {#if kind === 'markdown'}
        <Lazy
          load={() => import('../viewer/document/DocumentView.svelte')}
          {path}
          {id}
          markdown={text}
          source={officeKindOf(path) && previewUrl('calculated', id)}
        />
      {:else if renderingOf(name) === 'table'}
        <Lazy load={() => import('../viewer/table/CsvView.svelte')} {text} {truncated} />
      {:else if renderingOf(name) === 'markdown'}
        <Scroller><article><Markdown {text} /></article></Scroller>
      {:else}
        <PlainText {name} {text} />
      {/if}
    {:catch error}
      {@render failed(messageOf(error))}
    {/await}
  {/if}
</Dialog>

<style>
  article {
    padding: var(--space-4);
  }
</style>
