<!-- @component A HEIC or a TIFF as the server converted it. Pages after the first need the server. -->
<script lang="ts">
  import { toast } from '$lib/ui/toasts.svelte';
  import { pictureUrl } from '#protocol/pictures';
  import type { Place } from '#protocol/place';
  import { CONVERTED_PIXELS } from '../model/previews';
  import Picture from './Picture.svelte';

  interface Props {
    name: string;
    path: string;
    version: string | null;
    firstPage: string;
    pages: number;
    place?: Place;
  }

  let { name, path, version, firstPage, pages, place }: Props = $props();

  let number = $derived(Math.min(place?.page ?? 1, pages));
  const src = $derived(
    number === 1 ? firstPage : pictureUrl(path, { number, version, side: CONVERTED_PIXELS }),
  );
</script>

<Picture
  {src}
  {name}
  {place}
  page={pages > 1 ? number : undefined}
  onerror={() => toast.error(`Page ${number} could not be loaded`)}
>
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
