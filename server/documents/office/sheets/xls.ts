// Excel's other formats, by way of SheetJS: XLS, XLSB and the XML of Excel 2003.
import type { CellObject, WorkBook, WorkSheet } from '@e965/xlsx';
import { messageOf } from '#protocol/errors';
import { escapeCell } from '#protocol/sheet-rows';
import { sheetJs } from '../compound-file';
import { asideOf, escapeText, type Block } from '../markdown';
import { leftOut } from '../pictures';
import { passwordProtected } from '../refusals';
import { numberWriter, uncalculated, type NumberWriter } from './cell-text';
import { ValuesAsText } from './runs';
import { Sheet } from './sheet';
import { markedCellsOf, markedText, textBoxesOf, type CellRuns } from './xls-text';

const DRAWN_PART = /^xl\/(charts|media)\//;
/** The header of the record that starts a chart in an XLS file. */
const CHART_START = Buffer.from('0908100000062000', 'hex');
/** The class of the record in which an XLS file keeps each of its pictures. */
const PICTURE_STORE = Buffer.from('07f0', 'hex');

interface Container {
  /** What the zip holds, if the workbook is one. */
  parts?: string[];
  /** The "Workbook" stream, if it is a compound file. */
  stream?: Buffer;
}

export function readXls(bytes: Buffer, { parts, stream }: Container = {}): Block[] {
  const book = parse(bytes);
  const marked = stream ? markedCellsOf(stream) : [];
  const boxes = stream ? textBoxesOf(stream) : [];
  const is1904 = Boolean(book.Workbook?.WBProps?.date1904);
  const writers = new Map<string, NumberWriter>();
  const writerOf = (pattern: string): NumberWriter => {
    if (!writers.has(pattern)) writers.set(pattern, numberWriter(pattern, is1904));
    return writers.get(pattern)!;
  };
  const sheets = book.SheetNames.flatMap((name, index) => {
    const sheet = sheetOf(book.Sheets[name] ?? {}, writerOf, marked[index]);
    for (const text of boxes[index] ?? []) sheet.extras.push(asideOf('Text box', escapeText(text)));
    return sheet.toBlocks(name, Boolean(book.Workbook?.Sheets?.[index]?.Hidden));
  });
  const hasDrawings = parts?.some((part) => DRAWN_PART.test(part)) ?? drawsAnything(bytes);
  return [...sheets, hasDrawings ? leftOut("This workbook's charts and pictures") : ''];
}

function drawsAnything(bytes: Buffer): boolean {
  const startsStore = (kind: number): boolean =>
    bytes.includes(Buffer.from([kind * 16 + 2, 0, ...PICTURE_STORE]));
  return bytes.includes(CHART_START) || [2, 3, 5, 6, 7].some(startsStore);
}

function parse(bytes: Buffer): WorkBook {
  try {
    // Hidden rows and columns come only with `cellStyles`.
    const wanted = { cellNF: true, cellStyles: true, cellText: false, cellHTML: false };
    return sheetJs.read(bytes, { dense: true, ...wanted });
  } catch (error) {
    throw /password|encrypt/i.test(messageOf(error)) ? passwordProtected() : error;
  }
}

function sheetOf(
  source: WorkSheet,
  writerOf: (pattern: string) => NumberWriter,
  marked?: CellRuns,
): Sheet {
  const sheet = new Sheet();
  if (source['!type'] === 'chart') {
    sheet.extras.push(leftOut('Chart'));
    return sheet;
  }
  const texts = new ValuesAsText();
  source['!data']?.forEach((cells, row) =>
    cells.forEach((cell: CellObject | undefined, column) => {
      if (!cell) return;
      if (typeof cell.v === 'string' && !cell.f) texts.add({ row, column }, cell.v);
      const runs = marked?.get(`${row},${column}`);
      if (runs && typeof cell.v === 'string') sheet.setText(row, column, markedText(cell.v, runs));
      else {
        sheet.append(row, column, textOf(cell, writerOf));
        if (runs?.[0]?.isStruck) sheet.remark({ row, column }, 'Style', 'struck out');
      }
      sheet.remark({ row, column }, 'Link', cell.l?.Target ?? '');
      for (const { a: author, t: text } of cell.c ?? [])
        sheet.note({ row, column }, author, text ?? '');
    }),
  );
  texts.remarkOn(sheet);
  source['!rows']?.forEach((row, at) => row?.hidden && sheet.hiddenRows.add(at));
  source['!cols']?.forEach((column, at) => column?.hidden && sheet.hiddenColumns.add(at));
  for (const { s: first, e: last } of source['!merges'] ?? []) {
    sheet.merge({ row: first.r, column: first.c }, { row: last.r, column: last.c });
  }
  return sheet;
}

function textOf(cell: CellObject, writerOf: (pattern: string) => NumberWriter): string {
  const { t: type, v: value, z: pattern = '', f: formula } = cell;
  if (value === undefined || Number.isNaN(value)) return formula ? uncalculated(formula) : '';
  if (type === 'e') return sheetJs.utils.format_cell(cell);
  if (type === 'b') return value ? 'TRUE' : 'FALSE';
  if (typeof value !== 'number') return escapeCell(String(value));
  return writerOf(String(pattern))(value);
}
