// Cells stay text, exactly as written: no number or date is interpreted.
import Papa from 'papaparse';
import { countLineEnds } from '#protocol/search/passages';
import { isNumeric } from './grid';

/** Where two split a file equally well the earlier wins: in `Café;12,50` the comma is decimal. */
export const DELIMITERS = { '\t': 'Tab', ';': 'Semicolon', ',': 'Comma', '|': 'Bar' } as const;
export type Delimiter = keyof typeof DELIMITERS;

export interface Table {
  delimiter: Delimiter;
  /** Titles and comments above the table. */
  preamble: string[];
  header?: string[];
  rows: string[][];
  /** The line on which each row starts. */
  lines: number[];
  width: number;
  /** Set where the file does not read cleanly, so that cells may be in the wrong place. */
  warning?: string;
}

export interface TableOptions {
  /** The text is only the start of the file. */
  truncated?: boolean;
  /** The reader's choices, in place of a guess. */
  delimiter?: Delimiter;
  hasHeader?: boolean;
}

interface Parsed extends Papa.ParseResult<string[]> {
  lineAt: (offset: number) => number;
}

const EXCEL_HINT = /^"?sep=([\t;,|])"?\n/i;

export function readTable(source: string, options: TableOptions = {}): Table {
  const whole = source.replace(/\r\n?/g, '\n');
  const [hintLine = '', hint] = EXCEL_HINT.exec(whole) ?? [];
  const text = whole.slice(hintLine.length);
  const delimiter = options.delimiter ?? (hint as Delimiter | undefined) ?? guessDelimiter(text);

  const { data, errors, lineAt } = parse(text, delimiter);
  if (options.truncated && data.length > 1) data.pop();
  const lineOf = new Map<string[], number>();
  let line = hint ? 2 : 1;
  for (const row of data) {
    lineOf.set(row, line);
    line += row.reduce((sum, cell) => sum + countLineEnds(cell), 1);
  }
  const records = data.filter(hasContent);
  const usual = usualWidth(records);
  const start = tableStart(records, usual, delimiter);
  const rows = records.slice(start);
  const header = (options.hasHeader ?? !rows[0]?.some(isFigure)) ? rows.shift() : undefined;
  const lines = rows.map((row) => lineOf.get(row)!);
  const badQuote = errors.find((error) => (error.row ?? 0) < data.length);

  return {
    delimiter,
    preamble: records.slice(0, start).map((row) => withoutEmptyTail(row).join(delimiter)),
    header,
    rows,
    lines,
    width: rows.reduce((most, row) => Math.max(most, filledWidth(row)), filledWidth(header ?? [])),
    warning: badQuote
      ? `Line ${lineAt(badQuote.index ?? 0) + (hint ? 1 : 0)} has a quote that is not closed properly, so cells from there on may be misplaced.`
      : overflowWarning(rows, lines, header?.length ?? usual),
  };
}

/** Papa Parse takes a quote after `, ` as text, and would cut that cell at its commas. */
function parse(source: string, delimiter: Delimiter): Parsed {
  const quotedCell = new RegExp(`(^|[${delimiter}]) *("[^"]*(?:""[^"]*)*")`, 'gm');
  const text = source.replace(quotedCell, '$1$2');
  return {
    ...Papa.parse<string[]>(text, { delimiter, newline: '\n' }),
    lineAt: (offset) => text.slice(0, offset).split('\n').length,
  };
}

function guessDelimiter(text: string): Delimiter {
  // A title above the table would count against every delimiter.
  const rows = text.match(/^[^\t;,|\n]*[\t;,|].*/gm)?.join('\n') ?? '';
  const delimitersToGuess = Object.keys(DELIMITERS);
  return Papa.parse(rows, { delimitersToGuess, preview: 1 }).meta.delimiter as Delimiter;
}

/** The commonest number of cells in a row, not counting lines that have no delimiter. */
function usualWidth(rows: string[][]): number {
  const counts = new Map<number, number>();
  for (const { length } of rows) if (length > 1) counts.set(length, (counts.get(length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 1;
}

function tableStart(rows: string[][], width: number, delimiter: Delimiter): number {
  const isTitle = (row: string[]): boolean =>
    filledWidth(row) * 2 <= width && (width > 2 || row.length === 1 || !isFigure(row[0] ?? ''));
  const isComment = (row: string[]): boolean =>
    row.length !== width && row.join(delimiter).startsWith('#');
  const start = rows.findIndex((row) => !isTitle(row) && !isComment(row));
  // Without a header below them, short rows are the table's own first rows.
  return start > 0 && !rows[start]?.some(isFigure) ? start : 0;
}

function overflowWarning(rows: string[][], lines: number[], width: number): string | undefined {
  const index = rows.findIndex((row) => filledWidth(row) > width);
  if (index < 0) return undefined;
  return `Row ${lines[index]} has more cells than the table has columns, so some may be misplaced.`;
}

/** A number that would not name a column, as a year might. */
function isFigure(cell: string): boolean {
  return isNumeric(cell) && !/^(19|20)\d\d$/.test(cell.trim());
}

function hasContent(row: string[]): boolean {
  return filledWidth(row) > 0;
}

function filledWidth(row: string[]): number {
  return row.findLastIndex((cell) => cell.trim() !== '') + 1;
}

function withoutEmptyTail(row: string[]): string[] {
  return row.slice(0, filledWidth(row));
}
