// What SheetJS drops from an XLS file ([MS-XLS]): text boxes, and struck and raised text such as 10⁶.
import { scriptOf } from '../markdown';

interface Font {
  isStruck: boolean;
  script?: 'sup' | 'sub';
}

/** From `start` on, a text is in this font. */
type Run = Font & { start: number };

/** By `row,column`. */
export type CellRuns = Map<string, Run[]>;

const RECORD = { font: 0x31, more: 0x3c, sheet: 0x85, style: 0xe0, strings: 0xfc, end: 0x0a };
const CELL = { text: 0xfd, numbers: 0xbd, number: 0x203, shortNumber: 0x27e, formula: 0x06 };
const SHAPE = { start: 0x5d, text: 0x1b6, note: 0x19 };
const BEGIN = 0x809;
const EXCEL_97 = 0x600;
const PLAIN: Font = { isStruck: false };
const SCRIPTS = [undefined, 'sup', 'sub'] as const;

const isMarked = ({ isStruck, script }: Font): boolean => isStruck || script !== undefined;

/** For each sheet, the cells that have such text. `stream` is the file's "Workbook". */
export function markedCellsOf(stream: Buffer): CellRuns[] {
  if (stream.length < 6 || stream.readUInt16LE(4) !== EXCEL_97) return [];
  const globals = [...recordsFrom(stream, 0)];
  const bodies = (wanted: number): Buffer[] =>
    globals.filter(({ type }) => type === wanted).map(({ body }) => body);
  const fonts = bodies(RECORD.font)
    .map((body): Font => ({ isStruck: (body[2]! & 8) > 0, script: SCRIPTS[body[8]!] }))
    // No font has the number 4.
    .toSpliced(4, 0, PLAIN);
  if (!fonts.some(isMarked)) return [];
  const styles = bodies(RECORD.style).map((body) => fonts[body.readUInt16LE(0)]);
  const first = globals.findIndex(({ type }) => type === RECORD.strings);
  const end = globals.findIndex(({ type }, at) => at > first && type !== RECORD.more);
  const pieces = globals.slice(first, end).map(({ body }) => body);
  const strings = first < 0 ? [] : runsOfStrings(pieces, fonts);

  return bodies(RECORD.sheet).map((sheet) => {
    const cells: CellRuns = new Map();
    for (const { type, body } of recordsFrom(stream, sheet.readUInt32LE(0))) {
      if (!Object.values(CELL).includes(type)) continue;
      const count = type === CELL.numbers ? (body.length - 6) / 6 : 1;
      const own = type === CELL.text ? (strings[body.readUInt32LE(6)] ?? []) : [];
      for (let at = 0; at < count; at++) {
        const font = styles[body.readUInt16LE(4 + at * 6)] ?? PLAIN;
        const runs = own[0]?.start === 0 ? own : [{ ...font, start: 0 }, ...own];
        if (runs.some(isMarked))
          cells.set(`${body.readUInt16LE(0)},${body.readUInt16LE(2) + at}`, runs);
      }
    }
    return cells;
  });
}

export function markedText(text: string, runs: Run[]): string {
  const parts = runs.map(({ start, script, isStruck }, at) => {
    const part = text.slice(start, runs[at + 1]?.start);
    const shifted = part && script ? scriptOf(part, script) : part;
    return part && isStruck ? `~~${shifted}~~` : shifted;
  });
  return parts.join('');
}

/** For each sheet, the text in its boxes and shapes. That of a cell's note is stored in the same way. */
export function textBoxesOf(stream: Buffer): string[][] {
  if (stream.length < 6 || stream.readUInt16LE(4) !== EXCEL_97) return [];
  const sheets = [...recordsFrom(stream, 0)].filter(({ type }) => type === RECORD.sheet);
  return sheets.map((sheet) => {
    const texts: string[] = [];
    let [kind, left] = [0, 0];
    for (const { type, body } of recordsFrom(stream, sheet.body.readUInt32LE(0))) {
      if (type === SHAPE.start) kind = body.readUInt16LE(4);
      if (type === SHAPE.text && kind !== SHAPE.note) {
        left = body.readUInt16LE(10);
        texts.push('');
      }
      if (type !== RECORD.more || left <= 0) continue;
      const piece = body.toString(body[0] ? 'utf16le' : 'latin1', 1);
      texts.push(texts.pop() + piece);
      left -= piece.length;
    }
    return texts;
  });
}

/** Up to the matching end record, without the charts in between, which have their own. */
function* recordsFrom(stream: Buffer, start: number): Generator<{ type: number; body: Buffer }> {
  for (let [at, depth] = [start, 0]; at + 4 <= stream.length;) {
    const type = stream.readUInt16LE(at);
    const body = stream.subarray(at + 4, (at += 4 + stream.readUInt16LE(at + 2)));
    if (type === BEGIN) depth++;
    if (depth <= 1) yield { type, body };
    if (type === RECORD.end && --depth <= 0) return;
  }
}

/** The shared strings go on from record to record. Letters that do so state their width again. */
function runsOfStrings(pieces: Buffer[], fonts: Font[]): Run[][] {
  const all = Buffer.concat(pieces);
  let [at, piece, pieceEnd] = [8, 0, pieces[0]!.length];
  const take = (size: number): number => all.readUIntLE((at += size) - size, size);
  const strings: Run[][] = [];
  while (at + 3 <= all.length && strings.length < all.readUInt32LE(4)) {
    let [left, flags] = [take(2), take(1)];
    const [count, readingAid] = [flags & 8 ? take(2) : 0, flags & 4 ? take(4) : 0];
    while (left > 0) {
      while (at > pieceEnd) pieceEnd += pieces[++piece]!.length;
      if (at === pieceEnd) flags = take(1);
      else {
        const width = 1 + (flags & 1);
        const letters = Math.min(left, Math.ceil((pieceEnd - at) / width));
        [at, left] = [at + letters * width, left - letters];
      }
    }
    strings.push(
      Array.from({ length: count }, () => ({ start: take(2), ...(fonts[take(2)] ?? PLAIN) })),
    );
    at += readingAid;
  }
  return strings;
}
