import type { Place } from '#protocol/place';

export interface GridCell {
  text: string;
  /** What it holds besides, such as a formula or a note. */
  remarks?: string[];
}

export interface GridRow {
  number: number;
  isHidden?: boolean;
  cells: GridCell[];
}

/** Rows are asked for one at a time, so only those in sight cost anything. */
export interface GridData {
  width: number;
  length: number;
  header?: string[];
  sheet?: string;
  /** Of each column, as a cell's address has them. */
  letters: string[];
  rowAt(index: number): GridRow;
}

export interface Column {
  left: number;
  width: number;
  isNumeric: boolean;
}

/** Indexes from 0. */
export interface Cell {
  row: number;
  column: number;
}

export const ROW_PIXELS = 30;
/** Firefox lays out nothing that is much taller. */
export const MOST_ROWS = 500_000;
const SAMPLED_CELLS = 20_000;
const CHARACTER_PIXELS = 8;
const WIDE = /[\p{Script=Han}\p{Script=Hangul}\u3040-\u30ff]/gu;

const QUOTED = { rows: 50, columns: 30 };

/** The top left and the bottom right corner of the cells between two. */
export function cornersOf(a: Cell, b: Cell): [Cell, Cell] {
  const corner = (pick: typeof Math.min): Cell => ({
    row: pick(a.row, b.row),
    column: pick(a.column, b.column),
  });
  return [corner(Math.min), corner(Math.max)];
}

/** The cells between two corners, with the text of the first of them. */
export function placeOfCells(
  data: Pick<GridData, 'sheet' | 'letters' | 'rowAt'>,
  [first, last]: [Cell, Cell],
): Place {
  const { sheet, letters, rowAt } = data;
  const end = Math.min(last.column + 1, first.column + QUOTED.columns);
  const length = Math.min(last.row - first.row + 1, QUOTED.rows);
  const lines = Array.from({ length }, (_, at) =>
    Array.from(rowAt(first.row + at).cells.slice(first.column, end), (cell) => cell?.text).join(
      ' | ',
    ),
  );
  return {
    sheet,
    row: rowAt(first.row).number,
    column: letters[first.column],
    lastRow: rowAt(last.row).number,
    lastColumn: letters[last.column],
    text: lines.join('\n') + (first.row + length <= last.row || end <= last.column ? '\n…' : ''),
  };
}

/** The index of the first row with that number or a later one. */
export function indexOfRow({ length, rowAt }: GridData, number: number): number {
  let [low, high] = [0, length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rowAt(middle).number < number) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function isNumeric(cell: string): boolean {
  return /^[\s(\p{Sc}+−-]*[.,]?\d[\d\s.,'’]*(e[+-]?\d+)?[\s%)\p{Sc}]*$/iu.test(cell);
}

export function pixelsFor(text: string): number {
  const characters = text.slice(0, 40).replace(WIDE, '..').length;
  return 28 + CHARACTER_PIXELS * Math.min(characters, 36);
}

/** From the first rows and from some all the way down, so that widths hold still while scrolling. */
export function measureColumns({ width, length, header, rowAt }: GridData): Column[] {
  const count = Math.min(length, 100, Math.ceil(SAMPLED_CELLS / (width + 1)));
  const rows = Array.from({ length: count }, (_, index) => [
    rowAt(index),
    rowAt(Math.ceil(((index + 1) * length) / count) - 1),
  ]).flat();
  let left = 0;
  return Array.from({ length: width }, (_, column) => {
    const texts = rows.map(({ cells }) => cells[column]?.text ?? '').filter(Boolean);
    const pixels = Math.max(...[header?.[column] ?? '', ...texts].map(pixelsFor));
    left += pixels;
    const figures = texts.filter((text) => isNumeric(text.slice(0, 40))).length;
    return { left: left - pixels, width: pixels, isNumeric: figures * 2 > texts.length };
  });
}
