import { HoldallError } from './errors';
import { LIMITS } from './limits';

const RESERVED_CHARACTERS = /[<>:"/\\|?*]/g;
const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i;
const ODD_SPACES = /[\p{Zs}\p{Zl}\p{Zp}\t\n\r]/gu;
// Joiners (U+200C, U+200D) stay: Persian and emoji are spelled with them.
const INVISIBLE = /[\p{Cc}\p{Cs}\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/gu;
const LONGEST_EXTENSION = 16;

const encoder = new TextEncoder();

/** The name as a person would type it: plain spaces, nothing invisible, composed accents. */
function typeable(name: string): string {
  return name.replace(ODD_SPACES, ' ').replace(INVISIBLE, '').normalize('NFC');
}

/** Equal for two names that a person would take for the same one. */
export function nameKey(name: string): string {
  return typeable(name).toLowerCase();
}

/** Changes only what some file system cannot hold or a person cannot type (U7). */
export function safeName(name: string): string {
  const cleaned = trimEnds(typeable(name).replace(RESERVED_CHARACTERS, '_'));
  const fitted = trimEnds(withSuffix(cleaned, '')) || 'unnamed';
  return withSuffix(fitted.replace(RESERVED_ON_WINDOWS, '_$1'), '');
}

/** `image.png` as the 1st, `image (2).png` as the 2nd. A folder has no extension to keep. */
export function numberedName(name: string, nth: number, kind: 'file' | 'folder' = 'file'): string {
  return nth === 1 ? name : withSuffix(name, ` (${nth})`, kind);
}

/** For a name that someone typed, where changing it silently would surprise them. */
export function assertValidName(name: string): void {
  const reason = whyInvalid(name);
  if (reason) throw new HoldallError('invalid-name', reason);
}

function whyInvalid(name: string): string | undefined {
  if (name === '') return 'A name cannot be empty';
  if (!fits(name)) {
    return `A name can be at most ${LIMITS.nameBytes} bytes long`;
  }
  const [reserved] = name.match(RESERVED_CHARACTERS) ?? [];
  if (reserved) return `A name cannot contain ${reserved}`;
  if (/\p{Cc}|\p{Cs}/u.test(name)) return 'A name cannot contain control characters';
  if (trimEnds(name) !== name) return 'A name cannot start with a space, or end in a space or dot';
  if (RESERVED_ON_WINDOWS.test(name)) return `"${name}" is a reserved name on Windows`;
}

/** Encoding is slow in a browser, and no UTF-16 unit takes more than three bytes. */
function fits(name: string): boolean {
  return 3 * name.length <= LIMITS.nameBytes || encoder.encode(name).length <= LIMITS.nameBytes;
}

function trimEnds(name: string): string {
  let end = name.length;
  while (name[end - 1] === '.' || name[end - 1] === ' ') end--;
  return name.slice(0, end).trimStart();
}

/** Puts `suffix` before the extension, and shortens the stem until the whole name fits. */
function withSuffix(name: string, suffix: string, kind: 'file' | 'folder' = 'file'): string {
  const dot = name.search(/(\.tar)?\.[^.]*$/i);
  const hasExtension = kind === 'file' && dot > 0 && name.length - dot <= LONGEST_EXTENSION;
  const stem = hasExtension ? name.slice(0, dot) : name;
  const tail = suffix + name.slice(stem.length);
  if (fits(stem + tail)) return stem + tail;
  const room = new Uint8Array(LIMITS.nameBytes - encoder.encode(tail).length);
  return stem.slice(0, encoder.encodeInto(stem, room).read) + tail;
}
