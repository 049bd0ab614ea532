<!-- @component An image as it is in the workspace now. Once seen, it shows offline too. -->
<script lang="ts">
  import { useWorkspace } from '../context.svelte';
  import Thumbnail from './Thumbnail.svelte';

  let { path }: { path: string } = $props();
  const workspace = useWorkspace();
</script>

{#await workspace.load() then files}
  {const item = $derived(files.has(path) && files.find(path))}
  {#if item}<Thumbnail {files} {item} onopen={() => workspace.show(path)} />{/if}
{/await}
