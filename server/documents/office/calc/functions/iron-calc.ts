// The several hundred other functions come from IronCalc, which is handed one call at a time.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { initSync, Model } from '@ironcalc/wasm';
import { LRUCache } from 'lru-cache';
import { lettersOf } from '#protocol/sheet-rows';
import { MOST_ROWS } from '../../sheets/sheet';
import { Area } from '../cells';
import { gridOf, type Definition, type Scope, type Value } from '../scope';
import { CellError, errorOf, Grid, significant, toNumber, Unknown, type Scalar } from '../values';
import { rounded, shiftOf } from './scalars';

type Argument = Scalar | Grid | undefined;

/** The functions that take ranges, by what they take. All others take single values. */
const TAKE_RANGES = {
  'range*': `AVEDEV AVERAGEA DEVSQ GCD GEOMEAN HARMEAN IMPRODUCT IMSUM KURT LCM MAXA MEDIAN MINA
    MULTINOMIAL PRODUCT SKEW.* STDEV.* SUMSQ VAR.* XOR D(AVERAGE|COUNTA?|GET|MAX|MIN|PRODUCT|STDEVP?|SUM|VARP?)`,
  'array*': `CHI.*TEST CHOOSE(COLS|ROWS) CORREL COVAR.* FILTER F\\.?TEST FREQUENCY GROWTH [HV]STACK INTERCEPT
    LINEST LOGEST MDETERM MINVERSE MMULT MODE.* PEARSON PERCENTOF PROB RSQ SLOPE SORT SORTBY STEYX SUMX.*
    TRANSPOSE TREND T\\.?TEST XIRR`,
  'range value*': 'IRR MIRR PERCENTILE.* PERCENTRANK.* QUARTILE.* TRIMMEAN Z\\.?TEST',
  'array any*': 'ARRAYTOTEXT DROP EXPAND TAKE TO(COL|ROW) UNIQUE WRAP(COLS|ROWS)',
  'value array*': 'FORECAST.* FVSCHEDULE NPV RANK.AVG TEXT(AFTER|BEFORE|SPLIT) XNPV',
  'value value array?': 'NETWORKDAYS WORKDAY',
  'value value value? array?': '.*\\.INTL',
  'value value value array': 'SERIESSUM',
  'any any?': 'ERROR.TYPE VALUETOTEXT',
};
/** They ask about cells, of which IronCalc is handed only the values. */
const NEEDS_CELLS = /^(AREAS|CELL|INFO|ISOMITTED|MAKEARRAY|SHEETS?|TRIMRANGE|TYPE)$/;
/** IronCalc counts days from 1900 only. These have so many dates first, and may have holidays last. */
const DATE_ARGUMENTS: [RegExp, number][] = [
  [/^(WEEKDAY|(ISO)?WEEKNUM|WORKDAY.*)$/, 1],
  [/^(DATEDIF|DAYS(360)?|NETWORKDAYS.*|YEARFRAC)$/, 2],
];
/** IronCalc would turn a number into text with its binary noise. */
const TAKES_TEXT = /^(CLEAN|EXACT|PROPER|REPLACE|REPT|SUBSTITUTE|.*TEXT.*|REGEX.*)$/;
/** Before it, as for an empty cell, IronCalc's calendar is not Excel's. */
const MARCH_1900 = 61;
const BONDS = /^(ACCRINT|AMOR|COUP|DISC|M?DURATION|INTRATE|ODD[FL]|PRICE|RECEIVED|TBILL|YIELD)/;
/** What these arguments, by their places, mean when left empty. IronCalc would take 0. */
const DEFAULTS: Record<string, Record<number, Scalar>> = {
  ADDRESS: { 2: 1, 3: 1 },
  NUMBERVALUE: { 1: '.' },
  SORT: { 1: 1, 2: 1 },
  TAKE: { 1: MOST_ROWS },
  TEXTAFTER: { 2: 1 },
  TEXTBEFORE: { 2: 1 },
};
const TYPES = { number: 1, boolean: 4, error: 16 };
/** A model keeps every formula that it was ever given, and searches them all for each new one. */
const MOST_CALLS = 500;
const [RESULT, DIGITS, DATA] = [0, 1, 2];

const definitions = new Map<string, Definition>();

export function borrowed(name: string): Definition {
  if (NEEDS_CELLS.test(name)) throw unknown(name);
  if (!definitions.has(name)) {
    const isAmong = (names: string): boolean =>
      new RegExp(`^(${names.replace(/\s+/g, '|')})$`).test(name);
    const [takes = 'value*'] =
      Object.entries(TAKE_RANGES).find(([, names]) => isAmong(names)) ?? [];
    definitions.set(name, [
      `scope ${takes}`,
      (scope: Scope, ...args: Value[]) => run(name, scope, args),
    ]);
  }
  return definitions.get(name)!;
}

function unknown(name: string): Unknown {
  return new Unknown(`${name} is not a function that Holdall can calculate`);
}

