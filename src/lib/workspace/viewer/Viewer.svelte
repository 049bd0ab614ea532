<script lang="ts">
  import ArrowLeft from '@lucide/svelte/icons/arrow-left';
  import Code from '@lucide/svelte/icons/code';
  import History from '@lucide/svelte/icons/history';
  import Maximize from '@lucide/svelte/icons/maximize-2';
  import Minimize from '@lucide/svelte/icons/minimize-2';
  import Pencil from '@lucide/svelte/icons/pencil';
  import X from '@lucide/svelte/icons/x';
  import { onMount } from 'svelte';
  import Button from '$lib/ui/Button.svelte';
  import FileName from '$lib/ui/FileName.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import Menu from '$lib/ui/Menu.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { phone } from '$lib/ui/viewport';
  import { useActions } from '../drawer/actions.svelte';
  import { menuFor } from '../drawer/menu';
  import type { DrawerWidth } from '../drawer/width.svelte';
  import type { Item } from '../model/item';
  import { LoadedFile } from './content.svelte';
  import { Editing } from './editing.svelte';
  import FileView from './FileView.svelte';
  import { renderingOf } from './rendering';
  import Strip from './Strip.svelte';
  import type { Viewed } from './viewed.svelte';

  interface Props {
    viewed: Viewed;
    item: Item;
    width?: DrawerWidth;
    onclose: () => void;
  }

  let { viewed, item, width, onclose }: Props = $props();

  const actions = useActions();
  const content = new LoadedFile(actions.files, () => item);
  const editing = new Editing(actions.files, () => item.path);
  const { shown } = $derived(content);
  let element: HTMLElement;
  /** Only the source has lines to go to. */
  let asSource = $derived(actions.files.navigation.place?.line !== undefined);

  $effect(() => {
    viewed.holdsEdit = editing.isDirty;
    return () => (viewed.holdsEdit = false);
  });

  $effect(() => {
    if (!shown || actions.question || actions.justCreated !== item.path) return;
    actions.justCreated = undefined;
    editing.start(shown);
  });

  onMount(() => {
    if (phone.current) element.focus();
  });

  function stop(): void {
    editing.stop();
    element.focus();
  }
</script>

<section
  bind:this={element}
  tabindex="-1"
  aria-label="Viewer"
  data-testid="viewer"
  data-path={item.path}
>
  <header>
    {#if phone.current}<IconButton icon={ArrowLeft} label="Back to files" onclick={onclose} />{/if}
    <h3 class="truncate" title={item.path}><FileName name={item.name} /></h3>
    {#if editing.edit}
      <Button size="sm" variant="ghost" onclick={stop}>
        {editing.isDirty ? 'Discard' : 'Cancel'}
      </Button>
      <Button
        size="sm"
        variant="primary"
        onclick={() => editing.save(content).then(stop, toast.error)}
      >
        Save
      </Button>
    {:else}
      {#if shown?.text && renderingOf(item.name)}
        <IconButton
          size="sm"
          icon={Code}
          label="Show source"
          aria-pressed={asSource}
          onclick={() => (asSource = !asSource)}
        />
      {/if}
      {#if shown?.text?.truncated === false}
        <IconButton size="sm" icon={Pencil} label="Edit" onclick={() => editing.start(shown)} />
      {/if}
      {#if item.version !== null}
        <IconButton
          size="sm"
          icon={History}
          label="History"
          onclick={() => (actions.question = { about: 'history', item })}
        />
      {/if}
      <Menu size="sm" label="File actions" items={menuFor(item, actions)} />
    {/if}
    {#if width}
      <IconButton
        size="sm"
        icon={width.isWidened ? Minimize : Maximize}
        label={width.isWidened ? 'Narrow' : 'Widen'}
        onclick={() => width.toggle()}
      />
      <IconButton size="sm" icon={X} label="Close file" onclick={onclose} />
    {/if}
  </header>

  {#if editing.edit}
    {#if viewed.isGone}
      <Strip>
        This file was deleted or moved. Saving finds it, or brings it back with your text.
      </Strip>
    {:else if editing.conflictsWith(shown)}
      <Strip>This file changed while you were editing. Saving keeps both versions.</Strip>
    {/if}
    <Lazy load={() => import('./Editor.svelte')}>
      {#snippet children(Editor)}
        <Editor
          name={item.name}
          text={editing.edit?.text ?? ''}
          onchange={(text) => editing.change(text)}
          onsave={() => editing.save(content).catch(toast.error)}
        />
      {/snippet}
    </Lazy>
  {:else}
    <FileView {item} {content} {asSource} />
  {/if}
</section>

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
    outline: none;
  }

  header {
    display: flex;
    flex: none;
    align-items: center;
    gap: 2px;
    height: 44px;
    padding: 0 10px 0 var(--space-4);
    border-bottom: 1px solid var(--border);
  }

  h3 {
    flex: 1;
    font-weight: 500;
  }

  @media (max-width: 767px) {
    header {
      height: var(--bar-height);
      padding-inline: var(--space-1) var(--space-2);
    }
  }
</style>
