// Calculates the cells that are due, each when it is first needed.
import { LRUCache } from 'lru-cache';
import { addressOf, MOST_COLUMNS, MOST_ROWS } from '../sheets/sheet';
import type { Book } from './book';
import { Area, areaOf, clearMembers, membersOf, type Cell, type Worksheet } from './cells';
import { evaluate } from './evaluate';
import { treeOf } from './formula';
import { operandOf, type Scope, type Value } from './scope';
import { BAD_REFERENCE, CellError, errorOf, Grid, Unknown, type Scalar } from './values';

/** A longer chain of formulas would overflow the stack, so its far end is calculated first. */
const DEEPEST = 60;
const MOST_KEPT_VALUES = 5e6;
/** A range as long as this is meant as "all of the column", or row. */
const WHOLE = { rows: 50_000, columns: 5000 };
/** Within the time that a reader is given, so that what was calculated is not lost. */
const MOST_MS = 30_000;
const OUT_OF_TIME = new Unknown('the workbook takes too long to calculate');

class TooDeep {
  constructor(readonly cell: Cell) {}
}

/** Of a formula that needs the result of one that has none. */
class Dependent extends Unknown {}

export function nameOf({ sheet }: { sheet: Worksheet }, range: string): string {
  const isPlain = /^[a-z_]\w*$/i.test(sheet.name);
  return `${isPlain ? sheet.name : `'${sheet.name.replaceAll("'", "''")}'`}!${range}`;
}

