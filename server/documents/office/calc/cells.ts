import { rangeOf } from '../sheets/runs';
import { cornersOf, type Position } from '../sheets/sheet';
import type { Formula } from './formula';
import type { Scalar, Unknown } from './values';

export interface Cell extends Position {
  sheet: Worksheet;
  value: Scalar | Unknown;
  /** What the file holds. Nothing for a formula that was never calculated. */
  stored: Scalar | undefined;
  /** What the version before held for the same formula. */
  former?: Scalar;
  formula?: Formula;
  /** The cells that an array formula fills. One that spills takes as many as it needs. */
  array?: { height: number; width: number; spills: boolean };
  /** The array formula that fills this cell. */
  anchor?: Cell;
  /** The id of a formula that the file stores once for several cells. */
  sharedId?: string;
  /** The file has an `f` element for it, and so may list it in its chain of formulas. */
  isChained?: boolean;
  state?: 'due' | 'busy';
  /** Its formula or format must be written, and not only its value. */
  isEdited?: boolean;
  style: number;
}

export class Worksheet {
  readonly rows: (Cell | undefined)[][] = [];
  readonly hiddenRows = new Set<number>();
  /** For cells that are not in the file yet. */
  readonly styles = { rows: [] as number[], columns: [] as number[] };
  readonly merged: Area[] = [];
  /** The rows that a filter may hide. */
  readonly filtered: Area[] = [];

  constructor(
    readonly name: string,
    readonly part: string,
    readonly xml: string,
  ) {}

  at(row: number, column: number): Cell | undefined {
    return this.rows[row]?.[column];
  }

  ensure(row: number, column: number): Cell {
    const cells = (this.rows[row] ??= []);
    const style = this.styles.rows[row] ?? this.styles.columns[column] ?? 0;
    return (cells[column] ??= { sheet: this, row, column, style, value: null, stored: null });
  }

  /** Row after row. */
  cells(): Cell[] {
    const all: Cell[] = [];
    this.rows.forEach((cells) => cells.forEach((cell) => all.push(cell!)));
    return all;
  }

  areaOf(range: string | undefined): Area {
    const [first, last] = cornersOf(range);
    const [height, width] = [last.row - first.row + 1, last.column - first.column + 1];
    return new Area(this, first.row, first.column, height, width);
  }
}

export class Area {
  constructor(
    readonly sheet: Worksheet,
    readonly row: number,
    readonly column: number,
    readonly height: number,
    readonly width: number,
  ) {}

  holds({ sheet, row, column }: Position & { sheet: Worksheet }): boolean {
    const [down, across] = [row - this.row, column - this.column];
    const isInside = down >= 0 && down < this.height && across >= 0 && across < this.width;
    return isInside && sheet === this.sheet;
  }

  overlaps({ sheet, row, column, height, width }: Area): boolean {
    const sharesRows = row < this.row + this.height && this.row < row + height;
    const sharesColumns = column < this.column + this.width && this.column < column + width;
    return sheet === this.sheet && sharesRows && sharesColumns;
  }

  /** Such as `B2:C9`. */
  get range(): string {
    const last = { row: this.row + this.height - 1, column: this.column + this.width - 1 };
    return rangeOf({ first: this, last });
  }

  toString(): string {
    return `${this.row},${this.column},${this.height},${this.width},${this.sheet.name}`;
  }
}

/** The cells that a formula fills. */
export function areaOf({ sheet, row, column, array }: Cell): Area {
  return new Area(sheet, row, column, array?.height ?? 1, array?.width ?? 1);
}

/** Empties the other cells of an array formula, in which Excel may have left an empty `f`. */
export function clearMembers(cell: Cell): void {
  for (const member of membersOf(cell)) {
    Object.assign(member, { anchor: undefined, value: null, isEdited: true });
  }
}

/** The cells that an array formula fills besides its own. */
export function membersOf({ sheet, row, column, array }: Cell): Cell[] {
  if (!array) return [];
  const { height, width } = array;
  return Array.from({ length: height * width - 1 }, (_, at) =>
    sheet.ensure(row + Math.floor((at + 1) / width), column + ((at + 1) % width)),
  );
}
