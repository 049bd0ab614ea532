<!-- @component A sheet as it looks, with its styles and charts. Links stay inert (S4). -->
<script lang="ts">
  import type {
    XlsxRangeSelectionContext,
    XlsxSheetViewer,
    XlsxWorkbook,
  } from '@silurus/ooxml/xlsx';
  import { getAbortSignal, untrack } from 'svelte';
  import { cellsOf, type Place } from '#protocol/place';
  import { lettersOf } from '#protocol/sheet-rows';
  import Placeholder from '../../Placeholder.svelte';
  import { onPinch } from '../pinch';
  import CellBar from '../table/CellBar.svelte';
  import { cornersOf, placeOfCells, type Cell } from '../table/grid';
  import type { Source } from './renderer';

  interface Props {
    source: Source;
    name: string;
    /** Each new one scrolls to that cell, and selects it. */
    wanted?: Place;
    onfail: () => void;
  }

  let { source, name, wanted, onfail }: Props = $props();

  const NARROW = { pixels: 600, scale: 0.8 };

  interface Opened {
    workbook: XlsxWorkbook;
    viewer: Omit<XlsxSheetViewer, 'load'>;
  }

  let opened = $state.raw<Opened>();
  let picked = $state.raw<{ place: Place; remarks: string[]; corner: Cell }>();
  let isExtending = $state(false);
  let isBusy = $state(true);

  async function open(holder: HTMLElement, from: Source, signal: AbortSignal): Promise<void> {
    const renderer = await import('./workbook');
    const workbook = await renderer.open(from);
    if (signal.aborted) return workbook.destroy();
    const canvas = document.createElement('canvas');
    holder.replaceChildren(canvas);
    const viewer = renderer.XlsxSheetViewer.fromWorkbook(canvas, workbook, {
      cellScale: holder.clientWidth < NARROW.pixels ? NARROW.scale : 1,
      enableHyperlinks: false,
      selectionColor: '#0d6e62',
      onError: onfail,
      onPartFailure: onfail,
      onSelectionContextChange: (context) =>
        context?.kind === 'range' ? pick(context) : (picked = undefined),
    });
    const stop = onPinch(
      holder,
      () => viewer.getScale(),
      (scale) => viewer.setScale(scale),
    );
    opened = { workbook, viewer };
    isBusy = true;
    signal.addEventListener('abort', () => {
      opened = undefined;
      stop();
      viewer.destroy();
      workbook.destroy();
    });
  }

  /** Whole rows and columns count as far as their cells are filled. */
  function pick({ sheetName: sheet, selection, cells }: XlsxRangeSelectionContext): void {
    const area = selection.areas[selection.activeAreaIndex];
    const ends =
      area?.kind === 'cells'
        ? [
            { row: area.top, col: area.left },
            { row: area.bottom, col: area.right },
          ]
        : cells.map(({ address }) => address);
    const [first, ...rest] = ends.map(({ row, col }) => ({ row: row - 1, column: col - 1 }));
    if (!first) return void (picked = undefined);
    if (isExtending && picked) rest.push(picked.corner);
    const corners = rest.reduce(
      ([a, b], cell): [Cell, Cell] => [cornersOf(a, cell)[0], cornersOf(b, cell)[1]],
      cornersOf(first, first),
    );
    const rowAt = (index: number) => {
      const row: { text: string }[] = [];
      for (const { address, displayText: text } of cells)
        if (address.row === index + 1) row[address.col - 1] = { text };
      return { number: index + 1, cells: row };
    };
    const letters = Array.from({ length: corners[1].column + 1 }, (_, at) => lettersOf(at));
    const place = placeOfCells({ sheet, letters, rowAt }, corners);
    const formula = cells.length === 1 && cells[0]?.formula;
    picked = { place, remarks: formula ? [`=${formula}`] : [], corner: corners[0] };
    if (!isExtending) return;
    isExtending = false;
    opened?.viewer.setSelection(cellsOf(place));
  }

  async function show({ workbook, viewer }: Opened, name: string, place?: Place): Promise<void> {
    const { row, column } = place ?? {};
    const index = workbook.sheetNames.indexOf(name);
    if (isBusy || viewer.sheetIndex !== index) {
      await (await import('./workbook')).unfreezeUnderDrawings(workbook, index);
      await viewer.goToSheet(index);
    }
    isBusy = false;
    if (!row) return;
    const cell = `${column ?? 'A'}${row}`;
    viewer.setSelection(cellsOf(place!) || `${row}:${row}`);
    await viewer.scrollToCell(cell, { align: 'center' });
  }

  /** Runs `work` for as long as the calling effect lasts. */
  function attempt(work: (signal: AbortSignal) => Promise<void>): void {
    const signal = getAbortSignal();
    work(signal).catch(() => signal.aborted || onfail());
  }

  $effect(() => {
    const [shown, sheet, place] = [opened, name, wanted];
    if (shown) attempt(() => untrack(() => show(shown, sheet, place)));
  });
</script>

<div class="frame" aria-busy={isBusy}>
  <div class="sheet" {@attach (holder) => attempt((signal) => open(holder, source, signal))}></div>
  {#if isBusy}<Placeholder />{/if}
</div>
{#if picked}
  <CellBar
    place={picked.place}
    remarks={picked.remarks}
    bind:isExtending
    onclose={() => opened?.viewer.setSelection(null)}
  />
{/if}

<style>
  .frame {
    position: relative;
    display: flex;
    flex: 1;
    min-height: 0;
    isolation: isolate;
  }

  .sheet,
  .sheet > :global(*) {
    --ooxml-xlsx-focus-ring: var(--accent);
    position: absolute !important;
    width: 100% !important;
    height: 100% !important;
    color-scheme: light;
  }

  [aria-busy='true'] .sheet {
    visibility: hidden;
  }

  .sheet :global(*) {
    touch-action: pan-x pan-y;
  }
</style>
