<!-- @component The frame: a resizable column beside the chat, or a sheet on a phone. -->
<script lang="ts">
  import { useIntake } from '$lib/attachments/intake.svelte';
  import { foundInInput } from '$lib/attachments/picking';
  import Sheet from '$lib/ui/Sheet.svelte';
  import { phone } from '$lib/ui/viewport';
  import { useWorkspace, type Attachable } from '../context.svelte';
  import type { Files } from '../model/files.svelte';
  import { Actions, provideActions } from './actions.svelte';
  import Panel from './Panel.svelte';
  import Questions from './Questions.svelte';
  import Resizer from './Resizer.svelte';
  import { DrawerWidth } from './width.svelte';

  let { files, onattach }: { files: Files; onattach: (item: Attachable) => void } = $props();

  const workspace = useWorkspace();
  const opener = document.activeElement;
  let picker: HTMLInputElement;
  let pickingFor = '';

  // svelte-ignore state_referenced_locally (there is one for the life of the page)
  const actions = provideActions(new Actions(files, useIntake(), attach, pickUploads));
  const width = new DrawerWidth(
    actions.files.session.store,
    () => !!workspace.viewed || !workspace.showsTree,
  );
  void actions.files.copies.readIndex();

  function attach(item: Attachable): void {
    onattach(item);
    if (phone.current) workspace.close();
  }

  function pickUploads(folder: string): void {
    pickingFor = folder;
    picker.click();
  }

  function close(): void {
    workspace.close();
    if (opener instanceof HTMLElement) opener.focus();
  }

  /** Toasts stay over the chat, so that they hide neither the tree nor the file. */
  function publishWidth(): () => void {
    const { style } = document.documentElement;
    style.setProperty('--drawer-width', `${width.current}px`);
    return () => style.removeProperty('--drawer-width');
  }
</script>

{#if phone.current}
  <Sheet label="Workspace" onclose={close}><Panel onclose={close} /></Sheet>
{:else}
  <aside aria-label="Workspace" style:width="{width.current}px" {@attach publishWidth}>
    <Panel width={width.current} onclose={close} />
    <Resizer {width} />
  </aside>
{/if}
<Questions />
<input
  bind:this={picker}
  type="file"
  multiple
  hidden
  data-testid="upload-input"
  onchange={() => actions.upload(foundInInput(picker), pickingFor)}
/>

<style>
  aside {
    position: relative;
    display: flex;
    flex: none;
    flex-direction: column;
    border-left: 1px solid var(--border);
    background: var(--bg);
    transition:
      translate var(--ease),
      opacity var(--ease);

    @starting-style {
      translate: 48px;
      opacity: 0;
    }
  }
</style>
