// A name on Linux is any bytes. One that is not UTF-8 travels with each byte past ASCII as a
// private-use character, so it can be listed, opened, renamed and deleted like any other.
import { isUtf8 } from 'node:buffer';

const FIRST_STAND_IN = 0x10fe00;
const STAND_IN = /([\u{10fe80}-\u{10feff}])/u;

export type DiskPath = string | Buffer;

/** Whether a name that was read as UTF-8 has to be read again as bytes. */
export function needsRawRead(name: string): boolean {
  return name.includes('\ufffd') || STAND_IN.test(name);
}

export function fromDisk(bytes: Buffer): string {
  const text = bytes.toString();
  if (isUtf8(bytes) && !STAND_IN.test(text)) return text;
  return String.fromCodePoint(...[...bytes].map((b) => (b < 0x80 ? b : FIRST_STAND_IN + b)));
}

export function toDisk(path: string): DiskPath {
  if (!STAND_IN.test(path)) return path;
  const parts = path.split(STAND_IN).map((part, index) => {
    return index % 2 ? Buffer.of((part.codePointAt(0) ?? 0) - FIRST_STAND_IN) : Buffer.from(part);
  });
  return Buffer.concat(parts);
}
