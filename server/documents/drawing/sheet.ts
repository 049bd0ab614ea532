import { createCanvas } from '@napi-rs/canvas';
import { OoxmlResourceLimitError, XlsxWorkbook } from '@silurus/ooxml/xlsx';
import type { ChartAnchor, LoadOptions, ViewportRange, Worksheet } from '@silurus/ooxml/xlsx';
import { HoldallError } from '#protocol/errors';
import { reduce } from '../image';
import { LONGEST_SIDE, type PageView } from '../jobs';
import { damaged } from '../office/refusals';
import { addressOf } from '../office/sheets/sheet';
import { noSuch } from '../reader';
import { imageOf } from './pages';

/** What one picture takes in, so that its text stays legible: rows, and columns' characters. */
const MOST = { rows: 70, characters: 250 };
const CELL_EMU = { width: 609_600, height: 190_500 };
const MOST_PICTURES = 4;
/** Only the renderer knows how tall wrapped rows get. So it gets ample room, and the rest is cut. */
const ROOM = { width: 2600, height: 2600 };

/** Cells from the top, or from `row`, and then each chart that they leave out. */
export async function viewOfSheet(
  bytes: ArrayBuffer,
  options: LoadOptions,
  { number, row = 1 }: { number: number; row?: number },
): Promise<PageView> {
  const file = await XlsxWorkbook.load(bytes, options);
  try {
    if (number > file.sheetCount) throw noSuch('sheet', number, file.sheetCount);
    const sheet = await file.getWorksheet(number - 1);
    if (sheet.parseError) throw damaged(sheet.parseError);
    const cells = cellsFrom(sheet, row);
    const charts = sheet.charts.map(rangeOf).filter((chart) => row === 1 && !holds(cells, chart));
    const pictures: PageView['pictures'] = [];
    for (const range of [cells, ...charts].slice(0, MOST_PICTURES)) {
      const canvas = createCanvas(1, 1);
      await file.renderViewport(canvas, number - 1, range, { ...ROOM, dpr: 1 });
      const trimmed = imageOf(canvas).trim({ background: 'white', threshold: 0 });
      const picture = await reduce(trimmed, LONGEST_SIDE);
      pictures.push({ of: nameOf(range), bytes: picture });
    }
    return { pictures };
  } catch (error) {
    if (!(error instanceof OoxmlResourceLimitError)) throw error;
    throw new HoldallError('too-large', 'This sheet has too many cells to draw.', { cause: error });
  } finally {
    file.destroy();
  }
}

function cellsFrom(sheet: Worksheet, row: number): ViewportRange {
  const drawings = [...sheet.charts, ...sheet.images, ...(sheet.shapeGroups ?? [])].map(rangeOf);
  let [lastRow, lastColumn] = [row, 1];
  for (const { row, col, rows, cols } of drawings) {
    [lastRow, lastColumn] = [Math.max(lastRow, row + rows), Math.max(lastColumn, col + cols)];
  }
  for (const { index, cells } of sheet.rows) {
    const last = cells.findLast(({ value }) => value.type !== 'empty');
    if (last) [lastRow, lastColumn] = [Math.max(lastRow, index), Math.max(lastColumn, last.col)];
  }
  // Two more columns, for text that runs on past its cell.
  let [cols, characters] = [0, 0];
  while (cols < lastColumn + 2 && characters < MOST.characters) {
    characters += sheet.colWidths[++cols] ?? sheet.defaultColWidth;
  }
  return { row, col: 1, rows: Math.min(lastRow - row + 2, MOST.rows), cols };
}

/** Anchors count from 0. One that has a size in place of a last cell gives it as offsets. */
function rangeOf(anchor: Omit<ChartAnchor, 'chart'>): ViewportRange {
  const rows = anchor.toRow - anchor.fromRow + Math.ceil(anchor.toRowOff / CELL_EMU.height);
  const cols = anchor.toCol - anchor.fromCol + Math.ceil(anchor.toColOff / CELL_EMU.width);
  return { row: anchor.fromRow + 1, col: anchor.fromCol + 1, rows: rows + 1, cols: cols + 1 };
}

function holds(outer: ViewportRange, inner: ViewportRange): boolean {
  const isAbove = inner.row + inner.rows <= outer.row + outer.rows;
  return isAbove && inner.col + inner.cols <= outer.col + outer.cols;
}

function nameOf({ row, col, rows, cols }: ViewportRange): string {
  const last = addressOf({ row: row + rows - 2, column: col + cols - 2 });
  return `cells ${addressOf({ row: row - 1, column: col - 1 })}:${last}`;
}
