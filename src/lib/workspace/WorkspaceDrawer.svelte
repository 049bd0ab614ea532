<!-- @component Always mounted, as the last child of a flex row. The drawer loads when first opened. -->
<script lang="ts">
  import Lazy from '$lib/ui/Lazy.svelte';
  import { useWorkspace, type Attachable } from './context.svelte';

  let { onattach }: { onattach: (item: Attachable) => void } = $props();
  const workspace = useWorkspace();

  async function load(): Promise<typeof import('./drawer/Drawer.svelte')> {
    const [drawer] = await Promise.all([import('./drawer/Drawer.svelte'), workspace.load()]);
    return drawer;
  }
</script>

{#if workspace.isOpen}<Lazy {load} files={workspace.files!} {onattach} />{/if}
