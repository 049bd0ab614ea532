<!-- @component A table of any size. Only the cells in sight exist, and a tap shows one in full. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { formatCount } from '#protocol/format';
  import type { Place } from '#protocol/place';
  import Scroller from '../Scroller.svelte';
  import Strip from '../Strip.svelte';
  import CellBar from './CellBar.svelte';
  import {
    cornersOf,
    indexOfRow,
    measureColumns,
    MOST_ROWS,
    pixelsFor,
    placeOfCells,
    ROW_PIXELS,
    type Cell,
    type GridData,
  } from './grid';

  /** Each new `wanted` scrolls to that row or those cells, and marks them. */
  let { data, wanted }: { data: GridData; wanted?: Place } = $props();

  const SPARE_ROWS = 12;
  const SPARE_PIXELS = 400;
  const MOVES: Record<string, [number, number]> = {
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    ArrowLeft: [0, -1],
    ArrowRight: [0, 1],
  };

  let box: HTMLElement;
  let view = $state.raw({ top: 0, left: 0, width: 0, height: 0 });
  let picked = $state.raw<Cell>();
  /** The other corner, where several cells are picked. */
  let anchor = $state.raw<Cell>();
  let isExtending = $state(false);

  const length = $derived(Math.min(data.length, MOST_ROWS));
  const columns = $derived(measureColumns(data));
  const gutter = $derived(pixelsFor(String(length && data.rowAt(length - 1).number)) - 8);
  const width = $derived(columns.reduce((sum, column) => sum + column.width, 0));
  const first = $derived(clamp(Math.floor(view.top / ROW_PIXELS) - SPARE_ROWS, length));
  const end = $derived(clamp(first + Math.ceil(view.height / ROW_PIXELS) + 2 * SPARE_ROWS, length));
  const rows = $derived(range(first, end));
  const from = $derived(columns.findLastIndex(({ left }) => left <= view.left - SPARE_PIXELS));
  const to = $derived(
    columns.findLastIndex(({ left }) => left < view.left + view.width + SPARE_PIXELS),
  );
  const shown = $derived(range(Math.max(from, 0), to + 1));
  const cell = $derived(
    picked && picked.row < length ? data.rowAt(picked.row).cells[picked.column] : undefined,
  );

  const corners = $derived(
    picked && picked.row < length ? cornersOf(anchor ?? picked, picked) : undefined,
  );
  const marked = $derived.by(() => {
    const { row, lastRow = row, column, lastColumn = column } = wanted ?? {};
    if (!row || !lastRow) return undefined;
    const cellAt = (number: number, letters: string | undefined, edge: number): Cell => ({
      row: indexOfRow(data, number),
      column: letters && data.letters.includes(letters) ? data.letters.indexOf(letters) : edge,
    });
    return cornersOf(cellAt(row, column, 0), cellAt(lastRow, lastColumn, data.width - 1));
  });

  $effect(() => {
    const [start] = (wanted && untrack(() => marked)) ?? [];
    if (!start) return;
    const left = untrack(() => columns[start.column]?.left ?? 0) - box.clientWidth / 3;
    box.scrollTo(left, start.row * ROW_PIXELS - box.clientHeight / 3);
  });

  function holds(corners: [Cell, Cell] | undefined, row: number, column: number): boolean {
    const [a, b] = corners ?? [];
    return !!a && !!b && row >= a.row && row <= b.row && column >= a.column && column <= b.column;
  }

  function pick(cell: Cell, extend: boolean): void {
    anchor = extend || isExtending ? (anchor ?? picked) : undefined;
    [picked, isExtending] = [cell, false];
  }

  function range(start: number, stop: number): number[] {
    return Array.from({ length: stop - start }, (_, offset) => start + offset);
  }

  function clamp(value: number, most: number): number {
    return Math.max(0, Math.min(value, most));
  }

  function measure(): void {
    const { scrollTop: top, scrollLeft: left, clientWidth: width, clientHeight: height } = box;
    view = { top, left, width, height };
  }

  function watch(element: HTMLElement): () => void {
    box = element;
    untrack(measure);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }

  /** Enter picks a cell, and the arrows then move from it. */
  function onkeydown(event: KeyboardEvent): void {
    const move = picked && MOVES[event.key];
    if (!move && event.key !== 'Enter') return;
    event.preventDefault();
    const { row, column } = picked ?? { row: Math.ceil(view.top / ROW_PIXELS), column: 0 };
    const [down, right] = move ?? [0, 0];
    pick(
      { row: clamp(row + down, length - 1), column: clamp(column + right, data.width - 1) },
      event.shiftKey,
    );
  }

  function reveal(element: HTMLElement): void {
    if (!isRevealed) element.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    isRevealed = true;
  }
  /** A picked cell that is scrolled away and comes back must not pull the view to itself. */
  let isRevealed = false;
  $effect.pre(() => void (picked && (isRevealed = false)));
