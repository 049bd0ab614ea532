import { BLOCK_BYTES } from '#protocol/limits';
import type { Bytes } from './uploads/content';

const MOST_SPARE = 8;
/**
 * A read that waits keeps Chromium's default reader alive, but not this kind. Held by nothing else,
 * the reader is collected as garbage, with its stream, and the read never ends.
 */
const readersInUse = new Set<ReadableStreamBYOBReader>();

/** Reads parts of files, into memory that it may use again. */
export interface BlockMemory {
  read(part: Blob): Promise<Bytes>;
  /** Takes back what `read` gave, which nothing may look at from then on. */
  recycle(bytes: Bytes): void;
}

export const freshMemory: BlockMemory = {
  read: async (part) => new Uint8Array(await part.arrayBuffer()),
  recycle: () => undefined,
};

/** Chromium lets up to 250 MB of what `arrayBuffer()` gave pile up before it collects any. */
export class ReusedMemory implements BlockMemory {
  readonly #spare: ArrayBuffer[] = [];

  /** On any error it uses `arrayBuffer()`, as older versions have no such reader. */
  async read(part: Blob): Promise<Bytes> {
    if (part.size !== BLOCK_BYTES) return freshMemory.read(part);
    const buffer = this.#spare.pop() ?? new ArrayBuffer(BLOCK_BYTES);
    return fill(buffer, part).catch(() => freshMemory.read(part));
  }

  recycle({ buffer }: Bytes): void {
    if (buffer.byteLength === BLOCK_BYTES && this.#spare.length < MOST_SPARE) {
      this.#spare.push(buffer);
    }
  }
}

async function fill(buffer: ArrayBuffer, part: Blob): Promise<Bytes> {
  const reader = part.stream().getReader({ mode: 'byob' });
  readersInUse.add(reader);
  try {
    for (let filled = 0; filled < part.size;) {
      const { value, done } = await reader.read(new Uint8Array(buffer, filled));
      if (done) throw new Error('The file ends too soon');
      ({ buffer } = value);
      filled += value.length;
    }
    // Only the stream's end says that the file is as it was picked.
    await reader.read(new Uint8Array(1));
    return new Uint8Array(buffer);
  } finally {
    readersInUse.delete(reader);
  }
}
