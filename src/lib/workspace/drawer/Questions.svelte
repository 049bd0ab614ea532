<!-- @component The dialog for the open question. -->
<script lang="ts">
  import { assertValidName } from '#protocol/names';
  import { joinPath, nameOf, parentOf } from '#protocol/paths';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import Lazy from '$lib/ui/Lazy.svelte';
  import TrackedDialog from '../history/TrackedDialog.svelte';
  import VersionsDialog from '../history/VersionsDialog.svelte';
  import { typedPath } from '../model/checks';
  import type { Item } from '../model/item';
  import TempDialog from '../trash/TempDialog.svelte';
  import TrashDialog from '../trash/TrashDialog.svelte';
  import { useActions } from './actions.svelte';
  import FolderChoices from './FolderChoices.svelte';
  import PathDialog from './PathDialog.svelte';
  import TakenName from './TakenName.svelte';

  const actions = useActions();

  function create(kind: 'file' | 'folder', folder: string, typed: string): Promise<void> {
    const path = typedPath(typed, folder);
    if (path === folder) assertValidName('');
    return actions.create(kind, path);
  }

  function rename(item: Item, typed: string): Promise<void> {
    const name = typed === item.name ? typed : typed.trim().normalize('NFC');
    if (name !== item.name) assertValidName(name);
    return actions.move(item, joinPath(parentOf(item.path), name));
  }
</script>

<!-- Keyed, so that a dialog keeps its own question to the end, even once another is open. -->
{#each actions.question ? [actions.question] : [] as question (question)}
  {const onclose = $derived(() => actions.dismiss(question))}
  {#if question.about === 'create'}
    {const { kind, folder } = $derived(question)}
    <PathDialog
      title="New {kind}{folder && ` in ${nameOf(folder)}`}"
      label="Name"
      hint="A path such as {kind === 'file' ? 'src/main.py' : 'notes/2026'} makes its folders too."
      verb="Create"
      submit={(typed) => create(kind, folder, typed)}
      {onclose}
    />
  {:else if question.about === 'rename'}
    <PathDialog
      title="Rename {question.item.name}"
      label="Name"
      value={question.item.name}
      verb="Rename"
      submit={(typed) => rename(question.item, typed)}
      {onclose}
    />
  {:else if question.about === 'move'}
    {const { item } = $derived(question)}
    <PathDialog
      title="Move {item.name}"
      label="To folder"
      placeholder="The top of the workspace"
      value={parentOf(item.path)}
      verb="Move"
      submit={(typed) => actions.move(item, joinPath(typedPath(typed), item.name))}
      {onclose}
    >
      {#snippet children(typed, choose)}
        <FolderChoices files={actions.files} {typed} except={item.path} {choose} />
      {/snippet}
    </PathDialog>
  {:else if question.about === 'replace'}
    <TakenName item={question.item} to={question.to} {onclose} />
  {:else if question.about === 'make-way'}
    <ConfirmDialog
      title="Create a folder?"
      description="There is no folder {parentOf(question.to)} to move {question.item.name} to."
      confirm="Create and move"
      variant="primary"
      onconfirm={() => actions.submitMove(question.item, question.to)}
      {onclose}
    />
  {:else if question.about === 'delete'}
    {const what = $derived(
      question.item.kind === 'folder' ? 'The folder and all that is in it' : 'The file',
    )}
    <ConfirmDialog
      title="Delete {question.item.name}?"
      description="{what} will go to the trash, where you can restore it."
      confirm="Delete"
      onconfirm={() => actions.files.delete(question.item)}
      {onclose}
    />
  {:else if question.about === 'history'}
    <VersionsDialog path={actions.files.serverPath(question.item.path)} {onclose} />
  {:else if question.about === 'tracked'}
    <TrackedDialog path={actions.files.serverPath(question.item.path)} {onclose} />
  {:else if question.about === 'trash'}
    <TrashDialog {onclose} />
  {:else if question.about === 'turns'}
    <Lazy load={() => import('../history/HistoryDialog.svelte')} {onclose} />
  {:else}
    <TempDialog {onclose} />
  {/if}
{/each}
