<script lang="ts">
  import FolderUp from '@lucide/svelte/icons/folder-up';
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import { foundInInput, type Found } from '$lib/attachments/picking';
  import IconButton from '$lib/ui/IconButton.svelte';

  let { onpick }: { onpick: (found: Found[]) => void } = $props();

  let fileInput: HTMLInputElement;
  let folderInput: HTMLInputElement;

  export function pickFiles(): void {
    fileInput.click();
  }

  function onchange(event: Event & { currentTarget: HTMLInputElement }): void {
    onpick(foundInInput(event.currentTarget));
  }
</script>

<IconButton icon={Paperclip} label="Attach files" onclick={pickFiles} />
<IconButton icon={FolderUp} label="Attach a folder" onclick={() => folderInput.click()} />
<input bind:this={fileInput} type="file" multiple hidden data-testid="attach-input" {onchange} />
<input
  bind:this={folderInput}
  type="file"
  webkitdirectory
  hidden
  data-testid="folder-input"
  {onchange}
/>
