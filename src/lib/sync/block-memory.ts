import { BLOCK_BYTES } from '#protocol/limits';
import type { Bytes } from './uploads/content';

const MOST_SPARE = 8;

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

  /** Older versions cannot read a file into a given buffer. */
  static get isPossible(): boolean {
    try {
      return !!new Blob().stream().getReader({ mode: 'byob' });
    } catch {
      return false;
    }
  }

  async read(part: Blob): Promise<Bytes> {
    if (part.size !== BLOCK_BYTES) return freshMemory.read(part);
    const reader = part.stream().getReader({ mode: 'byob' });
    let buffer = this.#spare.pop() ?? new ArrayBuffer(BLOCK_BYTES);
    for (let filled = 0; filled < BLOCK_BYTES;) {
      const { value, done } = await reader.read(new Uint8Array(buffer, filled));
      if (done) throw new Error('The file ends too soon');
      ({ buffer } = value);
      filled += value.length;
    }
    // Only the stream's end says that the file was as it had been picked.
    await reader.read(new Uint8Array(1));
    return new Uint8Array(buffer);
  }

  recycle({ buffer }: Bytes): void {
    if (buffer.byteLength === BLOCK_BYTES && this.#spare.length < MOST_SPARE) {
      this.#spare.push(buffer);
    }
  }
}
