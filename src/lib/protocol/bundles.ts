// A small file is six messages, and a browser pays more for each socket message than for the file's
// bytes. So what either end says in one go travels together: from the server as a JSON array, and
// from the client as one binary message. The server answers in the form of the client's `hello`.
import { KiB } from './limits';

/** Small enough that a link which is cut every few seconds still gets some through. */
export const BUNDLE_BYTES = 64 * KiB;

// Big-endian: u32 2, where a frame has its encoding. Then parts: u32 length, whose top bit is set
// for a JSON message, and that many bytes.
const MARK = 2;
const TEXT = 0x8000_0000;
const WORD = 4;

export interface Part {
  isText: boolean;
  bytes: Uint8Array;
}

export class BundleWriter {
  readonly #bytes = new Uint8Array(BUNDLE_BYTES);
  readonly #view = new DataView(this.#bytes.buffer);
  #length = WORD;

  /** Copies the part in. False if there is no room for it. */
  add({ isText, bytes }: Part): boolean {
    const start = this.#length + WORD;
    if (start + bytes.length > BUNDLE_BYTES) return false;
    this.#view.setUint32(this.#length, (isText ? TEXT : 0) + bytes.length);
    this.#bytes.set(bytes, start);
    this.#length = start + bytes.length;
    return true;
  }

  /** Empties the writer. The bytes hold until the next `add`. */
  take(): Uint8Array<ArrayBuffer> | undefined {
    if (this.#length === WORD) return undefined;
    this.#view.setUint32(0, MARK);
    const bundle = this.#bytes.subarray(0, this.#length);
    this.#length = WORD;
    return bundle;
  }
}

/** Nothing for a message that is not a whole bundle, which is then judged as a frame. */
export function partsOf(bytes: Uint8Array): Part[] | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length < WORD || bytes.length > BUNDLE_BYTES || view.getUint32(0) !== MARK) return;
  const parts: Part[] = [];
  let at = WORD;
  while (at + WORD <= bytes.length) {
    const word = view.getUint32(at);
    const start = at + WORD;
    at = start + (word % TEXT);
    parts.push({ isText: word >= TEXT, bytes: bytes.subarray(start, at) });
  }
  return at === bytes.length ? parts : undefined;
}
