// A number as its cell shows it, but with dates as ISO and with no digit lost.
import { format, getFormatFromId } from 'numfmt';
import { escapeCell, remarkOf, UNCALCULATED } from '#protocol/sheet-rows';
import { childOf, elementsOf, indexBy, type Element } from '../xml';

/** The digits that a spreadsheet shows. The rest of a stored number is binary noise. */
const SIGNIFICANT_DIGITS = 15;
const DAY_MS = 86_400_000;
const DAY_ZERO = Date.UTC(1899, 11, 30);
export const DAYS_TO_1904 = 1462;
/** Excel counts a 29 February 1900, which never was. */
const FALSE_LEAP_DAY = 60;
export const LAST_DAY = 2_958_465;
/** Under a format with no date, a value this small is a total of hours and not a day in 1900. */
const MOST_DAYS_AS_HOURS = 365;

/** Gives a number's cell, escaped and with its remarks. */
export type NumberWriter = (value: number) => string;

export function builtInFormat(id: number): string {
  // These vary with the East Asian or Thai locale, but each is always a date or always a time.
  if (id === 32 || id === 33 || id === 75 || id === 76) return 'h:mm:ss';
  if ((id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81)) return 'y-m-d';
  return getFormatFromId(id) || 'General';
}

/** The number format of each of a workbook's cell styles. */
export function formatsOf(styles: Element | undefined): string[] {
  const formats = indexBy(elementsOf(childOf(styles, 'numFmts')), 'numFmtId');
  return elementsOf(childOf(styles, 'cellXfs')).map(
    ({ attributes: { numFmtId = '0' } }) =>
      formats.get(numFmtId)?.attributes.formatCode ?? builtInFormat(Number(numFmtId)),
  );
}

export function numberWriter(pattern: string, is1904: boolean): NumberWriter {
  if (/^(general|@|)$/i.test(pattern)) return exactOf;
  const codes = pattern.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|e[+-]/gi, '');
  if (!/[ymdhse]/i.test(codes)) {
    // In `[$€-407]` the locale is the symbol's. Applied to the digits, 1.234 could mean either.
    const plain = pattern.replace(/(?<=\[\$[^\]-]*)-[^\]]*/g, '').replaceAll('[$]', '');
    return (value) => withDigits(shownOf(plain, value), value);
  }
  const isElapsed = codes.includes('[');
  const hasDate = /[yde]|mmm/i.test(codes) || !/[hs]/i.test(codes);
  const unit = /s\.0/i.test(codes) ? 1 : 1000;
  const days = new Map<number, string>();
  return (value) => {
    if (!(Math.abs(value) <= LAST_DAY)) return exactOf(value);
    const ms = Math.round((value * DAY_MS) / unit) * unit;
    const isTime = hasDate ? value >= 0 && value < 1 && !is1904 : value < MOST_DAYS_AS_HOURS;
    if (isElapsed || isTime) return clockOf(ms);
    const day = Math.floor(ms / DAY_MS);
    if (!days.has(day)) days.set(day, dayOf(day, is1904));
    const time = ms - day * DAY_MS;
    return time ? `${days.get(day)} ${clockOf(time)}` : days.get(day)!;
  };
}

function shownOf(pattern: string, value: number): string {
  const shown = format(pattern, value, { throws: false, invalid: '', nbsp: false });
  return shown.trim().replace(/ {2,}/g, ' ');
}

function exactOf(value: number): string {
  const text = String(value);
  const isExact = text.length <= SIGNIFICANT_DIGITS || Number.isInteger(value);
  return isExact ? text : String(Number(value.toPrecision(SIGNIFICANT_DIGITS)));
}

/** Adds the stored number where the cell rounds it, hides it, or shows its sign by colour alone. */
export function withDigits(shown: string, value: number): string {
  const exact = exactOf(value);
  if (!shown) return exact;
  const digits = exact.replace(/e.*|\D/g, '').replace(/^0+|0+$/g, '');
  const isWhole = shown.replace(/\D/g, '').includes(digits) && (value >= 0 || /[-−(]/.test(shown));
  return escapeCell(shown) + (isWhole ? '' : remarkOf({ kind: 'Exact', text: exact }));
}

function dayOf(serial: number, is1904: boolean): string {
  const shift = is1904 ? DAYS_TO_1904 : Number(serial > 0 && serial < FALSE_LEAP_DAY);
  return new Date(DAY_ZERO + (serial + shift) * DAY_MS).toISOString().split('T')[0]!;
}

/** The number that a cell stores for a date, a time of day, or both, in ISO 8601. */
export function serialOf(text: string, is1904: boolean): number | undefined {
  const [, day, clock] =
    /^(\d{4}-\d\d-\d\d)?(?:(?:^|[T ])(\d\d:\d\d(?::[\d.]+)?)Z?)?$/.exec(text) ?? [];
  const ms = Date.parse(`${day ?? '1899-12-30'}T${clock ?? '00:00'}Z`);
  const serial = (ms - DAY_ZERO) / DAY_MS;
  if (Number.isNaN(ms) || !(day ?? clock)) return undefined;
  if (!day) return serial;
  // JavaScript takes 30 February for a day in March.
  if (!new Date(ms).toISOString().startsWith(day)) return undefined;
  return serial - (is1904 ? DAYS_TO_1904 : Number(serial <= FALSE_LEAP_DAY));
}

export function clockOf(ms: number): string {
  if (ms < 0) return `-${clockOf(-ms)}`;
  const hours = String(Math.floor(ms / 3_600_000)).padStart(2, '0');
  return hours + new Date(ms).toISOString().slice(13, ms % 1000 ? 23 : 19);
}

/** For a date, time or duration that is stored as ISO 8601 text. */
export function fromIso(text: string): string {
  const duration = /^(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?$/.exec(text);
  if (duration) {
    const [days, hours, minutes, seconds] = duration.slice(2).map((part) => Number(part ?? 0));
    const total = ((days! * 24 + hours!) * 60 + minutes!) * 60 + seconds!;
    return duration[1] + clockOf(Math.round(total * 1000));
  }
  return text
    .replace(/(\.0+)?Z?$/, '')
    .replace(/^(1899-12-3[01])?T|T00:00(:00)?$/, '')
    .replace('T', ' ');
}

export function uncalculated(formula: string): string {
  return escapeCell(`=${formula.replace(/^=/, '')}`) + remarkOf(UNCALCULATED);
}