</script>

{#if data.length > length}<Strip>Showing the first {formatCount(length, 'row')}.</Strip>{/if}
<Scroller
  style="overflow-anchor: none; scroll-padding: {ROW_PIXELS}px 0 0 {gutter}px"
  onscroll={measure}
  {onkeydown}
  {@attach watch}
>
  <div
    class="extent"
    style:--row="{ROW_PIXELS}px"
    style:width="{gutter + width}px"
    style:height="{(length + (data.header ? 1 : 0)) * ROW_PIXELS}px"
    style:padding-top="{first * ROW_PIXELS}px"
    style:padding-left="{columns[shown[0] ?? 0]?.left ?? 0}px"
  >
    <table aria-rowcount={length + (data.header ? 1 : 0)} aria-colcount={data.width + 1}>
      <colgroup>
        <col style:width="{gutter}px" />
        {#each shown as column (column)}<col style:width="{columns[column]?.width}px" />{/each}
      </colgroup>
      {#if data.header}
        <thead>
          <tr aria-rowindex="1">
            <td class="number"></td>
            {#each shown as column (column)}
              {const name = $derived(data.header[column])}
              <th scope="col" title={name} class={{ numeric: columns[column]?.isNumeric }}>
                {name}
              </th>
            {/each}
          </tr>
        </thead>
      {/if}
      <tbody>
        {#each rows as row (row)}
          {const { number, isHidden, cells } = $derived(data.rowAt(row))}
          <tr
            aria-rowindex={row + (data.header ? 2 : 1)}
            class={{ muted: isHidden }}
            title={isHidden ? 'Hidden in the sheet' : undefined}
          >
            <th scope="row" class="number">{number}</th>
            {#each shown as column (column)}
              {const isPicked = $derived(picked?.row === row && picked.column === column)}
              {const noted = $derived(cells[column]?.remarks?.some((text) => /^Note/.test(text)))}
              <td
                class={{
                  numeric: columns[column]?.isNumeric,
                  picked: isPicked,
                  noted,
                  wanted: holds(marked, row, column),
                  among: anchor && holds(corners, row, column),
                }}
                onmousedown={({ shiftKey }) => pick({ row, column }, shiftKey)}
                onmouseenter={({ buttons }) =>
                  buttons === 1 && picked && pick({ row, column }, true)}
                {@attach isPicked && reveal}
              >
                {cells[column]?.text.slice(0, 200)}
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
</Scroller>
{#if corners}<CellBar
    place={placeOfCells(data, corners)}
    remarks={anchor ? [] : cell?.remarks}
    bind:isExtending
    onclose={() => (picked = anchor = undefined)}
  />{/if}

<style>
  .extent {
    min-width: 100%;
  }

  table {
    width: 0;
    min-width: 100%;
    border-spacing: 0;
    table-layout: fixed;
    font-size: var(--text-sm);
    font-variant-numeric: tabular-nums;
    user-select: none;
  }

  th,
  td {
    height: var(--row);
    padding: 0 var(--space-3);
    overflow: hidden;
    border-bottom: 1px solid var(--border);
    line-height: 1;
    text-align: start;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  thead {
    position: sticky;
    top: 0;
    z-index: 1;
    background: var(--bg-subtle);
  }

  th {
    font-weight: 600;
  }

  .numeric,
  .number {
    text-align: end;
  }

  .number {
    position: sticky;
    left: 0;
    padding: 0 var(--space-2) 0 0;
    background: var(--bg-subtle);
    color: var(--text-muted);
    font-weight: 400;
  }

  tr.muted {
    font-style: italic;
  }

  .wanted {
    background: var(--warning-soft);
  }

  .among {
    background: var(--accent-soft);
  }

  .noted {
    background: linear-gradient(225deg, var(--warning) 5px, transparent 0);
  }

  .picked {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
</style>