export class Calculator {
  /** Cells that a formula has spilled into for the first time, which others may have read as empty. */
  readonly spilled: Cell[] = [];
  /** Formulas whose result comes from the clock or from chance. */
  readonly volatile = new Set<Cell>();
  readonly #grids = new LRUCache<string, Grid>({
    max: 10_000,
    maxSize: MOST_KEPT_VALUES,
    sizeCalculation: ({ values }) => values.length,
  });
  readonly #dependents = new Map<Unknown, Dependent>();
  readonly #deadline = Date.now() + MOST_MS;
  #used = { rows: 1, columns: 1 };
  #depth = 0;

  constructor(private readonly book: Book) {}

  run(cells: Cell[]): void {
    this.#grids.clear();
    for (const { rows } of this.book.sheets.values()) {
      const columns = rows.reduce((most, row) => Math.max(most, row.length), this.#used.columns);
      this.#used = { rows: Math.max(this.#used.rows, rows.length), columns };
    }
    for (const cell of cells) {
      const waiting = cell.state ? [cell] : [];
      while (waiting.length > 0) {
        const next = waiting.at(-1)!;
        try {
          this.#settle(next);
          waiting.pop();
        } catch (error) {
          if (!(error instanceof TooDeep)) throw error;
          next.state = 'busy';
          waiting.push(error.cell);
        }
      }
    }
  }

  valueAt(sheet: Worksheet, row: number, column: number): Scalar {
    const cell = sheet.rows[row]?.[column];
    if (!cell) return null;
    const source = cell.anchor ?? cell;
    if (source.state === 'busy') throw new Unknown('it is part of a circular reference');
    if (source.state) {
      if (this.#depth >= DEEPEST) throw new TooDeep(source);
      this.#settle(source);
    }
    const { value } = cell;
    if (!(value instanceof Unknown)) return value;
    if (value instanceof Dependent || value === OUT_OF_TIME) throw value;
    if (!this.#dependents.has(value)) {
      const why = `it needs ${nameOf(source, addressOf(source))}, which is not calculated`;
      this.#dependents.set(value, new Dependent(why));
    }
    throw this.#dependents.get(value)!;
  }

  usedPartOf({ sheet, row, column, height, width }: Area): Area {
    const { rows, columns } = this.#used;
    if (height > WHOLE.rows) height = Math.min(height, rows + 1);
    if (width > WHOLE.columns) width = Math.min(width, columns + 1);
    return new Area(sheet, row, column, height, width);
  }

  gridOf(area: Area): Grid {
    const { sheet, row, column, height, width } = this.usedPartOf(area);
    if (height * width > MOST_KEPT_VALUES) throw new Unknown('it reads too large a range');
    const read = (): Grid =>
      Grid.of(height, width, (down, across) => this.valueAt(sheet, row + down, column + across));
    if (height * width < 16) return read();
    const key = String(area);
    const grid = this.#grids.get(key) ?? read();
    this.#grids.set(key, grid);
    return grid;
  }

  spillOf({ sheet, row, column }: Area): Area {
    const [first, cell] = [this.valueAt(sheet, row, column), sheet.at(row, column)];
    if (!cell?.formula) throw BAD_REFERENCE;
    if (first === errorOf('#SPILL!')) throw BAD_REFERENCE;
    return areaOf(cell);
  }

  #settle(cell: Cell): void {
    cell.state = 'busy';
    this.#depth++;
    try {
      if (Date.now() > this.#deadline) throw OUT_OF_TIME;
      if (this.book.roundsAsShown)
        throw new Unknown('the workbook is set to "precision as displayed"');
      this.#fill(cell, this.#resultOf(cell));
    } catch (error) {
      cell.state = 'due';
      if (error instanceof TooDeep) throw error;
      const why = error instanceof Unknown ? error : new Unknown('it could not be worked out');
      for (const each of [cell, ...membersOf(cell)]) each.value = why;
    } finally {
      this.#depth--;
    }
    cell.state = undefined;
  }

  #resultOf(cell: Cell): Scalar | Grid {
    const { book } = this;
    const formula = cell.formula!;
    const found: Scope['found'] = {};
    const work = (isArray: boolean): [Value, Scalar | Grid] => {
      const scope = { book, cell, origin: formula, cells: this, isArray, found };
      const value = evaluate(treeOf(formula), scope);
      if (value instanceof Area && isArray && value.height + cell.row > MOST_ROWS)
        return [value, errorOf('#SPILL!')];
      return [value, operandOf(value, scope)];
    };
    const [, result] = work(!!cell.array);
    if (found.isVolatile) this.volatile.add(cell);
    // A script writes a formula as it would be typed today, when every one is an array formula.
    const isNew = (cell.former ?? cell.stored) === undefined && !cell.array;
    if (!isNew || !(found.wantsArray || result instanceof Grid)) return result;
    const [, asArray] = work(true);
    // But `=A$2:A$9*2`, filled down, is the old way to mean this row's.
    const isOldWay = !(result instanceof Grid || result instanceof CellError);
    if (isOldWay && asArray instanceof Grid && this.#isFilled(cell)) return result;
    cell.array = { height: 1, width: 1, spills: true };
    cell.isEdited = true;
    return asArray;
  }

  #isFilled({ sheet, row, column, formula }: Cell): boolean {
    const beside = [-1, 1].flatMap((by) => [
      sheet.at(row + by, column),
      sheet.at(row, column + by),
    ]);
    return beside.some((cell) => cell?.formula === formula && !cell?.array);
  }

  #fill(cell: Cell, result: Scalar | Grid): void {
    const { array } = cell;
    if (array?.spills) {
      let { height = 1, width = 1 } = result instanceof Grid ? result : {};
      if (this.#isBlocked(cell, new Area(cell.sheet, cell.row, cell.column, height, width))) {
        [result, height, width] = [errorOf('#SPILL!'), 1, 1];
      }
      if (height !== array.height || width !== array.width) this.#resize(cell, height, width);
    }
    cell.value = (result instanceof Grid ? result.values[0] : result) ?? 0;
    for (const member of array ? membersOf(cell) : []) {
      const at = [member.row - cell.row, member.column - cell.column] as const;
      member.value = (result instanceof Grid ? result.at(...at) : result) ?? 0;
    }
  }

  #isBlocked(anchor: Cell, area: Area): boolean {
    const { sheet, row, column, height, width } = area;
    if (height * width === 1) return false;
    if (row + height > MOST_ROWS || column + width > MOST_COLUMNS) return true;
    const tables = [...this.book.tables.values()].map((table) => table.area);
    if ([...sheet.merged, ...tables].some((other) => area.overlaps(other))) return true;
    const isTaken = (cell?: Cell): boolean =>
      !!cell &&
      cell !== anchor &&
      cell.anchor !== anchor &&
      (cell.value !== null || !!cell.formula);
    return sheet.rows
      .slice(row, row + height)
      .some((cells) => cells.slice(column, column + width).some(isTaken));
  }

  #resize(cell: Cell, height: number, width: number): void {
    clearMembers(cell);
    cell.array = { height, width, spills: true };
    cell.isEdited = true;
    for (const member of membersOf(cell)) {
      member.anchor = cell;
      this.spilled.push(member);
    }
  }
}
