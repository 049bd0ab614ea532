// Under its mark, a sheet is a Markdown table that keeps the sheet's own row numbers and column
// letters. Empty rows, long runs of empty columns, and empty cells that end a row are left out.
//
//   [Sheet "Sales", 3 rows]
//
//   |  | A | B (hidden) |
//   |-|-|-|
//   | 1 | Item | Rate |
//   | 3 (hidden) | Tea \| green | 4.25% [Note: From March] |
import { parseMark } from './document-marks';

const REMARK_KINDS = ['Exact', 'Formula', 'Link', 'Merged', 'Note', 'Style'] as const;

/** What a cell holds besides the text that it shows. */
export interface Remark {
  kind: (typeof REMARK_KINDS)[number];
  text: string;
}

/** Ends the last sheet, where something is said of them all. */
export const WHOLE_WORKBOOK = '[The whole workbook]';
export const UNCALCULATED: Remark = { kind: 'Formula', text: 'not calculated' };
/** The `Style` of text that reads like a number, a date or a truth value. A range may follow " in ". */
export const AS_TEXT = 'stored as text';

export interface SheetRow {
  /** From 1, as the sheet counts. */
  number: number;
  isHidden: boolean;
  /** In the order of the table's columns. */
  cells: { text: string; remarks: Remark[] }[];
}

export interface SheetTable {
  name: string;
  note?: string;
  columns: { letters: string; isHidden: boolean }[];
  /** One line for each row, left for `parseRow`, so that only the rows in view cost anything. */
  rowLines: string[];
  /** The Markdown below the table: charts, pictures, text boxes, the header and the footer. */
  rest: string;
}

export const HIDDEN = ' (hidden)';

const REMARK_START = `\\[(?=(?:${REMARK_KINDS.join('|')}): )`;
const SPECIAL = new RegExp(`\\r\\n?|[\\n|]|\\\\(?=[\\\\|[<\\r\\n])|<(?=br>)|${REMARK_START}`, 'g');
const BEFORE_REMARK = new RegExp(` ${REMARK_START}`);

export function escapeCell(text: string): string {
  return text.replace(SPECIAL, (found) => (/[\r\n]/.test(found) ? '<br>' : `\\${found}`));
}

function unescapeCell(cell: string): string {
  return cell.replace(/\\([\\|[<])|<br>/g, (_, escaped?: string) => escaped ?? '\n');
}

/** Goes after the cell's escaped text. */
export function remarkOf({ kind, text }: Remark): string {
  return ` [${kind}: ${escapeCell(text)}]`;
}

function fieldsOf(line: string): string[] {
  return line.slice(2, -2).split(' | ');
}

export function parseRow(line: string): SheetRow {
  const [label = '', ...fields] = fieldsOf(line);
  const cells = fields.map((field) => {
    const [text = '', ...rest] = field.split(BEFORE_REMARK);
    const remarks = rest.map((remark) => {
      const kind = remark.slice(0, remark.indexOf(':')) as Remark['kind'];
      return { kind, text: unescapeCell(remark.slice(kind.length + 2, -1)) };
    });
    return { text: unescapeCell(text), remarks };
  });
  return { number: parseInt(label), isHidden: label.endsWith(HIDDEN), cells };
}

export function parseSheets(markdown: string): SheetTable[] {
  const [sheets = ''] = markdown.split(`\n${WHOLE_WORKBOOK}\n`, 1);
  return sheets.split(/(?<=\n)(?=\[Sheet ")/).flatMap((part) => {
    const [first = '', , ...lines] = part.split('\n');
    const mark = parseMark(first);
    if (mark?.kind !== 'sheet') return [];
    const hasTable = lines[0]?.startsWith('|  | ');
    const table = hasTable ? lines.splice(0, [...lines, ''].indexOf('')) : [];
    const [header = '', , ...rowLines] = table;
    const columns = fieldsOf(header)
      .slice(1)
      .map((label) => ({ letters: label.replace(HIDDEN, ''), isHidden: label.endsWith(HIDDEN) }));
    return { name: mark.name, note: mark.note, columns, rowLines, rest: lines.join('\n').trim() };
  });
}

/** "A" for 0. */
export function lettersOf(column: number): string {
  const last = String.fromCharCode(65 + (column % 26));
  return column < 26 ? last : lettersOf(Math.floor(column / 26) - 1) + last;
}
