import { unzipSync, zipSync } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import { formatCount } from '#protocol/format';

/** The digits that a spreadsheet shows. The rest of a stored number is binary noise. */
const SIGNIFICANT_DIGITS = 15;
const DAY_ZERO = Date.UTC(1899, 11, 30);
/** A value in the year after day zero is a total of hours, not a date in 1900. */
const MOST_HOURS = 365 * 24;
const ERROR_CELL = /(<c [^>]*)t="e"/g;
const UNCALCULATED_CELL =
  /<c (r="\w+")(?![^>]*t="str")[^>]*><f[^>/]*>([^<]+)<\/f>(?:<v ?\/>|<v><\/v>)?<\/c>/g;

/** Each sheet as CSV under its name. A formula gives the value that was saved with it. */
export async function* convert(bytes: Buffer): AsyncGenerator<string> {
  for (const { sheet, data } of await readWorkbook(withoutSilentCells(bytes), { trim: false })) {
    yield `[Sheet "${sheet}", ${formatCount(data.length, 'row')}]\n`;
    for (const row of data) yield `${row.map(fieldOf).join(',')}\n`;
  }
}

/** The parser reads `#DIV/0!`, and a formula saved with no value, as blanks. This makes them text. */
function withoutSilentCells(workbook: Buffer): Buffer {
  const parts = unzipSync(workbook, { filter: ({ name }) => /\.(xml|rels)$/.test(name) });
  let isChanged = false;
  for (const [name, part] of Object.entries(parts)) {
    if (!name.includes('worksheets/')) continue;
    const xml = Buffer.from(part.buffer, part.byteOffset, part.length).toString('latin1');
    const mended = xml
      .replace(UNCALCULATED_CELL, '<c $1 t="str"><v>=$2</v></c>')
      .replace(ERROR_CELL, '$1t="str"');
    if (mended === xml) continue;
    parts[name] = Buffer.from(mended, 'latin1');
    isChanged = true;
  }
  return isChanged ? Buffer.from(zipSync(parts, { level: 0 })) : workbook;
}

function fieldOf(cell: unknown): string {
  if (cell instanceof Date) return dateOf(cell);
  if (typeof cell === 'boolean') return cell ? 'TRUE' : 'FALSE';
  if (typeof cell === 'number') {
    return String(Number.isInteger(cell) ? cell : Number(cell.toPrecision(SIGNIFICANT_DIGITS)));
  }
  if (typeof cell !== 'string') return '';
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/** A spreadsheet has no time zone, and keeps a time or a duration as days since its day zero. */
function dateOf(date: Date): string {
  const rounded = Math.round(date.getTime() / 1000) * 1000;
  const stamp = new Date(rounded).toISOString();
  const [day, time] = [stamp.slice(0, 10), stamp.slice(11, 19)];
  const hours = Math.floor((rounded - DAY_ZERO) / 3_600_000);
  if (hours >= 0 && hours < MOST_HOURS) return String(hours).padStart(2, '0') + time.slice(2);
  return time === '00:00:00' ? day : `${day} ${time}`;
}
