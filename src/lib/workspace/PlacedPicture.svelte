<!-- @component A workspace picture where Markdown places it. Anything else there is a link. -->
<script lang="ts">
  import type { FileVersion } from '#protocol/history';
  import { modifiedAtOf } from '#protocol/paths';
  import Lazy from '$lib/ui/Lazy.svelte';
  import { useWorkspace } from './context.svelte';
  import { imageUrl, versionAt } from './history/server';
  import { isPicture } from './model/media';
  import Thumbnail from './turn/Thumbnail.svelte';

  let { path, alt, asOf }: { path: string; alt: string; asOf?: number } = $props();
  const workspace = useWorkspace();

  const open = (): void => workspace.show(path);
  const isNewer = (version: string | null): boolean =>
    !!asOf && !!version && modifiedAtOf(version) > asOf;
  let wanted = $state.raw<FileVersion>();
  let showsHistory = $state(false);

  $effect(() => {
    if (!asOf || !isPicture(path)) return;
    versionAt(path, asOf).then(
      (version) => (wanted = version),
      // Offline, the file's date has to tell.
      () => (wanted = undefined),
    );
  });
</script>

{#await workspace.load() then files}
  {const item = $derived(isPicture(path) && files.has(path) && files.find(path))}
  {#if item && (wanted ? item.version === wanted.version : !isNewer(item.version))}
    <Thumbnail {files} {item} {alt} onopen={open} />
  {:else if wanted}
    <button class="framed-picture" type="button" onclick={() => (showsHistory = true)}>
      <img src={imageUrl(path, wanted.id)} {alt} onerror={() => (wanted = undefined)} />
    </button>
  {:else}
    <button class="link" type="button" onclick={open}>{alt}</button>
  {/if}
{/await}
{#if showsHistory}
  <Lazy
    load={() => import('./history/VersionsDialog.svelte')}
    {path}
    opened={wanted?.version}
    onclose={() => (showsHistory = false)}
  />
{/if}
