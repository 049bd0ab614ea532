<script lang="ts">
  import { fileUrl } from '#protocol/paths';
  import type { Files } from '../model/files.svelte';
  import type { Item } from '../model/item';
  import { mediaOf } from '../model/media';
  import { LoadedFile } from '../viewer/content.svelte';
  import { drawingUrl } from '../viewer/rendering';

  interface Props {
    files: Files;
    item: Item;
    alt?: string;
    onopen: () => void;
  }

  let { files, item, alt, onopen }: Props = $props();

  // svelte-ignore state_referenced_locally (there is one for the life of the page)
  const content = new LoadedFile(files, () => item);
  const { path } = $derived(item);
  let src = $state<string>();

  $effect(() => {
    if (!content.shown) return;
    const { text, preview } = content.shown;
    if (content.awaitedPreview) return;
    const bytes = preview?.kind === 'picture' ? preview.bytes : content.shown.bytes;
    if (!bytes) {
      src = text && !text.truncated ? drawingUrl(text.content) : fileUrl(path);
      return;
    }
    const type = preview ? undefined : mediaOf(path)?.type;
    const url = (src = URL.createObjectURL(new Blob([bytes], { type })));
    return () => URL.revokeObjectURL(url);
  });
</script>

{#if src}
  <button class="framed-picture" type="button" onclick={onopen}>
    <img {src} alt={alt ?? path} onerror={() => (src = undefined)} />
  </button>
{/if}
