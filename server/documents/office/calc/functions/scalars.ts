// Operators, and the commonest functions of single numbers, texts and dates.
import { dateFromSerial, format } from 'numfmt';
import { DAYS_TO_1904, LAST_DAY, serialOf } from '../../sheets/cell-text';
import type { Definition, Scope } from '../scope';
import { BAD_NUMBER, BAD_VALUE, BY_ZERO, compare, COMPARISONS, fail, Unknown } from '../values';
import { numberInText, patternOf, significant, toNumber, toText, type Scalar } from '../values';

/** Excel takes a sum that is only binary noise for 0. */
export function add(a: number, b: number): number {
  return Math.abs(a + b) < Math.abs(a) * 1e-15 ? 0 : a + b;
}

/** By its decimal digits, so 1.005 goes up. `whole` makes a whole number of a positive one. */
export function rounded(whole: (size: number) => number, number: number, digits = 0): number {
  const up = 10 ** Math.trunc(Math.max(digits, 0));
  const down = 10 ** Math.trunc(Math.max(-digits, 0));
  const size = (whole(significant((Math.abs(number) * up) / down)) * down) / up;
  return Number.isFinite(size) ? Math.sign(number) * size : number;
}

function rounding(whole: (size: number) => number): Definition {
  return ['number number?', (number: number, digits?: number) => rounded(whole, number, digits)];
}

function atLeast(least: number, count: number): number {
  return count < least ? fail(BAD_VALUE) : Math.trunc(count);
}

/** FIND and SEARCH. `indexIn` looks in the text from the start on. */
function finding(indexIn: (text: string, part: string) => number): Definition {
  const find = (part: string, text: string, start = 1): Scalar => {
    const index = indexIn(text.slice(atLeast(1, start) - 1), part);
    return index < 0 || start > text.length + 1 ? BAD_VALUE : index + Math.trunc(start);
  };
  return ['text text number?', find];
}

export function shiftOf({ book }: Scope): number {
  return book.is1904 ? DAYS_TO_1904 : 0;
}

function datePart(index: number): Definition {
  return [
    'scope number',
    (scope: Scope, serial: number) =>
      serial < 0 || serial >= LAST_DAY + 1
        ? BAD_NUMBER
        : dateFromSerial(serial + shiftOf(scope))[index]!,
  ];
}

function date(scope: Scope, ...parts: number[]): Scalar {
  const [year, month, day] = parts.map(Math.floor) as [number, number, number];
  const first = new Date(Date.UTC(year < 1900 ? year + 1900 : year, month - 1));
  if (year < 0 || !(first.getUTCFullYear() <= 9999)) return BAD_NUMBER;
  const serial = serialOf(first.toISOString(), scope.book.is1904)! + day - 1;
  return serial < 0 || serial > LAST_DAY ? BAD_NUMBER : serial;
}

/** Some months on: the same day, or the month's last. */
function monthsOn(isLastDay: boolean): Definition {
  return [
    'scope number number',
    (scope: Scope, serial: number, months: number) => {
      if (serial < 0) return BAD_NUMBER;
      const [year, month, day] = dateFromSerial(Math.floor(serial) + shiftOf(scope));
      const on = (more: number, day: number): number =>
        toNumber(date(scope, year!, month! + Math.trunc(months) + more, day));
      return isLastDay ? on(1, 0) : Math.min(on(0, day!), on(1, 0));
    },
  ];
}

function now({ book, found }: Scope): number {
  found.isVolatile = true;
  const here = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  return serialOf(here.toISOString(), book.is1904)!;
}

