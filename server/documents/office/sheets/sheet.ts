import { sheetMark } from '#protocol/document-marks';
import { formatCount } from '#protocol/format';
import { escapeCell, HIDDEN, lettersOf, remarkOf, type Remark } from '#protocol/sheet-rows';
import type { Block } from '../markdown';
import { damaged } from '../refusals';

export const MOST_COLUMNS = 16_384;
export const MOST_ROWS = 1_048_576;
/** Further empty columns are left out, or one stray cell far to the right would widen every row. */
const MOST_EMPTY_COLUMNS = 8;

/** Counted from 0. */
export interface Position {
  row: number;
  column: number;
}

/** One sheet, filled in by the reader of any format. */
export class Sheet {
  readonly hiddenRows = new Set<number>();
  readonly hiddenColumns = new Set<number>();
  /** What lies on or around the cells, such as charts and the printed header. */
  readonly extras: Block[] = [];
  readonly #rows: (string | undefined)[][] = [];
  readonly #isUsed: boolean[] = [];

  /** Takes a cell's escaped text or, after that, its remarks. */
  append(row: number, column: number, cell: string): void {
    if (!cell) return;
    if (!(row >= 0 && row < MOST_ROWS * 16 && column >= 0 && column < MOST_COLUMNS)) {
      throw damaged('a cell lies outside its sheet');
    }
    const cells = (this.#rows[row] ??= []);
    cells[column] = (cells[column] ?? '') + cell;
    this.#isUsed[column] = true;
  }

  setText(row: number, column: number, text: string): void {
    this.append(row, column, escapeCell(text));
  }

  remark({ row, column }: Position, kind: Remark['kind'], text: string): void {
    if (text) this.append(row, column, remarkOf({ kind, text }));
  }

  note(at: Position, author: string | undefined, text: string): void {
    // Excel starts a note's text with its author.
    const isSigned = !author?.trim() || text.startsWith(author);
    this.remark(
      at,
      'Note',
      (isSigned ? text : `${author}: ${text}`).replace(/:\r?\n/, ': ').trim(),
    );
  }

  merge(first: Position, last: Position): void {
    if (!this.#rows[first.row]?.[first.column]) return;
    this.remark(first, 'Merged', `${addressOf(first)}:${addressOf(last)}`);
  }

  toBlocks(name: string, isHidden: boolean): Block[] {
    const columns = [...this.#isUsed.keys()].filter((column) =>
      this.#isUsed.slice(column, column + MOST_EMPTY_COLUMNS + 1).includes(true),
    );
    const letters = columns.map((at) => lettersOf(at) + (this.hiddenColumns.has(at) ? HIDDEN : ''));
    const lines = [`|  | ${letters.join(' | ')} |`, `|-|${'-|'.repeat(columns.length)}`];
    this.#rows.forEach((cells, row) => {
      let line = `| ${row + 1}${this.hiddenRows.has(row) ? HIDDEN : ''} |`;
      for (const column of columns) {
        if (column >= cells.length) break;
        line += ` ${cells[column] ?? ''} |`;
      }
      lines.push(line);
    });
    const size = formatCount(this.#rows.length, 'row');
    const mark = sheetMark(name, isHidden ? `hidden, ${size}` : size);
    return [mark, columns.length > 0 ? lines.join('\n') : '', ...this.extras];
  }
}

export function addressOf({ row, column }: Position): string {
  return lettersOf(column) + (row + 1);
}

export function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; address.charCodeAt(at) > 64; at++) {
    column = column * 26 + (address.charCodeAt(at) & 31);
  }
  return column - 1;
}

/** The first and last cell of `B2:C5`, or of `B2` alone. */
export function cornersOf(range = 'A1'): [Position, Position] {
  const [first, last] = range
    .replaceAll('$', '')
    .split(':')
    .map((address) => ({
      row: Number(/\d+/.exec(address)?.[0] ?? 1) - 1,
      column: Math.max(columnOf(address), 0),
    }));
  return [first!, last ?? first!];
}

/** Office spells a character that XML cannot hold as `_x001B_`. */
export function decoded(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\da-f]{4})_/gi, (_, code: string) =>
    String.fromCharCode(parseInt(code, 16)),
  );
}
