<!-- @component Moves a dragged row, or uploads dropped files, into the folder under the pointer. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { joinPath } from '#protocol/paths';
  import { carriesFiles, foundInTransfer } from '$lib/attachments/picking';
  import { toast } from '$lib/ui/toasts.svelte';
  import { useActions } from '../drawer/actions.svelte';
  import { Drag, provideDrag } from './drag.svelte';

  let { children }: { children: Snippet } = $props();

  const actions = useActions();
  const { navigation } = actions.files;
  const drag = provideDrag(new Drag());

  function folderAt({ target }: DragEvent): string {
    const row = target instanceof Element && target.closest<HTMLElement>('[data-drop-folder]');
    return (row && row.dataset.dropFolder) || navigation.top;
  }

  function ondragover(event: DragEvent): void {
    if (!drag.item && !carriesFiles(event.dataTransfer)) return;
    event.preventDefault();
    drag.folder = folderAt(event);
  }

  function ondrop(event: DragEvent): void {
    const { item } = drag;
    drag.end();
    event.preventDefault();
    if (carriesFiles(event.dataTransfer)) {
      actions.upload(foundInTransfer(event.dataTransfer), folderAt(event));
    } else if (item && item.path !== folderAt(event)) {
      actions.move(item, joinPath(folderAt(event), item.name)).catch(toast.error);
    }
  }
</script>

<div
  role="presentation"
  class={['pane', { target: drag.folder === navigation.top }]}
  ondragenter={ondragover}
  {ondragover}
  ondragleave={() => (drag.folder = undefined)}
  {ondrop}
>
  {@render children()}
</div>

<style>
  div {
    border-radius: var(--radius-lg);
  }

  .target {
    outline: 1px dashed var(--accent);
    outline-offset: -4px;
  }
</style>
