// What a function is handed: its arguments, and the way to the values of cells.
import { MOST_COLUMNS, MOST_ROWS } from '../sheets/sheet';
import { Area, type Worksheet } from './cells';
import type { Place } from './references';
import { BAD_REFERENCE, BAD_VALUE, caught, fail, Grid, Unknown, type Scalar } from './values';

export type Lambda = (...args: Value[]) => Value;

/** A list of areas is a union, or a range across sheets. */
export type Value = Scalar | Grid | Area | Area[] | Lambda;

export interface Scope extends Place {
  cells: {
    valueAt(sheet: Worksheet, row: number, column: number): Scalar;
    gridOf(area: Area): Grid;
    /** A whole column or row, cut down to the part that any sheet uses. */
    usedPartOf(area: Area): Area;
    /** The cells that the formula in an area's first cell spills into. */
    spillOf(area: Area): Area;
  };
  /** Outside an array formula, a range where one value is wanted gives its cell in the same row. */
  isArray: boolean;
  /** What is found out on the way, which all the scopes of one cell share. */
  found: { wantsArray?: boolean; isVolatile?: boolean };
  variables?: ReadonlyMap<string, Value>;
}

/**
 * `takes` has a word for each argument, with `?` if it is optional and `*` if it repeats.
 * Given an array, the function is called for each of its values where it takes a `number`, `text`,
 * a `boolean`, a `value` of any of these kinds, or `any` value or error.
 * It is handed the whole where it takes a `range` (or array), an `array` (the same, calculated as an
 * array formula), a `grid` (that as a `Grid`), or `lazy` (a function that calculates the argument).
 * `scope` comes first, and is no argument. An empty one is undefined, but for the first three kinds.
 */
export type Definition = readonly [takes: string, run: (...args: never[]) => Value];

export function gridOf(value: Value, scope: Scope): Grid {
  if (value instanceof Grid) return value;
  if (value instanceof Area) return scope.cells.gridOf(value);
  if (Array.isArray(value)) throw new Unknown('it takes several ranges where Holdall expects one');
  if (typeof value === 'function') throw BAD_VALUE;
  return new Grid(1, 1, [value]);
}

/** A value, or an array for each of whose values the work is to be done. */
export function operandOf(value: Value, scope: Scope): Scalar | Grid {
  if (value instanceof Area) {
    const { sheet, row, column, height, width } = value;
    if (height * width === 1) return scope.cells.valueAt(sheet, row, column);
    if (scope.isArray) return scope.cells.gridOf(value);
    scope.found.wantsArray = true;
    return caught(() => operandOf(inLineWith(value, scope), scope));
  }
  if (value instanceof Grid) return value.values.length > 1 ? value : value.values[0]!;
  return Array.isArray(value) || typeof value === 'function' ? BAD_VALUE : value;
}

/** The cell of a range that is in the formula's own row or column. */
export function inLineWith(area: Area, { cell }: Scope): Area {
  const { sheet, height, width } = area;
  const [row, column] = [height > 1 ? cell.row : area.row, width > 1 ? cell.column : area.column];
  const one = new Area(sheet, row, column, 1, 1);
  return area.holds(one) ? one : fail(BAD_VALUE);
}

export function firstOf(value: Value, scope: Scope): Scalar {
  const one = operandOf(value instanceof Area ? partOf(value, 0, 0, 1, 1) : value, scope);
  return one instanceof Grid ? one.values[0]! : one;
}

/** What OFFSET or INDIRECT gives for an array of arguments. As values, it is the first of each. */
export class Ranges extends Grid {
  areas: Value[] = [];
}

/** Calls `work` once, or for each value of the arrays among `operands`. */
export function forEach(
  operands: (Scalar | Grid)[],
  scope: Scope,
  work: (values: Scalar[]) => Value,
): Value {
  if (!operands.some((operand) => operand instanceof Grid)) return work(operands as Scalar[]);
  const grids = operands.filter((operand) => operand instanceof Grid);
  const height = Math.max(...grids.map((grid) => grid.height));
  const width = Math.max(...grids.map((grid) => grid.width));
  const results: Value[] = [];
  const grid = Grid.of(height, width, (row, column) => {
    const values = operands.map((each) => (each instanceof Grid ? each.at(row, column) : each));
    const result = caught(() => work(values));
    results.push(result);
    return firstOf(result, scope);
  });
  if (!results.some((result) => result instanceof Area)) return grid;
  return Object.assign(new Ranges(height, width, grid.values), { areas: results });
}

/** Keeps a range as one, so that only the cells that are needed are calculated. */
export function blockOf(value: Value, scope: Scope): Area | Grid {
  if (value instanceof Error) throw value;
  return value instanceof Area ? value : gridOf(value, scope);
}

/** Only a part of a range may reach outside it. */
export function partOf<T extends Area | Grid>(
  block: T,
  row: number,
  column: number,
  height = block.height,
  width = block.width,
): T {
  if (block instanceof Grid) {
    return Grid.of(height, width, (down, across) => block.at(row + down, column + across)) as T;
  }
  const [top, left] = [block.row + row, block.column + column];
  const fits = top >= 0 && left >= 0 && top + height <= MOST_ROWS && left + width <= MOST_COLUMNS;
  return fits ? (new Area(block.sheet, top, left, height, width) as T) : fail(BAD_REFERENCE);
}

export function lineOf(block: Area | Grid, isColumn: boolean, index: number): Area | Grid {
  return isColumn ? partOf(block, 0, index, block.height, 1) : partOf(block, index, 0, 1);
}
