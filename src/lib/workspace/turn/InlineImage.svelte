<!-- @component A picture as a turn left it. While the file still holds that, it shows offline too. -->
<script lang="ts">
  import type { FileChange } from '#protocol/history';
  import { ancestorsOf } from '#protocol/paths';
  import { useWorkspace } from '../context.svelte';
  import { turnUrl } from '../history/server';
  import type { Files } from '../model/files.svelte';
  import Thumbnail from './Thumbnail.svelte';

  let { runId, change, onopen }: { runId: string; change: FileChange; onopen: () => void } =
    $props();

  const workspace = useWorkspace();
  const { path, version } = $derived(change);
  let isLost = $state(false);

  /** Until then, the file may yet turn out to be this version. */
  function isListed(files: Files): boolean {
    const folders = ancestorsOf(path).filter((folder) => files.has(folder));
    return ['', ...folders].every((folder) => files.folders.has(folder));
  }
</script>

{#await workspace.load() then files}
  {const item = $derived(files.has(path) && files.find(path))}
  {#if item && item.version === version}
    <Thumbnail {files} {item} {onopen} />
  {:else if files.session.isOnline && isListed(files) && !isLost}
    <button class="framed-picture" type="button" onclick={onopen}>
      <img src={turnUrl(runId, 'file', path)} alt={path} onerror={() => (isLost = true)} />
    </button>
  {/if}
{/await}
