<!-- @component An image, PDF, sound or film, from this device's copy or else streamed. -->
<script lang="ts">
  import { fileUrl } from '#protocol/paths';
  import { request } from '$lib/session/api';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { useActions } from '../drawer/actions.svelte';
  import type { Item } from '../model/item';
  import type { MediaKind } from '../model/media';
  import { workspaceUrl } from '../model/server';
  import type { LoadedFile } from './content.svelte';
  import ConvertedPicture from './ConvertedPicture.svelte';
  import NoPreview from './NoPreview.svelte';
  import Picture from './Picture.svelte';
  import Recording from './Recording.svelte';

  interface Props {
    item: Item;
    kind: MediaKind;
    type: string;
    content: LoadedFile;
  }

  let { item, kind, type, content }: Props = $props();

  const { files } = useActions();
  const { place } = $derived(files.navigation);
  const converted = $derived(
    content.shown?.preview?.kind === 'picture' ? content.shown.preview : undefined,
  );
  const bytes = $derived((converted ?? content.shown)?.bytes);
  // The version keeps the page's own image cache from serving an earlier one.
  const streamUrl = $derived(
    `${fileUrl(files.serverPath(item.path))}?v=${encodeURIComponent(item.version ?? '')}`,
  );
  const blob = $derived.by(
    () => bytes && kind !== 'pdf' && new Blob([bytes], converted ? {} : { type }),
  );
  let blobUrl = $state<string>();
  let failure = $state<string>();
  const src = $derived(blob ? blobUrl : streamUrl);

  $effect(() => {
    if (!blob) return;
    const url = (blobUrl = URL.createObjectURL(blob));
    return () => URL.revokeObjectURL(url);
  });

  async function readMarkdown({ keepLineNumbers }: { keepLineNumbers: boolean }): Promise<string> {
    const url = workspaceUrl('document', files.serverPath(item.path));
    return (await request(keepLineNumbers ? `${url}&lines` : url)).text();
  }

  function onerror(): void {
    failure = 'This browser cannot show this file';
  }
</script>

{#if failure}
  <NoPreview {item} reason={failure} />
{:else if kind === 'pdf'}
  <Lazy
    load={() => import('./pdf/PdfView.svelte')}
    source={bytes ?? streamUrl}
    {place}
    {readMarkdown}
    onfail={(reason) => (failure = reason)}
  />
{:else if src && converted}
  <ConvertedPicture
    name={item.name}
    path={files.serverPath(item.path)}
    version={item.version}
    firstPage={src}
    pages={converted.pages}
    {place}
  />
{:else if src && kind === 'image'}
  <Picture {src} name={item.name} {place} {onerror} />
{:else if src && kind !== 'image'}
  <Recording {kind} {src} name={item.name} {content} line={place?.line} {onerror} />
{/if}
