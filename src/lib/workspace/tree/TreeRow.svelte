<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import CircleArrowDown from '@lucide/svelte/icons/circle-arrow-down';
  import { formatBytes } from '#protocol/format';
  import { parentOf } from '#protocol/paths';
  import { fileIcon } from '$lib/ui/file-icon';
  import FileName from '$lib/ui/FileName.svelte';
  import { useActions } from '../drawer/actions.svelte';
  import { useDrag } from './drag.svelte';
  import type { Row } from './rows';

  interface Props {
    row: Row;
    isFlat: boolean;
    /** The one row that Tab stops on. */
    isCurrent: boolean;
    hasMenu: boolean;
    onactivate: () => void;
    onmenu: (anchor: { getBoundingClientRect(): DOMRect }) => void;
  }

  let { row, isFlat, isCurrent, hasMenu, onactivate, onmenu }: Props = $props();

  const { files } = useActions();
  const drag = useDrag();
  const id = $props.id();
  const { item } = $derived(row);
  const Glyph = $derived(fileIcon(item.name, item.kind));
  const isDeleted = $derived(item.pending?.type === 'delete');
  const serverPath = $derived(files.serverPath(item.path));

  const note = $derived.by(() => {
    if (item.pending) return isDeleted ? 'Pending delete' : 'Pending';
    if (isFlat) return parentOf(item.path);
    if (item.kind === 'file') return formatBytes(item.size);
    if (!row.isExpanded) return '';
    const content = files.folders.get(item.path);
    if (content) return content.length === 0 ? 'Empty' : '';
    const problem = files.listings.problems.get(serverPath);
    return problem?.code === 'unreachable'
      ? 'Not on this device'
      : (problem?.message ?? 'Loading…');
  });

  function oncontextmenu(event: MouseEvent): void {
    event.preventDefault();
    onmenu({ getBoundingClientRect: () => new DOMRect(event.clientX, event.clientY) });
  }

  function openMenu(event: MouseEvent & { currentTarget: HTMLElement }): void {
    event.stopPropagation();
    onmenu(event.currentTarget);
  }
</script>

<!-- svelte-ignore a11y_click_events_have_key_events (the tree handles keys) -->
<div
  role="treeitem"
  tabindex={isCurrent ? 0 : -1}
  aria-label={item.name}
  aria-describedby={id}
  aria-level={row.level}
  aria-posinset={row.position}
  aria-setsize={row.siblings}
  aria-expanded={row.isExpanded}
  aria-selected={files.navigation.viewed === item.path && !isDeleted}
  data-testid="tree-item"
  data-path={item.path}
  data-pending={item.pending?.type}
  data-drop-folder={row.isExpanded === undefined ? parentOf(item.path) : item.path}
  class={{ deleted: isDeleted, target: drag.folder === item.path, held: hasMenu }}
  style:--level={row.level}
  draggable={!isDeleted}
  onclick={onactivate}
  onfocusin={() => (files.navigation.cursor = item.path)}
  ondragstart={(event) => drag.start(event, item)}
  ondragend={() => drag.end()}
  {oncontextmenu}
>
  {#if !isFlat}
    <span class="twisty">
      {#if row.isExpanded !== undefined}<ChevronRight size={14} />{/if}
    </span>
  {/if}
  <Glyph size={16} strokeWidth={1.75} />
  <span class="name truncate" title={item.name}><FileName name={item.name} /></span>
  {#if files.copies.isKept(serverPath)}
    <span class="kept" role="img" title="Kept offline"><CircleArrowDown size={13} /></span>
  {/if}
  <span {id} class={['note truncate', item.pending && 'pending']} title={note}>{note}</span>
  <!-- Plain markup: a fast scroll mounts a screenful of rows in every frame. -->
  <button
    type="button"
    class="more"
    aria-label="Actions for {item.name}"
    aria-haspopup="menu"
    tabindex={isCurrent ? 0 : -1}
    onclick={openMenu}
  >
    <svg width="16" height="16" viewBox="0 0 24 24" aria-hidden="true">
      <path
        d="M5 12h0m7 0h0m7 0h0"
        stroke="currentColor"
        stroke-width="3.5"
        stroke-linecap="round"
      />
    </svg>
  </button>
</div>

<style>
  div {
    display: flex;
    align-items: center;
    gap: 6px;
    height: var(--control);
    padding: 0 2px 0 min(50%, calc(var(--level) * 16px - 10px));
    border-radius: var(--radius-md);
    outline-offset: -2px;
    color: var(--text-muted);
    cursor: pointer;
    user-select: none;
  }

  @media (hover: hover) {
    div:hover,
    .held {
      background: var(--bg-hover);
    }

    .more:hover {
      background: var(--bg-active);
      color: var(--text);
    }

    div:not(:hover, :focus-within, .held) .more {
      opacity: 0;
    }
  }

  div[aria-selected='true'] {
    background: var(--bg-active);
  }

  div.target {
    outline: 1px solid var(--accent);
    background: var(--accent-soft);
  }

  .twisty {
    display: flex;
    flex: none;
    width: 14px;
    margin-right: -2px;
    transition: rotate var(--ease);
  }

  [aria-expanded='true'] > .twisty {
    rotate: 90deg;
  }

  .name {
    color: var(--text);
  }

  .deleted .name {
    color: var(--text-muted);
    text-decoration: line-through;
  }

  .more {
    display: grid;
    flex: none;
    place-items: center;
    width: var(--control-sm);
    height: var(--control-sm);
    border-radius: var(--radius-md);
    outline-offset: -2px;
  }

  .kept {
    display: flex;
    color: var(--accent);
  }

  .note {
    flex: none;
    max-width: 45%;
    margin-left: auto;
    font-size: var(--text-xs);
    font-variant-numeric: tabular-nums;
  }

  .pending {
    padding: 1px var(--space-2);
    border-radius: var(--radius-lg);
    background: var(--warning-soft);
    color: var(--warning);
  }
</style>
