import iconv from 'iconv-lite';

const NAMES: Record<number, string> = {
  1200: 'utf16le',
  10000: 'macintosh',
  20127: 'cp1252',
  65001: 'utf8',
};

/** The encoding that Windows knows by this number. */
export function encodingOf(codePage: number | undefined): string {
  const name = NAMES[codePage ?? 0] ?? `cp${codePage}`;
  return iconv.encodingExists(name) ? name : 'cp1252';
}

export function decodeCodePage(bytes: Uint8Array, codePage: number | undefined): string {
  return iconv.decode(Buffer.from(bytes), encodingOf(codePage));
}

/** Node 20's `TextDecoder` takes Windows-1252 for Latin-1, so € and quotes come out as controls. */
export function withWindowsLetters(text: string): string {
  return text.replace(/[\x80-\x9f]+/g, (codes) =>
    decodeCodePage(Buffer.from(codes, 'latin1'), 1252),
  );
}
