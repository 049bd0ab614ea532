<!-- @component A HEIC or a TIFF as the server converted it. Pages after the first need the server. -->
<script lang="ts">
  import { toast } from '$lib/ui/toasts.svelte';
  import { pictureUrl } from '#protocol/pictures';
  import { CONVERTED_PIXELS } from '../model/previews';
  import Picture from './Picture.svelte';

  interface Props {
    name: string;
    path: string;
    version: string | null;
    firstPage: string;
    pages: number;
    page?: number;
  }

  let { name, path, version, firstPage, pages, page }: Props = $props();

  let number = $derived(Math.min(page ?? 1, pages));
  const src = $derived(
    number === 1 ? firstPage : pictureUrl(path, { number, version, side: CONVERTED_PIXELS }),
  );
</script>

<Picture {src} {name} onerror={() => toast.error(`Page ${number} could not be loaded`)}>
  {#snippet facts()}
    {#if pages > 1}
      <select aria-label="Page" bind:value={number}>
        {#each { length: pages }, index (index)}
          <option value={index + 1}>Page {index + 1} of {pages}</option>
        {/each}
      </select>
    {/if}
  {/snippet}
</Picture>
