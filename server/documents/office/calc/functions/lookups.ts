// Functions that find a value, or make one reference from another.
import { filled } from '../../sheets/filled-formulas';
import { Area } from '../cells';
import { asTyped, referenceOf } from '../formula';
import { areasOf, meaningOf, tableAreaOf } from '../references';
import { blockOf, firstOf, gridOf, inLineWith, lineOf, partOf } from '../scope';
import type { Definition, Scope, Value } from '../scope';
import { BAD_REFERENCE, BAD_VALUE, compare, errorOf, fail, Grid, NOT_FOUND } from '../values';
import { patternOf, toNumber, Unknown, type Scalar } from '../values';

function areaIn(value: Value): Area {
  return value instanceof Area ? value : fail(value instanceof Error ? value : BAD_VALUE);
}

/** These give a place in `list`, or -1. */
function exactPlace(value: Scalar, list: Grid, hasWildcards: boolean, fromEnd = false): number {
  if (hasWildcards && typeof value === 'string' && /[*?~]/.test(value)) {
    const pattern = new RegExp(`^${patternOf(value)}$`, 'i');
    const matches = (each: Scalar): boolean => typeof each === 'string' && pattern.test(each);
    return fromEnd ? list.values.findLastIndex(matches) : list.values.findIndex(matches);
  }
  const isEqual = (place: number): boolean =>
    typeof list.values[place] === typeof value && compare(list.values[place]!, value) === 0;
  const places = list.placesOf(value);
  return (fromEnd ? places.findLast(isEqual) : places.find(isEqual)) ?? -1;
}

/** Halves the list as Excel does, passing over other kinds of value, so an unsorted one agrees too. */
function sortedPlace(value: Scalar, { values }: Grid, direction = 1): number {
  let [low, high, best] = [0, values.length - 1, -1];
  while (value !== null && low <= high) {
    const middle = (low + high) >> 1;
    let at = middle;
    while (at <= high && typeof values[at] !== typeof value) at++;
    const order = at > high ? 1 : compare(values[at]!, value) * direction;
    if (order === 0) {
      while (direction > 0 && values[at + 1] === values[at]) at++;
      return at;
    }
    if (order > 0) high = middle - 1;
    else [low, best] = [at + 1, at];
  }
  return best;
}

/** For XLOOKUP and XMATCH, whose `mode` may ask for the next smaller or larger value. */
function nearestPlace(value: Scalar, list: Grid, mode: number, order: Scalar = 1): number {
  if (list.height > 1 && list.width > 1) throw BAD_VALUE;
  if (mode > 2) throw new Unknown('it looks up by a regular expression');
  const fromEnd = toNumber(order) === -1;
  let best = exactPlace(value, list, mode === 2, fromEnd);
  if (best >= 0 || Math.abs(mode) !== 1) return best;
  list.values.forEach((each, place) => {
    if (each === null || each instanceof Error || compare(each, value) * mode < 0) return;
    const gain = best < 0 ? 1 : compare(list.values[best]!, each) * mode;
    if (gain > 0 || (gain === 0 && fromEnd)) best = place;
  });
  return best;
}

function found(place: number): number {
  return place < 0 ? fail(NOT_FOUND) : place;
}

function tableLookup(isDown: boolean): Definition {
  return [
    'scope value range number boolean?',
    (scope: Scope, value: Scalar, table: Value, number: number, isSorted = true) => {
      const block = blockOf(table, scope);
      const keys = gridOf(lineOf(block, isDown, 0), scope);
      const place = found(
        isSorted ? sortedPlace(value, keys) : exactPlace(value ?? NaN, keys, true),
      );
      const index = Math.trunc(number) - 1;
      if (index < 0) return BAD_VALUE;
      if (index >= (isDown ? block.width : block.height)) return BAD_REFERENCE;
      return firstOf(lineOf(lineOf(block, !isDown, place), isDown, index), scope);
    },
  ];
}

function lookup(scope: Scope, value: Scalar, table: Value, results?: Value): Value {
  const block = blockOf(table, scope);
  const isDown = block.height >= block.width;
  const place = found(sortedPlace(value, gridOf(lineOf(block, isDown, 0), scope)));
  const last = (isDown ? block.width : block.height) - 1;
  const list = results === undefined ? lineOf(block, isDown, last) : blockOf(results, scope);
  return firstOf(lineOf(list, list.width > 1, place), scope);
}

function xlookup(
  scope: Scope,
  value: Scalar,
  keys: Value,
  results: Value,
  otherwise: Value = NOT_FOUND,
  mode = 0,
  order?: Scalar,
): Value {
  const [list, block] = [blockOf(keys, scope), blockOf(results, scope)];
  const isDown = list.width === 1 && list.height === block.height;
  if (!isDown && list.width !== block.width) return BAD_VALUE;
  const place = nearestPlace(value, gridOf(list, scope), mode, order);
  return place < 0 ? otherwise : lineOf(block, !isDown, place);
}

