<script lang="ts">
  import Camera from '@lucide/svelte/icons/camera';
  import FolderUp from '@lucide/svelte/icons/folder-up';
  import Mic from '@lucide/svelte/icons/mic';
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import Plus from '@lucide/svelte/icons/plus';
  import { foundInInput, type Found } from '$lib/attachments/picking';
  import IconButton from '$lib/ui/IconButton.svelte';
  import Menu from '$lib/ui/Menu.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { touch } from '$lib/ui/viewport';

  let { onpick, onrecord }: { onpick: (found: Found[]) => void; onrecord: () => void } = $props();

  let fileInput: HTMLInputElement;
  let folderInput: HTMLInputElement;
  let photoInput: HTMLInputElement;

  const photo = { label: 'Take a photo', icon: Camera, onselect: () => photoInput.click() };
  const memo = { label: 'Record a voice memo', icon: Mic, onselect: record };
  const folder = { label: 'Attach a folder', icon: FolderUp, onselect: () => folderInput.click() };

  export function pickFiles(): void {
    fileInput.click();
  }

  function record(): void {
    if (isSecureContext) onrecord();
    else toast.error('Browsers allow the microphone only over HTTPS');
  }

  function onchange(event: Event & { currentTarget: HTMLInputElement }): void {
    onpick(foundInInput(event.currentTarget));
  }
</script>

<IconButton icon={Paperclip} label="Attach files" onclick={pickFiles} />
{#if touch.current}
  <Menu icon={Plus} label="More to attach" align="start" items={[photo, memo, folder]} />
{:else}
  {#each [folder, memo] as { label, icon, onselect } (label)}
    <IconButton {icon} {label} onclick={onselect} />
  {/each}
{/if}
<input bind:this={fileInput} type="file" multiple hidden data-testid="attach-input" {onchange} />
<input
  bind:this={photoInput}
  type="file"
  accept="image/*"
  capture="environment"
  hidden
  {onchange}
/>
<input
  bind:this={folderInput}
  type="file"
  webkitdirectory
  hidden
  data-testid="folder-input"
  {onchange}
/>
