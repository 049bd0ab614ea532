// Turns a Word 97 file's settings, styles and lists into those of WordprocessingML.
import { elementOf, settingsOf, type Element } from '../xml';
import {
  paragraphSettingsOf,
  runSettingsOf,
  type ParagraphFormat,
  type RowFormat,
  type RunFormat,
} from './builder';
import { stringsOf, type DocFile } from './doc-file';

const CODE = {
  deleted: 0x0800,
  inserted: 0x0801,
  isForm: 0x0806,
  isObject: 0x080a,
  bold: 0x0835,
  italic: 0x0836,
  strike: 0x0837,
  hidden: 0x083c,
  shift: 0x2a48,
  doubleStrike: 0x2a53,
  inserter: 0x4804,
  deleter: 0x4863,
  style: 0x4a30,
  font: 0x4a4f,
  place: 0x6a03,
  symbol: 0x6a09,
  inTable: 0x2416,
  endsRow: 0x2417,
  endsInnerCell: 0x244b,
  endsInnerRow: 0x244c,
  level: 0x260a,
  outline: 0x2640,
  list: 0x460b,
  elsewhere: 0x6646,
  nesting: 0x6649,
  row: 0xd608,
  verticalMerge: 0xd62b,
};
/** By the top three bits of a setting's code. A size of 0 says that the value starts with its own. */
const SIZES = [1, 1, 2, 4, 2, 2, 0, 3];
const AS_IN_STYLE = 0x80;
const SHIFTS = ['baseline', 'superscript', 'subscript'];
const NUMERALS: Record<number, string> = {
  1: 'upperRoman',
  2: 'lowerRoman',
  3: 'upperLetter',
  4: 'lowerLetter',
  5: 'ordinal',
  11: 'japaneseCounting',
  18: 'decimalEnclosedCircle',
  22: 'decimalZero',
  23: 'bullet',
  37: 'chineseCounting',
  39: 'chineseCounting',
  255: 'none',
};
const TITLE_STYLE = 62;

export interface Character extends RunFormat {
  symbol?: string;
  /** Where its picture or form field is kept. */
  place?: number;
  special?: 'form' | 'object';
}

export interface Paragraph extends ParagraphFormat {
  endsInnerCell?: boolean;
  /** Only on the empty paragraph that ends a row. */
  row?: RowFormat;
}

export class Formats {
  readonly #fonts: string[] = [];
  readonly #revisers: string[];

  constructor(private readonly file: DocFile) {
    this.#revisers = stringsOf(file.table('revisers').subarray(6));
    const fonts = file.table('fonts');
    for (let at = 4; at < fonts.length; at += fonts[at]! + 1) {
      this.#fonts.push(fonts.toString('utf16le', at + 40, at + fonts[at]! + 1).split('\0')[0]!);
    }
  }

  character(bytes: Buffer | undefined): Character {
    const settings = new Settings(bytes);
    const symbol = settings.number(CODE.symbol);
    const reviser = settings.number(CODE.inserter) ?? 0;
    const isForm = settings.switch(CODE.isForm);
    return {
      b: settings.switch(CODE.bold),
      i: settings.switch(CODE.italic),
      strike: settings.switch(CODE.doubleStrike) || settings.switch(CODE.strike),
      vanish: settings.switch(CODE.hidden),
      vertAlign: SHIFTS[settings.number(CODE.shift) ?? -1],
      rStyle: settings.number(CODE.style)?.toString(),
      family:
        this.#fonts[symbol === undefined ? (settings.number(CODE.font) ?? -1) : symbol & 0xffff],
      ins: settings.switch(CODE.inserted),
      del: settings.switch(CODE.deleted),
      insertedBy: this.#revisers[reviser],
      deletedBy: this.#revisers[settings.number(CODE.deleter) ?? reviser],
      symbol: symbol === undefined ? undefined : String.fromCharCode(symbol >>> 16),
      place: settings.number(CODE.place),
      special: isForm ? 'form' : settings.switch(CODE.isObject) ? 'object' : undefined,
    };
  }

  paragraph(bytes: Buffer | undefined): Paragraph {
    let settings = new Settings(bytes?.subarray(2));
    const at = settings.number(CODE.elsewhere);
    const { data } = this.file;
    if (at !== undefined)
      settings = new Settings(data.subarray(at + 2, at + 2 + data.readUInt16LE(at)));
    const endsRow = settings.switch(CODE.endsRow) || settings.switch(CODE.endsInnerRow);
    return {
      pStyle: String(bytes && bytes.length > 1 ? bytes.readUInt16LE(0) : 0),
      outlineLvl: settings.number(CODE.outline),
      numId: settings.number(CODE.list),
      ilvl: settings.number(CODE.level),
      nesting: settings.number(CODE.nesting) ?? settings.number(CODE.inTable),
      endsInnerCell: settings.switch(CODE.endsInnerCell),
      row: endsRow ? rowOf(settings) : undefined,
    };
  }

  styles(): Element {
    const table = this.file.table('styles');
    const styles: Element[] = [];
    let at = table.length > 0 ? 2 + table.readUInt16LE(0) : 0;
    for (let id = 0; at + 2 <= table.length; id++) {
      const style = table.subarray(at + 2, (at += 2 + table.readUInt16LE(at)));
      if (style.length > 0)
        styles.push({
          ...this.#style(style, table.readUInt16LE(4)),
          attributes: { styleId: String(id) },
        });
    }
    return elementOf('styles', {}, styles);
  }

