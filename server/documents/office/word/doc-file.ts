// Where a Word 97 file keeps its text and the settings of each character and paragraph ([MS-DOC]).
import { decodeCodePage } from '../code-pages';
import type { CompoundFile } from '../compound-file';
import { damaged, passwordProtected, unsupported } from '../refusals';

/** The tables that the file's header points to, by their place in it. */
const TABLES = {
  styles: 1,
  footnoteMarks: 2,
  footnote: 3,
  commentMarks: 4,
  comment: 5,
  margins: 11,
  characters: 12,
  paragraphs: 13,
  fonts: 15,
  pieces: 33,
  commenters: 36,
  shapes: 40,
  marginShapes: 41,
  endnoteMarks: 46,
  endnote: 47,
  drawings: 50,
  revisers: 51,
  textBox: 56,
  marginTextBox: 58,
  lists: 73,
  listUses: 74,
};
/** The stories, in the order in which they follow one another in the text. */
const STORIES = [
  'body',
  'footnote',
  'margins',
  'macros',
  'comment',
  'endnote',
  'textBox',
  'marginTextBox',
] as const;
const FIRST_97_VERSION = 0xc0;
const FLAGS = { encrypted: 0x100, secondTable: 0x200 };
const NARROW = 0x40000000;
const PAGE_BYTES = 512;

export type Table = keyof typeof TABLES;
export type StoryName = (typeof STORIES)[number];

export interface Range {
  start: number;
  end: number;
  data: Buffer;
}

export class DocFile {
  readonly main: Buffer;
  readonly data: Buffer;
  readonly text: string;
  readonly #tables: Buffer;
  readonly #pieces: (Range & { at: number; width: number })[];
  readonly #characters: Range[];
  readonly #paragraphs: Range[];

  constructor(file: CompoundFile) {
    this.main = file.read('WordDocument');
    this.data = file.read('Data');
    const flags = this.main.readUInt16LE(10);
    if (flags & FLAGS.encrypted) throw passwordProtected();
    if (this.main.readUInt16LE(2) < FIRST_97_VERSION)
      throw unsupported('from Word 95 or earlier', 'Save it as DOCX or PDF');
    this.#tables = file.read(flags & FLAGS.secondTable ? '1Table' : '0Table');
    let pieces = this.table('pieces');
    while (pieces[0] === 1) pieces = pieces.subarray(3 + pieces.readUInt16LE(1));
    this.#pieces = rangesOf(pieces.subarray(5), 8).map((piece) => {
      const at = piece.data.readUInt32LE(2);
      return {
        ...piece,
        ...(at & NARROW ? { at: (at - NARROW) / 2, width: 1 } : { at, width: 2 }),
      };
    });
    const texts = this.#pieces.map(({ start, end, at, width }) => {
      const bytes = this.main.subarray(at, at + (end - start) * width);
      return width === 1 ? decodeCodePage(bytes, 1252) : bytes.toString('utf16le');
    });
    this.text = texts.join('');
    if (this.text.length < this.startOf('footnote')) throw damaged('its text ends early');
    this.#characters = this.#settings('characters', 1, (page, at) =>
      page.subarray(at + 1, at + 1 + page[at]!),
    );
    this.#paragraphs = this.#settings('paragraphs', 13, (page, at) =>
      page[at]
        ? page.subarray(at + 1, at + page[at] * 2)
        : page.subarray(at + 2, at + 2 + page[at + 1]! * 2),
    );
  }

  /** `isOpenEnded` is for the one table whose stated length leaves out what follows it. */
  table(name: Table, isOpenEnded = false): Buffer {
    const entry = 0x9a + TABLES[name] * 8;
    const [at, length] = [this.main.readUInt32LE(entry), this.main.readUInt32LE(entry + 4)];
    return this.#tables.subarray(at, isOpenEnded && length ? undefined : at + length);
  }

  startOf(story: StoryName): number {
    const before = STORIES.slice(0, STORIES.indexOf(story));
    return before.reduce((sum, _, index) => sum + this.main.readUInt32LE(0x4c + index * 4), 0);
  }

  /** The settings of the character at `index`, and the index up to which they hold. */
  characterAt(index: number): { settings: Buffer | undefined; end: number } {
    const { start, end, at, width } = rangeAt(this.#pieces, index)!;
    const run = rangeAt(this.#characters, at + (index - start) * width);
    const runEnd = run ? start + Math.ceil((run.end - at) / width) : index + 1;
    return { settings: run?.data, end: Math.min(end, runEnd) };
  }

  /** The number of the style, then the settings, of the paragraph that ends at `index`. */
  paragraphAt(index: number): Buffer | undefined {
    const { start, at, width } = rangeAt(this.#pieces, index)!;
    return rangeAt(this.#paragraphs, at + (index - start) * width)?.data;
  }

  #settings(name: Table, entryBytes: number, read: (page: Buffer, at: number) => Buffer): Range[] {
    return rangesOf(this.table(name), 4).flatMap(({ data }) => {
      const start = (data.readUInt32LE(0) & 0x3fffff) * PAGE_BYTES;
      const page = this.main.subarray(start, start + PAGE_BYTES);
      const entries = page.subarray(0, 4 + page.readUInt8(PAGE_BYTES - 1) * (4 + entryBytes));
      return rangesOf(entries, entryBytes).map((run) => ({
        ...run,
        data: run.data[0] ? read(page, run.data[0] * 2) : Buffer.alloc(0),
      }));
    });
  }
}

/** Most tables are a list of positions, then a record of `size` bytes for each gap between them. */
export function rangesOf(table: Buffer, size: number): Range[] {
  const count = Math.max(0, Math.floor((table.length - 4) / (4 + size)));
  return Array.from({ length: count }, (_, index) => {
    const at = (count + 1) * 4 + index * size;
    return {
      start: table.readUInt32LE(index * 4),
      end: table.readUInt32LE(index * 4 + 4),
      data: table.subarray(at, at + size),
    };
  });
}

function rangeAt<T extends Range>(ranges: T[], position: number): T | undefined {
  for (let low = 0, high = ranges.length; low < high;) {
    const middle = (low + high) >> 1;
    if (position < ranges[middle]!.start) high = middle;
    else if (position >= ranges[middle]!.end) low = middle + 1;
    else return ranges[middle];
  }
}

/** Strings that each start with their length. */
export function stringsOf(bytes: Buffer, most = Infinity): string[] {
  const strings: string[] = [];
  for (let at = 0; at + 2 <= bytes.length && strings.length < most;) {
    const start = at + 2;
    strings.push(bytes.toString('utf16le', start, (at = start + bytes.readUInt16LE(at) * 2)));
  }
  return strings;
}
