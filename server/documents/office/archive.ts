import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { crc32, inflateRawSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import yauzl, { type Entry } from 'yauzl';
import { formatBytes } from '#protocol/format';
import { damaged, passwordProtected, tooLarge } from './refusals';
import { elementsOf, parseXml, type Element, type Takers } from './xml';

const MOST_EXPANDED_BYTES = 500e6;
/** Real parts shrink up to about 50 times. One this large that shrank far more is only filler. */
const FILLER = { bytes: 100e6, ratio: 300 };
const LOCAL_HEADER_BYTES = 30;
const UTF8_NAME_FLAG = 0x800;
const NAME_DETECTION = {
  includeEncodings: 'cp850 cp852 cp857 cp866 cp737 cp862 cp874 cp932 gb18030 cp949 big5hkscs'.split(
    ' ',
  ),
  noMatchEncoding: 'cp850',
};
const STORED = 0;
const USUAL_MAIN_PARTS = [
  'word/document.xml',
  'xl/workbook.xml',
  'xl/workbook.bin',
  'ppt/presentation.xml',
];

export interface Relation {
  /** The last word of the relation's type, such as "worksheet" or "image". */
  type: string;
  /** A part's name, or an address if it is external. */
  target: string;
  isExternal: boolean;
}

/** A zip in memory, whose parts are expanded only when asked for, and only up to a limit. */
export class Archive {
  readonly #byName: Map<string, Entry>;
  #expandedBytes = 0;

  private constructor(
    readonly bytes: Buffer,
    readonly entries: Entry[],
  ) {
    this.#byName = new Map(entries.map((entry) => [entry.fileName.toLowerCase(), entry]));
  }

  static async open(bytes: Buffer): Promise<Archive> {
    const entries: Entry[] = [];
    try {
      // Decoding the names here keeps yauzl from refusing the whole zip over one such as `../x`.
      const zip = await yauzl.fromBufferPromise(bytes, { decodeStrings: false });
      for await (const entry of zip.eachEntry()) entries.push(entry);
      decodeNames(entries);
    } catch (error) {
      throw damaged("the zip's list of contents is missing or broken", error);
    }
    return new Archive(bytes, entries);
  }

  has(part: string): boolean {
    return this.#byName.has(part.toLowerCase());
  }

  read(part: string): Buffer {
    const entry = this.#byName.get(part.toLowerCase());
    if (!entry) throw damaged(`${part} is missing`);
    this.#admit(entry);
    const content = this.#expand(entry);
    if (crc32(content) !== entry.crc32) throw damaged(`${part} does not match its checksum`);
    return content;
  }

  /** An entry's bytes as the zip holds them, not expanded. */
  packed({ compressedSize, relativeOffsetOfLocalHeader: header }: Entry): Buffer {
    const names = this.bytes.readUInt16LE(header + 26) + this.bytes.readUInt16LE(header + 28);
    const start = header + LOCAL_HEADER_BYTES + names;
    return this.bytes.subarray(start, start + compressedSize);
  }

  #expand(entry: Entry): Buffer {
    const size = entry.uncompressedSize;
    try {
      const packed = this.packed(entry);
      if (entry.compressionMethod === STORED) return packed;
      return inflateRawSync(packed, { maxOutputLength: size + 1, chunkSize: size + 64 });
    } catch (error) {
      throw damaged(`${entry.fileName} does not expand to the size that it declares`, error);
    }
  }

  /** For a library that expands the whole zip by itself. */
  checkSize(): void {
    for (const entry of this.entries) this.#admit(entry);
  }

  #admit(entry: Entry): void {
    if (entry.isEncrypted()) throw passwordProtected();
    const { compressedSize, uncompressedSize: size, fileName: part } = entry;
    if (size > FILLER.bytes && size > compressedSize * FILLER.ratio) {
      throw tooLarge(`${part} expands from ${formatBytes(compressedSize)} to ${formatBytes(size)}`);
    }
    if ((this.#expandedBytes += size) > MOST_EXPANDED_BYTES) {
      throw tooLarge(`it expands to more than ${formatBytes(MOST_EXPANDED_BYTES)}`);
    }
  }

  xml(part: string, takers?: Takers): Element {
    return parseXml(this.read(part), part, takers);
  }

  /** For a part that a document can do without. */
  optionalXml(part: string | undefined, takers?: Takers): Element | undefined {
    return part && this.has(part) ? this.xml(part, takers) : undefined;
  }

  /** What a part of an Office Open XML package points to, by id. The package itself is "". */
  relationsOf(part: string): Relations {
    return new Relations(
      elementsOf(this.optionalXml(relationsPartOf(part))).map(({ attributes }) => {
        const { Id, Type = '', Target = '', TargetMode } = attributes;
        const isExternal = TargetMode === 'External' || Type.endsWith('/hyperlink');
        const target = isExternal ? Target : this.resolve(part, Target);
        return [Id, { type: posix.basename(Type), target, isExternal }];
      }),
    );
  }

  /** Of an Office Open XML package. Empty for any other zip. */
  mainPart(): string {
    const named = this.relationsOf('').targetOf('officeDocument');
    return named ?? USUAL_MAIN_PARTS.find((part) => this.has(part)) ?? '';
  }

  resolve(fromPart: string, address: string): string {
    const path = posix
      .resolve('/', posix.dirname(fromPart), address.replaceAll('\\', '/'))
      .slice(1);
    return this.has(path) ? path : unescape(path);
  }
}

export function relationsPartOf(part: string): string {
  return posix.join(posix.dirname(part), '_rels', `${posix.basename(part)}.rels`);
}

export class Relations extends Map<string | undefined, Relation> {
  targetOf(type: string): string | undefined {
    return [...this.values()].find((relation) => relation.type === type)?.target;
  }
}

/** macOS writes UTF-8 without the flag that says so, and Windows the code page of its country. */
function decodeNames(entries: Entry[]): void {
  const others = entries.map(({ fileNameRaw }) => fileNameRaw).filter((name) => !isUtf8(name));
  const guess = others[0] && chardet.detect(Buffer.concat(others), NAME_DETECTION).encoding;
  for (const entry of entries) {
    const { fileNameRaw: raw, extraFields } = entry;
    // This prefers a second name in Unicode, which some programs add.
    const named = yauzl.getFileNameLowLevel(UTF8_NAME_FLAG, raw, extraFields, false);
    const isRight = isUtf8(raw) || !named.includes('\ufffd');
    entry.fileName = isRight ? named : iconv.decode(raw, guess ?? 'cp850').replaceAll('\\', '/');
  }
}