function run(name: string, scope: Scope, values: Value[]): Value {
  if (name.startsWith('RAND')) scope.found.isVolatile = true;
  const shift = shiftOf(scope);
  if (shift && BONDS.test(name)) throw unknown(name);
  const [, dates = 0] = DATE_ARGUMENTS.find(([names]) => names.test(name)) ?? [];
  const holidays = dates && name.includes('WORKDAY') ? 2 + Number(name.endsWith('.INTL')) : -1;
  const day = (value: Scalar): Scalar => toNumber(value, shift > 0) + shift;
  const args = values.flat().map((value, at): Argument => {
    if (at === holidays && value !== undefined) {
      const days = gridOf(value, scope).values.filter((each) => each !== null);
      // IronCalc refuses an empty list.
      return new Grid(days.length || 1, 1, days.length > 0 ? days.map(day) : [MARCH_1900]);
    }
    if (value === undefined) return DEFAULTS[name]?.[at];
    if (value instanceof Area || typeof value === 'function') return gridOf(value, scope);
    if (typeof value === 'number' && TAKES_TEXT.test(name)) return significant(value);
    return at < dates ? day(value as Scalar) : value;
  });
  if (/^(FIXED|DOLLAR)$/.test(name) && typeof args[0] === 'number') {
    args[0] = rounded(Math.round, args[0], Number(args[1] ?? 2));
  }
  const result = borrow(name, args);
  if (
    result instanceof CellError &&
    args.slice(0, dates).some((each) => Number(each) < MARCH_1900)
  ) {
    throw new Unknown(`${name} is given an empty cell, or a date before March 1900`);
  }
  return typeof result === 'number' && name.startsWith('WORKDAY') ? result - shift : result;
}

interface Session {
  model: Model;
  results: Map<string, Scalar | Grid>;
  ranges: string[];
}

/** By the arrays that each was given, so that a column of calls hands over its table once. */
const sessions = new LRUCache<string, Session>({ max: 8, dispose: ({ model }) => model.free() });
const ids = new WeakMap<Grid, number>();
let lastId = 0;
let isLoaded = false;

export function borrow(name: string, args: Argument[]): Scalar | Grid {
  const grids = args.filter((arg) => arg instanceof Grid);
  for (const grid of grids) if (!ids.has(grid)) ids.set(grid, ++lastId);
  const key = grids.map((grid) => ids.get(grid)).join();
  const known = sessions.get(key);
  const session = known && known.results.size <= MOST_CALLS ? known : sessionWith(grids);
  if (session !== known) sessions.set(key, session);
  const { model, results, ranges } = session;
  const spelled = args.map((arg) =>
    arg instanceof Grid ? ranges[grids.indexOf(arg)] : literalOf(arg),
  );
  const formula = `=${name}(${spelled.join()})`;
  if (!results.has(formula) || name.startsWith('RAND'))
    results.set(formula, resultOf(model, name, formula));
  return results.get(formula)!;
}

function sessionWith(grids: Grid[]): Session {
  if (!isLoaded) {
    const path = createRequire(import.meta.url).resolve('@ironcalc/wasm/wasm_bg.wasm');
    initSync({ module: readFileSync(path) });
    isLoaded = true;
  }
  const model = new Model('calls', 'en', 'UTC', 'en');
  model.pauseEvaluation();
  model.newSheet();
  model.newSheet();
  // A number is given out only as it would be shown, but joined to text it has all its digits.
  model.setUserInput(DIGITS, 1, 1, '=IFERROR(Sheet1!A1#,Sheet1!A1)&""');
  let left = 0;
  const ranges = grids.map(({ height, width, values }) => {
    values.forEach((value, at) => {
      const input = typeof value === 'string' ? `'${value}` : literalOf(value);
      if (value !== null)
        model.setUserInput(DATA, Math.floor(at / width) + 1, left + (at % width) + 1, input);
    });
    left += width;
    return `Sheet3!${lettersOf(left - width)}1:${lettersOf(left - 1)}${height}`;
  });
  return { model, ranges, results: new Map() };
}

function literalOf(value: Scalar | undefined): string {
  if (value === null) return 'Sheet3!XFD1';
  if (typeof value === 'string') return `"${value.replaceAll('"', '""')}"`;
  return value instanceof CellError ? value.message : String(value ?? '').toUpperCase();
}

function resultOf(model: Model, name: string, formula: string): Scalar | Grid {
  model.setUserInput(RESULT, 1, 1, formula);
  model.evaluate();
  const at = (row: number, column: number): Scalar => {
    const type = model.getCellType(RESULT, row + 1, column + 1);
    const sheet = type === TYPES.number ? DIGITS : RESULT;
    const text = model.getFormattedCellValue(sheet, row + 1, column + 1);
    if (type === TYPES.number) return Number(text);
    if (type !== TYPES.error) return type === TYPES.boolean ? text === 'TRUE' : text;
    if (/^#(NAME|N\/IMPL|ERROR)/.test(text)) throw unknown(name);
    return errorOf(text);
  };
  const shape = model.getCellArrayStructure(RESULT, 1, 1);
  const [width = 1, height = 1] =
    typeof shape === 'object' && 'DynamicAnchor' in shape ? shape.DynamicAnchor : [];
  return width * height > 1 ? Grid.of(height, width, at) : at(0, 0);
}
