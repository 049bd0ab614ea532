// What a formula works on, and Excel's rules for turning one kind of value into another.
import { parseDate, parseNumber, parseTime } from 'numfmt';
import { DAYS_TO_1904 } from '../sheets/cell-text';

/** One of Excel's error values. Functions throw it, and it ends up as a cell's result. */
export class CellError extends Error {}

/** Why a formula has no result here, though it may have one in Excel. No IFERROR catches it. */
export class Unknown extends Error {}

/** `null` is an empty cell. */
export type Scalar = number | string | boolean | null | CellError;

const errors = new Map<string, CellError>();

/** There is one of each, so that `===` compares them. */
export function errorOf(code: string): CellError {
  if (!errors.has(code)) errors.set(code, new CellError(code));
  return errors.get(code)!;
}

export const BAD_VALUE = errorOf('#VALUE!');
export const BAD_REFERENCE = errorOf('#REF!');
export const BAD_NUMBER = errorOf('#NUM!');
export const NOT_FOUND = errorOf('#N/A');
export const BY_ZERO = errorOf('#DIV/0!');

/** The file format is older than these two. */
export function storedAs({ message }: CellError): string {
  return /^#(SPILL|CALC)!$/.test(message) ? BAD_VALUE.message : message;
}

export function fail(error: Error): never {
  throw error;
}

/** Gives the error value that `work` throws as its result. */
export function caught<T>(work: () => T): T | CellError {
  try {
    return work();
  } catch (error) {
    if (error instanceof CellError) return error;
    throw error;
  }
}

/** An array's values, row after row. */
export class Grid {
  #places?: Map<Scalar, number[]>;
  #sorted?: number[];

  constructor(
    readonly height: number,
    readonly width: number,
    readonly values: Scalar[],
  ) {}

  static of(height: number, width: number, at: (row: number, column: number) => Scalar): Grid {
    const values: Scalar[] = [];
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) values.push(at(row, column));
    }
    return new Grid(height, width, values);
  }

  /** A single row or column repeats, as it does when arrays of two sizes meet. */
  at(row: number, column: number): Scalar {
    const [down, across] = [this.height > 1 ? row : 0, this.width > 1 ? column : 0];
    const isInside = down < this.height && across < this.width;
    return isInside ? this.values[down * this.width + across]! : NOT_FOUND;
  }

  /** Where values like this one are, so that a column of lookups reads its table once. */
  placesOf(value: Scalar): number[] {
    if (!this.#places) {
      this.#places = new Map();
      for (const [place, key] of this.values.map(likenessOf).entries()) {
        if (!this.#places.has(key)) this.#places.set(key, []);
        this.#places.get(key)!.push(place);
      }
    }
    return this.#places.get(likenessOf(value)) ?? [];
  }

  get sortedNumbers(): number[] {
    return (this.#sorted ??= numbersIn(this.values).sort((a, b) => a - b));
  }
}

function likenessOf(value: Scalar): Scalar {
  if (typeof value === 'number') return significant(value);
  if (typeof value !== 'string') return value;
  return PLAIN_NUMBER.test(value) ? significant(Number(value)) : value.toLowerCase();
}

export function numbersIn(values: Scalar[]): number[] {
  return values.filter((value): value is number =>
    value instanceof CellError ? fail(value) : typeof value === 'number',
  );
}

/** Excel shows, compares and rounds by 15 digits. */
export function significant(number: number): number {
  return Number.isInteger(number) ? number : Number(number.toPrecision(15));
}

export const PLAIN_NUMBER = /^ *[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)? *$/i;
const YEAR_FIRST = /^(\d{4})\/(\d+)\/(\d+)/;
const YEAR_AND_MONTH = /^(\d{4})[/-](\d\d?)$/;
const DAY_FIRST = /^(1[3-9]|[23]\d)[/.-](\d\d?)[/.-](\d{4})\b/;
const DAY_OR_MONTH_FIRST = /^\s*0?([1-9]|1[0-2])([/.-])(?!0?\1\b)0?([1-9]|1[0-2])\2\d{2,4}\b/;

/** A number, amount, date or time that is written as text. */
export function numberInText(text: string, is1904: boolean): number | undefined {
  if (PLAIN_NUMBER.test(text)) return Number(text);
  if (!/\d/.test(text)) return undefined;
  if (DAY_OR_MONTH_FIRST.test(text)) {
    throw new Unknown(`the date "${text}" is text, which each country's Excel reads its own way`);
  }
  const plain = text
    .trim()
    .replace(YEAR_FIRST, '$1-$2-$3')
    .replace(YEAR_AND_MONTH, '$1-$2-1')
    .replace(DAY_FIRST, '$3-$2-$1');
  const number = parseNumber(plain) ?? parseTime(plain);
  const date = number ? undefined : parseDate(plain);
  return date ? date.value - (is1904 ? DAYS_TO_1904 : 0) : number?.value;
}

export function toNumber(value: Scalar, is1904 = false): number {
  if (typeof value === 'number') return value;
  if (typeof value === 'string') return numberInText(value, is1904) ?? fail(BAD_VALUE);
  return value instanceof CellError ? fail(value) : Number(value);
}

const IN_FULL = new Intl.NumberFormat('en', { useGrouping: false, maximumSignificantDigits: 15 });

export function toText(value: Scalar): string {
  if (value instanceof CellError) throw value;
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (typeof value !== 'number') return value ?? '';
  const inFull = IN_FULL.format(value + 0);
  if (inFull.replace('-', '').length <= 20) return inFull;
  return Number(value.toPrecision(15))
    .toExponential()
    .toUpperCase()
    .replace(/-(\d)$/, '-0$1');
}

export function toBoolean(value: Scalar): boolean {
  if (typeof value !== 'string') return toNumber(value) !== 0;
  return /^(true|false)$/i.test(value) ? /^t/i.test(value) : fail(BAD_VALUE);
}

const ALPHABET = new Intl.Collator('en', { sensitivity: 'accent' });
const KINDS = ['number', 'string', 'boolean'];

/** Numbers come before text, and text before FALSE. An empty cell is the least of the other's kind. */
export function compare(a: Scalar, b: Scalar): number {
  if (a === b) return 0;
  if (a === null) return -compare(b, a);
  b ??= typeof a === 'string' ? '' : typeof a === 'number' ? 0 : false;
  if (typeof a !== typeof b) return KINDS.indexOf(typeof a) - KINDS.indexOf(typeof b);
  if (typeof a === 'string') return ALPHABET.compare(a, b as string);
  const gap = Number(a) - Number(b);
  const isClose = Math.abs(gap) < Math.abs(Number(a)) * 1e-13;
  return isClose ? significant(Number(a)) - significant(Number(b)) : gap;
}

export const COMPARISONS: Record<string, (order: number) => boolean> = {
  '=': (order) => order === 0,
  '<>': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

/** Numbers may differ by `noise` times their size, as programs print the last digit differently. */
export function isSame(a: unknown, b: unknown, noise = 1e-15): boolean {
  if (a instanceof CellError && b instanceof CellError) return storedAs(a) === storedAs(b);
  if (typeof a !== 'number' || typeof b !== 'number') return a === b;
  return Math.abs(a - b) <= noise * Math.abs(a);
}

/** `*` and `?` are wildcards, unless `~` comes before them. */
export function patternOf(text: string): string {
  return text.replace(/~[*?~]|[$()*+.?[\\\]^{|}]/g, (found) =>
    found === '*' ? '[^]*' : found === '?' ? '[^]' : `\\${found.at(-1)}`,
  );
}
