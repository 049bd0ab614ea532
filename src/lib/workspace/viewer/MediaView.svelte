<!-- @component An image, PDF, sound or film, from the given bytes or else streamed. -->
<script lang="ts">
  import { fileUrl } from '#protocol/paths';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { useActions } from '../drawer/actions.svelte';
  import type { Item } from '../model/item';
  import type { MediaKind } from '../model/media';
  import NoPreview from './NoPreview.svelte';
  import Picture from './Picture.svelte';

  interface Props {
    item: Item;
    kind: MediaKind;
    type: string;
    bytes?: ArrayBuffer;
  }

  let { item, kind, type, bytes }: Props = $props();

  const { files } = useActions();
  // The version keeps the page's own image cache from serving an earlier one.
  const streamUrl = $derived(
    `${fileUrl(files.serverPath(item.path))}?v=${encodeURIComponent(item.version ?? '')}`,
  );
  const blob = $derived.by(() => bytes && kind !== 'pdf' && new Blob([bytes], { type }));
  let blobUrl = $state<string>();
  let failure = $state<string>();
  const src = $derived(blob ? blobUrl : streamUrl);

  $effect(() => {
    if (!blob) return;
    const url = (blobUrl = URL.createObjectURL(blob));
    return () => URL.revokeObjectURL(url);
  });

  function onerror(): void {
    failure = 'This browser cannot show this file';
  }
</script>

{#if failure}
  <NoPreview {item} reason={failure} />
{:else if kind === 'pdf'}
  <Lazy load={() => import('./pdf/PdfView.svelte')}>
    {#snippet children(PdfView)}
      <PdfView
        source={bytes ?? streamUrl}
        place={files.navigation.place}
        onfail={(reason) => (failure = reason)}
      />
    {/snippet}
  </Lazy>
{:else if src && kind === 'image'}
  <Picture {src} name={item.name} {onerror} />
{:else if src}
  <div>
    <svelte:element
      this={kind}
      {src}
      controls
      playsinline
      preload="metadata"
      aria-label={item.name}
      {onerror}
    />
  </div>
{/if}

<style>
  div {
    display: flex;
    flex: 1;
    align-items: center;
    min-height: 0;
    padding: var(--space-4);
    background: var(--bg-subtle);
  }

  div > :global(*) {
    width: 100%;
    max-height: 100%;
  }
</style>
