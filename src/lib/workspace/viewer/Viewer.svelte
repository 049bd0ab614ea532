<script lang="ts">
  import ArrowLeft from '@lucide/svelte/icons/arrow-left';
  import Code from '@lucide/svelte/icons/code';
  import History from '@lucide/svelte/icons/history';
  import MessageSquareQuote from '@lucide/svelte/icons/message-square-quote';
  import FolderTree from '@lucide/svelte/icons/folder-tree';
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
  import { useWorkspace } from '../context.svelte';
  import { useActions } from '../drawer/actions.svelte';
  import { menuFor } from '../drawer/menu';
  import type { Item } from '../model/item';
  import { LoadedFile } from './content.svelte';
  import { Editing } from './editing.svelte';
  import FileView from './FileView.svelte';
  import { Pointing, providePointing, type Pointed } from './pointing.svelte';
  import { renderingOf } from './rendering';
  import Strip from './Strip.svelte';
  import type { Viewed } from './viewed.svelte';

  interface Props {
    viewed: Viewed;
    item: Item;
    /** There is no room for the tree beside it. */
    isNarrow: boolean;
    onclose: () => void;
  }

  let { viewed, item, isNarrow, onclose }: Props = $props();

  const LONGEST_QUOTE = 2000;

  const workspace = useWorkspace();
  const actions = useActions();
  const content = new LoadedFile(actions.files, () => item);
  const editing = new Editing(actions.files, () => item.path);
  const pointing = providePointing(new Pointing((pointed) => void ask(pointed)));
  const { shown } = $derived(content);
  let element: HTMLElement;
  /** A web page and a drawing have words to highlight only in their source. */
  let asSource = $derived.by(() => {
    const { line, text } = actions.files.navigation.place ?? {};
    return !!(line ?? text) && ['page', 'drawing'].includes(renderingOf(item.name) ?? '');
  });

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

  async function ask({ place, picture }: Pointed): Promise<void> {
    const whole = place.text?.replace(/\r\n?/g, '\n') ?? '';
    const half = LONGEST_QUOTE / 2;
    const text =
      whole.length > LONGEST_QUOTE ? `${whole.slice(0, half)} … ${whole.slice(-half)}` : whole;
    // Without its picture, the place still says what is meant.
    const blob = await picture?.().catch(() => null);
    pointing.pointed = undefined;
    getSelection()?.removeAllRanges();
    workspace.asked.emit({
      quote: { path: item.path, place: { ...place, text: text.toWellFormed() } },
      picture: blob ? new File([blob], 'Marked area.png', { type: blob.type }) : undefined,
    });
    if (phone.current) workspace.close();
  }

  function stop(): void {
    editing.stop();
    element.focus();
  }
</script>

<section
  class="pane"
  bind:this={element}
  tabindex="-1"
  aria-label="Viewer"
  data-testid="viewer"
  data-path={item.path}
>
  <header class="top-bar">
    {#if phone.current}<IconButton
        icon={ArrowLeft}
        label={workspace.showsTree ? 'Back to files' : 'Back to chat'}
        onclick={onclose}
      />{/if}
    <h3 class="fill truncate semibold" title={item.path}><FileName name={item.name} /></h3>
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
    {#if !phone.current}
      {#if !isNarrow}
        <IconButton
          size="sm"
          icon={FolderTree}
          label="Show files"
          aria-pressed={workspace.showsTree}
          onclick={() => (workspace.showsTree = !workspace.showsTree)}
        />
      {/if}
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
    <Lazy
      load={() => import('./Editor.svelte')}
      name={item.name}
      text={editing.edit?.text ?? ''}
      onchange={(text) => editing.change(text)}
      onsave={() => editing.save(content).catch(toast.error)}
    />
  {:else}
    <FileView {item} {content} {asSource} />
    {#if pointing.pointed}
      {const { pointed } = $derived(pointing)}
      <div class="ask">
        <Button variant="primary" icon={MessageSquareQuote} onclick={() => ask(pointed!)}>
          Ask about this
        </Button>
        {#if pointed?.picture}
          <IconButton
            variant="secondary"
            icon={X}
            label="Clear"
            onclick={() => (pointing.pointed = undefined)}
          />
        {/if}
      </div>
    {/if}
  {/if}
</section>

<style>
  section {
    position: relative;
    outline: none;
  }

  header {
    gap: 2px;
    padding: 0 10px 0 var(--space-4);
    border-bottom: 1px solid var(--border);
  }

  .ask {
    position: absolute;
    bottom: calc(var(--control-sm) + var(--space-4));
    z-index: 2;
    display: flex;
    align-self: center;
    gap: var(--space-1);
    border-radius: var(--radius-md);
    box-shadow: var(--shadow-lg);
    user-select: none;
  }

  @media (max-width: 767px) {
    header {
      padding-inline: var(--space-1) var(--space-2);
    }
  }
</style>