function match(scope: Scope, value: Scalar, keys: Value, mode = 1): Value {
  const list = gridOf(blockOf(keys, scope), scope);
  if (list.height > 1 && list.width > 1) return NOT_FOUND;
  if (mode === 0) return found(exactPlace(value ?? NaN, list, true)) + 1;
  return found(sortedPlace(value, list, Math.sign(mode))) + 1;
}

function index(scope: Scope, from: Value, first: number, second?: number, area = 1): Value {
  const block = blockOf([from].flat()[area - 1] ?? BAD_REFERENCE, scope);
  const isAcross = second === undefined && block.height === 1;
  const row = Math.trunc(isAcross ? 0 : first);
  const column = Math.trunc(isAcross ? first : (second ?? 0));
  if (row < 0 || column < 0) return BAD_VALUE;
  if (row > block.height || column > block.width) return BAD_REFERENCE;
  const rows = row ? lineOf(block, false, row - 1) : block;
  return column ? lineOf(rows, true, column - 1) : rows;
}

function offset(from: Value, down: number, across: number, ...size: (Scalar | undefined)[]): Value {
  const area = areaIn(from);
  const [height = area.height, width = area.width] = size.map((each) =>
    each === undefined ? each : Math.trunc(toNumber(each)),
  );
  if (height === 0 || width === 0) return BAD_REFERENCE;
  const row = Math.trunc(down) + Math.min(height + 1, 0);
  const column = Math.trunc(across) + Math.min(width + 1, 0);
  return partOf(area, row, column, Math.abs(height), Math.abs(width));
}

function indirect(scope: Scope, text: string, isA1 = true): Value {
  let node = referenceOf(text.trim());
  if (node.kind === 'name') node = meaningOf(node.name, node.sheet, scope) ?? node;
  if (!isA1 || node.kind === 'unknown' || node.kind === 'call') {
    throw new Unknown(`INDIRECT cannot follow "${text}" here`);
  }
  if (node.kind === 'table') return tableAreaOf(node, scope);
  return node.kind === 'range'
    ? areasOf(node, { ...scope, origin: scope.cell })[0]!
    : BAD_REFERENCE;
}

/** The area around two, or with `isOverlap` the one that they share. */
function joined(isOverlap: boolean): Definition {
  const [least, most] = isOverlap ? [Math.max, Math.min] : [Math.min, Math.max];
  return [
    'range range',
    (...ends: Value[]) => {
      const [a, b] = ends.map(areaIn) as [Area, Area];
      const [row, column] = [least(a.row, b.row), least(a.column, b.column)];
      const height = most(a.row + a.height, b.row + b.height) - row;
      const width = most(a.column + a.width, b.column + b.width) - column;
      if (a.sheet !== b.sheet) return BAD_VALUE;
      return height > 0 && width > 0
        ? new Area(a.sheet, row, column, height, width)
        : errorOf('#NULL!');
    },
  ];
}

function numbering(isDown: boolean): Definition {
  return [
    'scope range?',
    (scope: Scope, of?: Value) => {
      if (of === undefined) return (isDown ? scope.cell.row : scope.cell.column) + 1;
      const area = areaIn(of);
      const { height, width } = scope.cells.usedPartOf(area);
      if (isDown) return Grid.of(height, 1, (row) => area.row + row + 1);
      return Grid.of(1, width, (_, column) => area.column + column + 1);
    },
  ];
}

function formulaIn(value: Value): string | undefined {
  const area = areaIn(value);
  const { formula, array } = area.sheet.at(area.row, area.column) ?? {};
  const text = formula && `=${asTyped(filled(formula.text, formula, area))}`;
  return array && !array.spills ? `{${text}}` : text;
}

export const LOOKUPS = Object.freeze<Record<string, Definition>>({
  ':': joined(false),
  ' ': joined(true),
  ',': ['range range', (...parts: Value[]) => parts.flat().map(areaIn)],
  SINGLE: [
    'scope range',
    (scope: Scope, of: Value) => firstOf(of instanceof Area ? inLineWith(of, scope) : of, scope),
  ],
  ANCHORARRAY: ['scope range', (scope: Scope, of: Value) => scope.cells.spillOf(areaIn(of))],
  ISFORMULA: ['range', (of: Value) => !!formulaIn(of)],
  FORMULATEXT: ['range', (of: Value) => formulaIn(of) ?? NOT_FOUND],
  VLOOKUP: tableLookup(true),
  HLOOKUP: tableLookup(false),
  LOOKUP: ['scope value array array?', lookup],
  XLOOKUP: ['scope value array array array? number? value?', xlookup],
  MATCH: ['scope value range number?', match],
  XMATCH: [
    'value grid number? value?',
    (value: Scalar, list: Grid, mode = 0, order?: Scalar) =>
      found(nearestPlace(value, list, mode, order)) + 1,
  ],
  INDEX: ['scope array number number? number?', index],
  OFFSET: ['range number number value? value?', offset],
  INDIRECT: ['scope text boolean?', indirect],
  ROW: numbering(true),
  COLUMN: numbering(false),
  ROWS: ['scope array', (scope: Scope, of: Value) => blockOf(of, scope).height],
  COLUMNS: ['scope array', (scope: Scope, of: Value) => blockOf(of, scope).width],
});
