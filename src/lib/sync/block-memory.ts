import { systemClock, Timer } from '#protocol/clock';
import { BLOCK_BYTES } from '#protocol/limits';
import type { Bytes } from './uploads/content';

const MOST_SPARE = 8;
/** Chromium's stream has been seen to stop for good, without an error. */
const STALL_MS = 1000;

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

  /** Whatever goes wrong, the plain way has the last word. Older versions have no other. */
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
  // This rejects the read that waits, and asks nothing of the stream.
  const stall = new Timer(systemClock, () => reader.releaseLock());
  const readInto = (view: Bytes): Promise<ReadableStreamReadResult<Bytes>> => {
    stall.set(STALL_MS);
    return reader.read(view).finally(() => stall.clear());
  };
  for (let filled = 0; filled < part.size;) {
    const { value, done } = await readInto(new Uint8Array(buffer, filled));
    if (done) throw new Error('The file ends too soon');
    ({ buffer } = value);
    filled += value.length;
  }
  // Only the stream's end says that the file is as it was picked.
  await readInto(new Uint8Array(1));
  return new Uint8Array(buffer);
}