function text(scope: Scope, value: Scalar, pattern: string): string {
  const number = typeof value === 'string' ? numberInText(value, scope.book.is1904) : (value ?? 0);
  const codes = pattern.replace(/"[^"]*"|\\.|\[[^\]]*\]|general|am?\/pm?/gi, '');
  // Such as German "TT.MM.JJJJ".
  if (/[afjkt]{2}/i.test(codes))
    throw new Unknown(`the format "${pattern}" is not English Excel's`);
  const shift =
    (/[ymd]/i.test(codes) && !codes.includes(':')) || /[yd]/i.test(codes) ? shiftOf(scope) : 0;
  try {
    const shown = typeof number === 'number' ? number + shift : value;
    return (
      pattern &&
      format(pattern, shown, { nbsp: false, dateErrorThrows: true, dateSpanLarge: false })
    );
  } catch {
    throw BAD_VALUE;
  }
}

export const SCALARS = Object.freeze<Record<string, Definition>>({
  ...Object.fromEntries(
    Object.entries(COMPARISONS).map(([sign, holds]) => {
      return [sign, ['value value', (a: Scalar, b: Scalar) => holds(compare(a, b))] as const];
    }),
  ),
  '+': ['number number', add],
  '-': ['number number', (a: number, b: number) => add(a, -b)],
  '*': ['number number', (a: number, b: number) => a * b],
  '/': ['number number', (a: number, b: number) => (b === 0 ? BY_ZERO : a / b)],
  '^': [
    'number number',
    (a: number, b: number) => (a !== 0 || b > 0 ? a ** b : b < 0 ? BY_ZERO : BAD_NUMBER),
  ],
  '&': ['text text', (a: string, b: string) => a + b],
  '%': ['number', (number: number) => number / 100],
  'U-': ['number', (number: number) => 0 - number],
  'U+': ['range', (value: Scalar) => value],
  ABS: ['number', Math.abs],
  INT: ['number', (number: number) => Math.floor(significant(number))],
  MOD: [
    'number number',
    (a: number, b: number) => (b === 0 ? BY_ZERO : add(a, -b * Math.floor(significant(a / b)))),
  ],
  ROUND: rounding(Math.round),
  ROUNDUP: rounding(Math.ceil),
  ROUNDDOWN: rounding(Math.floor),
  TRUNC: rounding(Math.floor),
  CONCATENATE: ['text text*', (...parts: string[]) => parts.join('')],
  LEN: ['text', (text: string) => text.length],
  LEFT: ['text number?', (text: string, count = 1) => text.slice(0, atLeast(0, count))],
  RIGHT: [
    'text number?',
    (text: string, count = 1) => text.substring(text.length - atLeast(0, count)),
  ],
  MID: [
    'text number number',
    (text: string, start: number, count: number) =>
      text.slice(atLeast(1, start) - 1).slice(0, atLeast(0, count)),
  ],
  LOWER: ['text', (text: string) => text.toLowerCase()],
  UPPER: ['text', (text: string) => text.replace(/[^ß]+/g, (part) => part.toUpperCase())],
  TRIM: ['text', (text: string) => text.replace(/^ +| +$| +(?= )/g, '')],
  FIND: finding((text, part) => text.indexOf(part)),
  SEARCH: finding((text, part) => text.search(new RegExp(patternOf(part), 'i'))),
  TEXT: ['scope value text', text],
  VALUE: [
    'scope value',
    ({ book }: Scope, value: Scalar) =>
      toNumber(typeof value === 'boolean' ? toText(value) : value, book.is1904),
  ],
  DATEVALUE: [
    'scope text',
    ({ book }: Scope, text: string) =>
      Number.isNaN(Number(text)) ? Math.floor(toNumber(text, book.is1904)) : BAD_VALUE,
  ],
  HYPERLINK: ['value value?', (address: Scalar, label: Scalar = address) => label],
  DATE: ['scope number number number', date],
  EDATE: monthsOn(false),
  EOMONTH: monthsOn(true),
  YEAR: datePart(0),
  MONTH: datePart(1),
  DAY: datePart(2),
  HOUR: datePart(3),
  MINUTE: datePart(4),
  SECOND: datePart(5),
  NOW: ['scope', now],
  TODAY: ['scope', (scope: Scope) => Math.floor(now(scope))],
});