  #style(style: Buffer, headerBytes: number): Element {
    const [builtIn, family] = [style.readUInt16LE(0) & 0xfff, style.readUInt16LE(2)];
    // A heading's name is in the writer's language, but its number is always the same.
    const name =
      builtIn >= 1 && builtIn <= 9 ? `heading ${builtIn}` : builtIn === TITLE_STYLE ? 'title' : '';
    const element = settingsOf('style', { name, basedOn: family >> 4 });
    let at = headerBytes + 4 + style.readUInt16LE(headerBytes) * 2;
    const next = (): Buffer | undefined => {
      at += at % 2;
      return at + 2 <= style.length
        ? style.subarray(at + 2, (at += 2 + style.readUInt16LE(at)))
        : undefined;
    };
    if ((family & 0xf) === 1) element.children.push(paragraphSettingsOf(this.paragraph(next())));
    if ((family & 0xf) <= 2) element.children.push(runSettingsOf(this.character(next())));
    return element;
  }

  numbering(): Element {
    const [lists, uses] = [this.file.table('lists', true), this.file.table('listUses')];
    if (lists.length === 0 || uses.length === 0) return elementOf('numbering');
    let at = 2 + lists.readUInt16LE(0) * 28;
    const nextLevel = (bytes: Buffer, depth: number): Element => {
      const [start, flags, font] = [at, bytes.readUInt8(at + 5), at + 28 + bytes[at + 25]!];
      const textAt = font + bytes[at + 24]!;
      const [text = ''] = stringsOf(bytes.subarray(textAt), 1);
      at = textAt + 2 + text.length * 2;
      const level = settingsOf('lvl', {
        start: bytes.readUInt32LE(start),
        numFmt: NUMERALS[bytes[start + 4]!],
        isLgl: Boolean(flags & 4),
        lvlRestart: flags & 8 ? bytes[start + 26] : undefined,
        lvlText: text.replace(/\p{Cc}/gu, (code) =>
          code < '\t' ? `%${code.charCodeAt(0) + 1}` : '',
        ),
      });
      level.children.push(runSettingsOf(this.character(bytes.subarray(font, textAt))));
      return { ...level, attributes: { ilvl: String(depth) } };
    };
    const definitions = Array.from({ length: lists.readUInt16LE(0) }, (_, index) => {
      const list = lists.subarray(2 + index * 28);
      const levels = Array.from({ length: list[26]! & 1 ? 1 : 9 }, (_, depth) =>
        nextLevel(lists, depth),
      );
      return elementOf('abstractNum', { abstractNumId: String(list.readInt32LE(0)) }, levels);
    });
    const count = Math.min(uses.readUInt32LE(0), uses.length >> 4);
    at = 4 + count * 16;
    const numbered = Array.from({ length: count }, (_, index) => {
      const use = uses.subarray(4 + index * 16);
      at += 4;
      const overrides = Array.from({ length: use[12]! }, () => {
        const [start, flags] = [uses.readUInt32LE(at), uses.readUInt8(at + 4)];
        const [restarts, hasLevel] = [flags & 0x10, flags & 0x20];
        at += 8;
        const startOverride = restarts ? (hasLevel ? uses.readUInt32LE(at) : start) : undefined;
        const { children } = settingsOf('', { startOverride });
        if (hasLevel) children.push(nextLevel(uses, flags & 0xf));
        return elementOf('lvlOverride', { ilvl: String(flags & 0xf) }, children);
      });
      const definition = elementOf('abstractNumId', { val: String(use.readInt32LE(0)) });
      return elementOf('num', { numId: String(index + 1) }, [definition, ...overrides]);
    });
    return elementOf('numbering', {}, [...definitions, ...numbered]);
  }
}

class Settings {
  readonly #all: { code: number; value: Buffer }[] = [];

  constructor(bytes: Buffer = Buffer.alloc(0)) {
    for (let at = 0; at + 2 < bytes.length;) {
      const code = bytes.readUInt16LE(at);
      at += 2;
      const size =
        code === CODE.row
          ? bytes.readUInt16LE((at += 2) - 2) - 1
          : SIZES[code >> 13] || bytes[at++]!;
      this.#all.push({ code, value: bytes.subarray(at, (at += Math.max(size, 0))) });
    }
  }

  all(code: number): Buffer[] {
    return this.#all.filter((one) => one.code === code).map(({ value }) => value);
  }

  number(code: number): number | undefined {
    const value = this.#all.findLast((one) => one.code === code)?.value;
    return value?.readUIntLE(0, value.length);
  }

  switch(code: number): boolean | undefined {
    const value = this.number(code);
    return value === undefined || value === AS_IN_STYLE ? undefined : value !== 0;
  }
}

function rowOf(settings: Settings): RowFormat {
  const [row] = settings.all(CODE.row);
  if (!row) return { left: 0, cells: [] };
  const count = row[0]!;
  const cells = Array.from({ length: count }, (_, index) => {
    const flags = row[3 + count * 2 + index * 20] ?? 0;
    const merge =
      settings.all(CODE.verticalMerge).findLast(([cell]) => cell === index)?.[1] ??
      (flags >> 5) & 3;
    return {
      right: row.readInt16LE(3 + index * 2),
      vMerge: merge === 1,
      hMerge: (flags & 3) === 2,
    };
  });
  return { left: row.readInt16LE(1), cells };
}

/** The value of the tick box or drop-down list whose settings these are. */
export function formOf(bytes: Buffer): { chosen: number; choices?: string[] } | undefined {
  const flags = bytes.readUInt16LE(4);
  const [type, result] = [flags & 3, (flags >> 2) & 31];
  if (type === 0) return undefined;
  const skipString = (at: number): number => at + 4 + bytes.readUInt16LE(at) * 2;
  let at = skipString(10);
  const chosen = result === 25 ? bytes.readUInt16LE(at) : result;
  if (type === 1) return { chosen };
  at += 2;
  for (let count = 0; count < 5; count++) at = skipString(at);
  return { chosen, choices: stringsOf(bytes.subarray(at + 6), chosen + 1) };
}
