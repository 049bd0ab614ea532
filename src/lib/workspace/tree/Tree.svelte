<script lang="ts">
  import { tick, untrack } from 'svelte';
  import { Virtualizer, type VirtualizerHandle } from 'virtua/svelte';
  import MenuPopup from '$lib/ui/MenuPopup.svelte';
  import { useActions } from '../drawer/actions.svelte';
  import { menuFor } from '../drawer/menu';
  import type { Item } from '../model/item';
  import { commandFor, Typeahead } from './keys';
  import type { Row } from './rows';
  import TreeRow from './TreeRow.svelte';

  let { rows, isFlat }: { rows: Row[]; isFlat: boolean } = $props();

  const actions = useActions();
  const { files } = actions;
  const { navigation } = files;
  const typeahead = new Typeahead();
  let element: HTMLElement | null;
  let list: VirtualizerHandle | null;
  let menu = $state.raw<{ item: Item; anchor: { getBoundingClientRect(): DOMRect } }>();
  /** Whether the focus was last here, so that a row which goes can hand it on. */
  let ownsFocus = false;

  const cursorIndex = $derived(rows.findIndex(({ item }) => item.path === navigation.cursor));
  let lastIndex = 0;
  const index = $derived.by(() => {
    lastIndex = cursorIndex < 0 ? Math.min(lastIndex, rows.length - 1) : cursorIndex;
    return lastIndex;
  });
  const listedCursor = $derived(cursorIndex < 0 ? undefined : navigation.cursor);
  const currentPath = $derived(rows[index]?.item.path);

  $effect(() => {
    for (const { item, isExpanded } of rows) if (isExpanded) $effect(() => files.watch(item.path));
  });

  $effect(() => {
    // Opening a file takes room from the tree.
    void navigation.openings;
    if (listedCursor !== undefined) void untrack(scrollToCursor);
  });

  $effect(() => {
    void currentPath;
    if (!actions.question && ownsFocus) void recoverFocus();
  });

  export async function focus(): Promise<void> {
    await tick();
    const row = element?.querySelector<HTMLElement>('[role=treeitem][tabindex="0"]');
    // A row that has just been mounted is hidden until it has been measured.
    while (row?.isConnected && row.parentElement?.style.visibility === 'hidden') await nextFrame();
    if (row?.tabIndex === 0) row.focus();
  }

  function nextFrame(): Promise<number> {
    return new Promise(requestAnimationFrame);
  }

  async function scrollToCursor(): Promise<void> {
    await nextFrame();
    await nextFrame();
    list?.scrollToIndex(index, { align: 'nearest' });
  }

  async function recoverFocus(): Promise<void> {
    await nextFrame();
    if (ownsFocus && document.activeElement === document.body) await focus();
  }

  function activate({ item }: Row): void {
    navigation.cursor = item.path;
    if (item.pending?.type === 'delete') return;
    if (item.kind !== 'folder') navigation.view(item.path);
    else if (isFlat) void files.show(item.path);
    else if (!navigation.expanded.delete(item.path)) navigation.expanded.add(item.path);
  }

  function onkeydown(event: KeyboardEvent): void {
    const row = rows[index];
    const isOnButton = event.target instanceof HTMLButtonElement;
    if (!row || isOnButton || event.ctrlKey || event.metaKey || event.altKey) return;
    const command = commandFor(event.key, rows, index) ?? typeahead.commandFor(event, rows, index);
    if (!command) return;
    event.preventDefault();
    if (command === 'activate') activate(row);
    else if (typeof command === 'object') {
      // The row that is left may be unmounted before the next one can take the focus.
      element?.focus();
      navigation.cursor = rows[command.goTo]?.item.path;
      void focus();
    } else if (row.item.pending?.type !== 'delete') {
      actions.question = { about: command, item: row.item };
    }
  }

  function noteFocus({ target }: Event): void {
    if (actions.question || menu) return;
    ownsFocus = target instanceof Node && !!element?.contains(target);
  }
</script>

<svelte:document onfocusin={noteFocus} onpointerdown={noteFocus} />

<div
  bind:this={element}
  role="tree"
  tabindex="-1"
  aria-label={isFlat ? 'Matches' : 'Files'}
  {onkeydown}
>
  <Virtualizer bind:this={list} data={rows} getKey={(row) => row.item.path} keepMounted={[index]}>
    {#snippet children(row, nth)}
      <TreeRow
        {row}
        {isFlat}
        isCurrent={nth === index}
        hasMenu={menu?.item.path === row.item.path}
        onactivate={() => activate(row)}
        onmenu={(anchor) => (menu = { item: row.item, anchor })}
      />
    {/snippet}
  </Virtualizer>
</div>
{#each menu ? [menu] : [] as open (open)}
  <MenuPopup
    label="Actions for {open.item.name}"
    items={menuFor(open.item, actions)}
    anchor={open.anchor}
    onclose={() => menu === open && (menu = undefined)}
  />
{/each}

<style>
  div {
    flex: 1;
    min-height: 0;
    padding: 0 var(--space-2) var(--space-2);
    overflow-y: auto;
    outline: none;
    overscroll-behavior: contain;
  }
</style>
