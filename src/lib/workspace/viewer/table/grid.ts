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
  rowAt(index: number): GridRow;
}

export interface Column {
  left: number;
  width: number;
  isNumeric: boolean;
}

export const ROW_PIXELS = 30;
/** Firefox lays out nothing that is much taller. */
export const MOST_ROWS = 500_000;
const SAMPLED_CELLS = 20_000;
const CHARACTER_PIXELS = 8;
const WIDE = /[\p{Script=Han}\p{Script=Hangul}\u3040-\u30ff]/gu;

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
