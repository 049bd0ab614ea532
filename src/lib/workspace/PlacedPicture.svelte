<!-- @component A workspace picture where Markdown places it. Anything else there is a link. -->
<script lang="ts">
  import { useWorkspace } from './context.svelte';
  import { mediaOf } from './model/media';
  import Thumbnail from './turn/Thumbnail.svelte';
  import { renderingOf } from './viewer/rendering';

  let { path, alt }: { path: string; alt: string } = $props();
  const workspace = useWorkspace();

  const isPicture = $derived(mediaOf(path)?.kind === 'image' || renderingOf(path) === 'drawing');
  const open = (): void => workspace.show(path);
</script>

{#await workspace.load() then files}
  {const item = $derived(isPicture && files.has(path) && files.find(path))}
  {#if item}
    <Thumbnail {files} {item} {alt} onopen={open} />
  {:else}
    <button type="button" onclick={open}>{alt}</button>
  {/if}
{/await}

<style>
  button {
    color: var(--accent);
    text-decoration: underline;
    text-underline-offset: 0.2em;
  }
</style>
