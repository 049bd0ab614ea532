// Bytes to text and back, in one place, so that the viewer and the tools always agree.
import { isAscii, isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { KiB, LIMITS, MiB } from '#protocol/limits';
import { readAt, type ReadableFile } from '../../storage/durable';
import { spliceBytes } from './splice-bytes';

export interface TextEncoding {
  /** In lower case, such as `utf-8`, `utf-16le` or `windows-1252`. */
  name: string;
  /** The length of the byte order mark. The text starts after it. */
  bomBytes: number;
  /** Only ASCII was seen, and the file goes on. Its first other character decides. */
  isUndecided?: boolean;
}

export const UTF8: TextEncoding = { name: 'utf-8', bomBytes: 0 };

export const EncodingArgument = z
  .string()
  .optional()
  .describe('Only if garbled without, e.g. windows-1250');

const DETECTION = {
  maxBytes: LIMITS.textBytes,
  // Left to choose among all that it knows, it takes a short Windows-1252 file for a DOS one.
  includeEncodings: `ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252
    cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp850 mac-roman koi8-r cp932 euc-jis-2004 cp949
    gb18030 big5hkscs`.split(/\s+/),
};
/** Takes some milliseconds. Whoever reads further decides there, so a huge log opens at once. */
const LOOK_AHEAD_BYTES = 32 * MiB;
/** From jschardet's names to those that browsers know. */
const WEB_NAMES = new Map([
  ['ascii', 'utf-8'],
  ['cp874', 'windows-874'],
  ['cp932', 'shift_jis'],
  ['cp949', 'euc-kr'],
  ['macroman', 'macintosh'],
]);

/** As `detectEncoding`, for a file of any size. */
export async function detectFileEncoding(
  file: ReadableFile,
  named?: string,
): Promise<TextEncoding | undefined> {
  let bytes = await readAt(file, 0, LIMITS.textBytes);
  const encoding = detectEncoding(bytes, named);
  if (named || encoding?.name !== UTF8.name) return encoding;
  let at = 0;
  while (bytes.length === LIMITS.textBytes && isAscii(bytes)) {
    at += bytes.length;
    if (at >= LOOK_AHEAD_BYTES) return { ...UTF8, isUndecided: true };
    bytes = await readAt(file, at, LIMITS.textBytes, bytes);
  }
  return at > 0 ? detectEncodingFrom(file, at) : encoding;
}

/** For a file that is ASCII up to `at`, and no longer so within the next 512 KiB. */
export async function detectEncodingFrom(file: ReadableFile, at: number): Promise<TextEncoding> {
  return encodingAfterAscii(await readAt(file, at - KiB, 2 * LIMITS.textBytes));
}

/**
 * Takes a whole file or its start, and gives nothing if it is not text. An encoding that the user
 * or the model has `named` replaces the guess, but not a byte order mark.
 */
export function detectEncoding(bytes: Buffer, named?: string): TextEncoding | undefined {
  const first = guessFromStart(bytes);
  const startsAsAscii = first?.name === UTF8.name && isAscii(bytes.subarray(0, LIMITS.textBytes));
  const guessed = startsAsAscii ? encodingAfterAscii(bytes) : first;
  return named && !guessed?.bomBytes ? encodingOf(bytes, named) : guessed;
}

function guessFromStart(bytes: Buffer): TextEncoding | undefined {
  const { encoding, mimeType } = chardet.detect(bytes, DETECTION);
  // It takes a table that starts with "BMI" for a picture, and a coloured log for binary.
  const isPlain = mimeType !== 'application/pdf' && isUtf8(bytes) && !bytes.includes(0);
  const guess = encoding ?? (isPlain && UTF8.name);
  const found = guess ? encodingOf(bytes, guess) : undefined;
  return found && isBinaryAsUtf16(bytes, found) ? undefined : found;
}

/** ASCII fits nearly every encoding, so the guess starts just before it ends. */
function encodingAfterAscii(bytes: Buffer): TextEncoding {
  if (isAscii(bytes)) return UTF8;
  const end = bytes.findIndex((byte) => byte > 0x7f);
  const guess = guessFromStart(bytes.subarray(end - KiB));
  return guess && !guess.name.startsWith('utf-') ? guess : UTF8;
}

/** Decodes from the start of a file. If `cut`, a character that the cut split is left out. */
export function decodeText(bytes: Buffer, encoding: TextEncoding, { cut = false } = {}): string {
  const decoder = createDecoder(encoding);
  const text = decoder.write(bytes.subarray(encoding.bomBytes));
  return cut ? text.replace(/\p{Cs}$/u, '') : text + (decoder.end() ?? '');
}

/** Decodes in pieces. Start feeding it at `bomBytes`. */
export function createDecoder({ name }: TextEncoding): ReturnType<typeof iconv.getDecoder> {
  return iconv.getDecoder(name as iconv.Encoding, { stripBOM: false });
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

/** A few NULs are enough for it to take a short binary file for UTF-16 with no mark. */
function isBinaryAsUtf16(bytes: Buffer, encoding: TextEncoding): boolean {
  if (encoding.bomBytes > 0 || !encoding.name.startsWith('utf-16')) return false;
  return /[\0\p{Cn}\p{Co}\p{Cs}]/u.test(
    decodeText(bytes.subarray(0, 1024), encoding, { cut: true }),
  );
}

function encodingOf(bytes: Buffer, label: string): TextEncoding {
  const lower = label.trim().toLowerCase();
  const [, bits, order] = /^utf-?(8|16|32)-?(?:([lb]e)|sig)?$/.exec(lower) ?? [];
  if (bits) {
    const markedOrder = bytes[0] === 0xfe || bytes[0] === 0 ? 'be' : 'le';
    const name = bits === '8' ? UTF8.name : `utf-${bits}${order ?? markedOrder}`;
    const mark = iconv.encode('\ufeff', name, { addBOM: false });
    return { name, bomBytes: mark.equals(bytes.subarray(0, mark.length)) ? mark.length : 0 };
  }
  if (iconv.encodingExists(lower)) return { name: WEB_NAMES.get(lower) ?? lower, bomBytes: 0 };
  throw new HoldallError('bad-request', `"${label}" is not an encoding, such as windows-1252`);
}
