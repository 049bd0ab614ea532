<!-- @component The search field over the tree, or over what the search found. -->
<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import { useProjects } from '$lib/session/projects.svelte';
  import Button from '$lib/ui/Button.svelte';
  import TextField from '$lib/ui/TextField.svelte';
  import Placeholder from '../Placeholder.svelte';
  import DropTarget from '../tree/DropTarget.svelte';
  import { flatRows, treeRows } from '../tree/rows';
  import Tree from '../tree/Tree.svelte';
  import { useActions } from './actions.svelte';
  import { additionsTo } from './menu';
  import { Search } from './search.svelte';

  const SCOPE_NOTES = {
    all: undefined,
    first: 'More names match. Type more to narrow them down.',
    'last-seen': 'Only folders opened on this device were searched.',
  };

  const actions = useActions();
  const { files } = actions;
  const { navigation } = files;
  const projects = useProjects();
  const search = new Search(files);
  let tree = $state<Tree>();

  const rows = $derived(
    search.matches
      ? flatRows(search.matches.items)
      : treeRows(files.folders, navigation.expanded, navigation.top),
  );
  const note = $derived(search.problem ?? (search.matches && SCOPE_NOTES[search.matches.scope]));
  const top = $derived(files.folders.get(navigation.top));
  const problem = $derived(files.listings.problems.get(navigation.top));

  $effect(() => files.watch(navigation.top));

  export async function focus(): Promise<void> {
    await tree?.focus();
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== 'ArrowDown') return;
    event.preventDefault();
    void focus();
  }
</script>

{#if projects.current}
  <div class="scope flex-row small">
    <span class="truncate muted">{navigation.top || 'All files'}</span>
    <Button size="sm" variant="ghost" onclick={() => navigation.showWhole(!!navigation.top)}>
      {navigation.top ? 'Show all files' : 'Show the project'}
    </Button>
  </div>
{/if}
{#if top?.length}
  <div class="search stack">
    <TextField
      type="search"
      label="Search files"
      hideLabel
      placeholder="Search files"
      bind:value={navigation.query}
      {onkeydown}
    />
    <p class="muted tiny" role="status" hidden={!note}>{note}</p>
  </div>
{/if}
<DropTarget>
  {#if rows.length > 0}
    {#key !search.matches}<Tree bind:this={tree} {rows} isFlat={!!search.matches} />{/key}
  {:else if search.matches}
    <Placeholder title="No name matches" />
  {:else if top}
    <Placeholder
      icon={FolderOpen}
      title="{navigation.top || 'Workspace'} is empty"
      detail="What you upload and what the agent makes shows up here."
    >
      {#each additionsTo(navigation.top, actions) as { label, icon, onselect } (label)}
        <Button size="sm" {icon} onclick={onselect}>{label}</Button>
      {/each}
    </Placeholder>
  {:else if problem}
    <Placeholder icon={CloudOff} title="The files cannot be listed" detail={problem.message}>
      <Button size="sm" onclick={() => files.listings.invalidate([navigation.top])}>
        Try again
      </Button>
    </Placeholder>
  {:else}
    <Placeholder />
  {/if}
</DropTarget>

<style>
  .scope {
    justify-content: space-between;
    padding: 0 var(--space-2) var(--space-1) var(--space-4);
  }

  .search {
    padding: 0 var(--space-3) var(--space-2);
  }
</style>
