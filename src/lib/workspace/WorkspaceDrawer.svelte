<!-- @component Always mounted, as the last child of a flex row. The drawer loads when first opened. -->
<script lang="ts">
  import Lazy from '$lib/ui/Lazy.svelte';
  import { useWorkspace, type Attachable } from './context.svelte';

  let { onattach }: { onattach: (item: Attachable) => void } = $props();
  const workspace = useWorkspace();

  async function load() {
    const [drawer, files] = await Promise.all([import('./drawer/Drawer.svelte'), workspace.load()]);
    return { default: { Drawer: drawer.default, files } };
  }
</script>

{#if workspace.isOpen}
  <Lazy {load}>
    {#snippet children({ Drawer, files })}<Drawer {files} {onattach} />{/snippet}
  </Lazy>
{/if}
