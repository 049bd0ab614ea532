// The one judge of what is text and how it is encoded, so the viewer and the tools always agree.
import { isUtf8 } from 'node:buffer';
import type { FileHandle } from 'node:fs/promises';
import iconv from 'iconv-lite';
import { KiB, LIMITS } from '#protocol/limits';
import { readAt } from '../../storage/durable';
import { legacyEncoding, WESTERN } from './legacy-encoding';
import { spliceBytes } from './splice-bytes';

export interface TextEncoding {
  /** In lower case, such as `utf-8`, `utf-16le` or `windows-1252`. */
  name: string;
  /** The length of the byte order mark. The text starts after it. */
  bomBytes: number;
}

export interface Decoder {
  write(bytes: Buffer): string;
  end(): string | undefined;
}

export const UTF8: TextEncoding = { name: 'utf-8', bomBytes: 0 };

const MARKS: [string, Buffer][] = [
  ['utf-32le', Buffer.of(0xff, 0xfe, 0, 0)],
  ['utf-32be', Buffer.of(0, 0, 0xfe, 0xff)],
  ['utf-8', Buffer.of(0xef, 0xbb, 0xbf)],
  ['utf-16le', Buffer.of(0xff, 0xfe)],
  ['utf-16be', Buffer.of(0xfe, 0xff)],
];
const LAYOUT = '\t\n\v\f\r\b\x1b';
const SAMPLE_BYTES = 16 * KiB;
// These two run over bytes that were read as Latin-1.
const UTF8_RUN =
  /((?:[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}){1,4096})/;
const UNFINISHED_UTF8 = /(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$/;

/** Judges a file by its start, and gives nothing if it is not text. */
export async function detectFileEncoding(file: FileHandle): Promise<TextEncoding | undefined> {
  return detectEncoding(await readAt(file, 0, LIMITS.textBytes));
}

/** Takes a whole file or its start. Gives nothing if it is not text. */
export function detectEncoding(content: Buffer): TextEncoding | undefined {
  const bytes = content.subarray(0, LIMITS.textBytes);
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const marked = MARKS.find(([, mark]) => mark.equals(bytes.subarray(0, mark.length)));
  const wide = marked?.[0] ?? unmarkedUtf16(sample);
  if (wide) {
    const encoding = { name: wide, bomBytes: marked?.[1].length ?? 0 };
    return readsAsText(decodeText(sample, encoding)) ? encoding : undefined;
  }
  const start = sample.toString('latin1');
  if (start.startsWith('%PDF-') || !readsAsText(start)) return undefined;
  return isMostlyUtf8(bytes) ? UTF8 : { name: legacyEncoding(bytes), bomBytes: 0 };
}

/** Decodes from the start of a file. If `cut`, a character that the cut split is left out. */
export function decodeText(bytes: Buffer, encoding: TextEncoding, { cut = false } = {}): string {
  const decoder = createDecoder(encoding);
  const text = decoder.write(bytes.subarray(encoding.bomBytes));
  return cut ? text.replace(/\p{Cs}$/u, '') : text + (decoder.end() ?? '');
}

/** Decodes in pieces. Start feeding it at `bomBytes`. */
export function createDecoder({ name }: TextEncoding): Decoder {
  if (name !== UTF8.name) return iconv.getDecoder(name as iconv.Encoding, { stripBOM: false });
  let held = Buffer.alloc(0);
  return {
    write(chunk) {
      const bytes = held.length ? Buffer.concat([held, chunk]) : chunk;
      const whole = bytes.length - unfinishedBytes(bytes);
      held = Buffer.from(bytes.subarray(whole));
      return decodeUtf8(bytes.subarray(0, whole));
    },
    end: () => decodeUtf8(held),
  };
}

/**
 * The file `original` with `text` as its content: the same encoding and mark, and the same bytes
 * wherever the text is the same. Gives nothing if the encoding cannot hold the new text.
 */
export function reencode(
  original: Buffer,
  encoding: TextEncoding,
  text: string,
): Buffer | undefined {
  const encode = (part: string): Buffer => iconv.encode(part, encoding.name, { addBOM: false });
  const body = original.subarray(encoding.bomBytes);
  const before = decodeText(original, encoding);
  const decode = (bytes: Buffer): string => decodeText(bytes, { ...encoding, bomBytes: 0 });
  const parts = encode(before).equals(body)
    ? [encode(text)]
    : spliceBytes(body, text, { encode, decode });
  const result = Buffer.concat([original.subarray(0, encoding.bomBytes), ...parts]);
  return decodeText(result, encoding) === text ? result : undefined;
}

function readsAsText(sample: string): boolean {
  const controls = (sample.match(/\p{Cc}/gu) ?? []).filter((c) => c < ' ' && !LAYOUT.includes(c));
  const strayZeros = Math.ceil((sample.length - 32) / 1000);
  const allowed = controls.includes('\0') ? strayZeros : sample.length / 20 + 1;
  return controls.length <= allowed;
}

/** Without a mark, UTF-16 shows by the zero byte beside each ASCII character. */
function unmarkedUtf16(sample: Buffer): string | undefined {
  const zeros = (side: number): number => sample.filter((b, i) => !b && i % 2 === side).length;
  const [even, odd] = [zeros(0), zeros(1)];
  const [many, few] = [Math.max(even, odd), Math.min(even, odd)];
  if (many < 2 || many < sample.length / 30 || few > many / 10) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

function unfinishedBytes(bytes: Buffer): number {
  return UNFINISHED_UTF8.exec(bytes.subarray(-3).toString('latin1'))?.[0].length ?? 0;
}

function isMostlyUtf8(content: Buffer): boolean {
  const cut = content.length === LIMITS.textBytes ? unfinishedBytes(content) : 0;
  const bytes = content.subarray(0, content.length - cut);
  if (isUtf8(bytes)) return true;
  const parts = bytes.toString('latin1').split(UTF8_RUN);
  const highBytes = (side: number): number =>
    parts
      .filter((_, i) => i % 2 === side)
      .join('')
      .replace(/[^\x80-\xff]/g, '').length;
  return highBytes(1) >= highBytes(0) * 2;
}

/** Bytes that are not UTF-8 read as Windows-1252: a long export may have its first é far down. */
function decodeUtf8(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const parts = bytes.toString('latin1').split(UTF8_RUN);
  return parts
    .map((p, i) =>
      iconv.decode(Buffer.from(p, 'latin1'), i % 2 ? 'utf-8' : WESTERN, { stripBOM: false }),
    )
    .join('');
}
