import readWorkbook from 'read-excel-file/node';
import { formatCount } from '#protocol/format';

/** The digits that a spreadsheet shows. The rest of a stored number is binary noise. */
const SIGNIFICANT_DIGITS = 15;

/** Each sheet as CSV under its name. A formula gives the value that was saved with it. */
export async function* convert(bytes: Buffer): AsyncGenerator<string> {
  for (const { sheet, data } of await readWorkbook(bytes, { trim: false })) {
    yield `[Sheet "${sheet}", ${formatCount(data.length, 'row')}]\n`;
    for (const row of data) yield `${row.map(fieldOf).join(',')}\n`;
  }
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

/** A spreadsheet has no time zone, and keeps a time of day as a fraction of its day zero. */
function dateOf(date: Date): string {
  const stamp = new Date(Math.round(date.getTime() / 1000) * 1000).toISOString();
  const [day, time] = [stamp.slice(0, 10), stamp.slice(11, 19)];
  if (day === '1899-12-30') return time;
  return time === '00:00:00' ? day : `${day} ${time}`;
}
