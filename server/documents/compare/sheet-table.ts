// A sheet's cells, read back from its Markdown. Rows and columns count from 0, empty ones included.
import {
  AS_TEXT,
  HIDDEN,
  parseRow,
  UNCALCULATED,
  type Remark,
  type SheetRow,
  type SheetTable,
} from '#protocol/sheet-rows';
import { filled } from '../office/sheets/filled-formulas';
import { columnOf, cornersOf, type Position } from '../office/sheets/sheet';

const EXTENT = /, (?:filled over|as an array in) ([A-Z\d:]+)$/;
const FORMULA = ' [Formula: ';

export type Cell = SheetRow['cells'][number];

export class Table {
  readonly name: string;
  /** Its name, and whether it is hidden. */
  readonly title: string;
  readonly rest: string;
  readonly lines: string[] = [];
  /** For each column, whether it is hidden and its place in a line. */
  readonly columns: ({ at: number; isHidden: boolean } | undefined)[] = [];
  /** By column and row, the formula that is filled into a cell, as written for its first. */
  readonly #formulas: { text: string; at?: Position }[][] = [];
  /** By column and row, whether what reads like a value is text. */
  readonly #texts: boolean[][] = [];
  #parsed?: { row: number; cells: Cell[] };

  constructor({ name = '', note, columns = [], rowLines = [], rest = '' }: Partial<SheetTable>) {
    [this.name, this.rest] = [name, rest];
    this.title = name + (note?.startsWith('hidden') ? HIDDEN : '');
    const places = columns.map(({ letters }) => columnOf(letters));
    columns.forEach(({ isHidden }, at) => (this.columns[places[at]!] = { at, isHidden }));
    for (const line of rowLines) {
      const row = parseInt(line.slice(2, 12)) - 1;
      while (this.lines.length < row) this.lines.push('');
      this.lines.push(line);
      if (!line.includes(FORMULA) && !line.includes(AS_TEXT)) continue;
      parseRow(line).cells.forEach((cell, nth) => {
        const at = { row, column: places[nth]! };
        this.#noteFormula(cell, at);
        const remark = cell.remarks.find(isAsText)?.text;
        if (remark) fill(this.#texts, at, remark.split(' in ')[1], true);
      });
    }
  }

  /** Without its `=`. Empty for a cell that was typed in. */
  formulaAt(to: Position): string {
    const { text = '', at } = this.#formulas[to.column]?.[to.row] ?? {};
    return at ? filled(text, at, to) : text;
  }

  isText({ row, column }: Position): boolean {
    return !!this.#texts[column]?.[row];
  }

  cellAt({ row, column }: Position): Cell | undefined {
    if (this.#parsed?.row !== row) this.#parsed = { row, cells: parseRow(this.lines[row]!).cells };
    return this.#parsed.cells[this.columns[column]?.at ?? -1];
  }

  /** A row's line without its number. */
  bodyOf(row: number): string {
    return this.lines[row]!.slice(`| ${row + 1}`.length);
  }

  /** What was typed in these columns, by which a row is known again wherever it has gone. */
  inputsOf(row: number, columns: number[]): string[] {
    const fields = this.lines[row]!.slice(0, -2).split(' | ');
    return columns.map((column) => {
      const field = fields[(this.columns[column]?.at ?? Infinity) + 1] ?? '';
      if (this.#formulas[column]?.[row]) return '';
      return field.endsWith(']') ? field.split(' [', 1)[0]! : field;
    });
  }

  #noteFormula({ text: shown, remarks }: Cell, at: Position): void {
    const remark = remarks.find(({ kind }) => kind === 'Formula')?.text;
    if (!remark) return;
    const [extent = '', range] = EXTENT.exec(remark) ?? [];
    const text =
      remark === UNCALCULATED.text ? shown : remark.slice(0, remark.length - extent.length);
    const formula = { text: text.slice(1), at: extent.includes('filled') ? at : undefined };
    fill(this.#formulas, at, range, formula);
  }
}

export function isAsText({ kind, text }: Remark): boolean {
  return kind === 'Style' && text.startsWith(AS_TEXT);
}

function fill<T>(grid: T[][], first: Position, range: string | undefined, value: T): void {
  const last = range ? cornersOf(range)[1] : first;
  for (let { column } = first; column <= last.column; column++) {
    for (let { row } = first; row <= last.row; row++) (grid[column] ??= [])[row] = value;
  }
}
