import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { pack } from 'tar-stream';
import { MiB } from '#protocol/limits';
import { addToSum, CLOSING, type Entry } from './archive';

/** Writes entries one after the other, as fast as `out` takes them. */
export class ArchiveWriter {
  readonly #tar = pack({ highWaterMark: MiB });
  readonly #sum = createHash('sha256');
  readonly #written: Promise<void>;

  constructor(
    out: Writable,
    private readonly onBytes: (count: number) => void,
  ) {
    // Most of a workspace is compressed already, so the quickest level costs little room.
    const gzip = createGzip({ level: 1, chunkSize: MiB });
    this.#written = pipeline(inLargeChunks(this.#tar as AsyncIterable<Buffer>), gzip, out);
    this.#written.catch((error: Error) => this.#tar.destroy(error));
    this.#tar.on('error', () => undefined);
  }

  /** With `file`, the first `size` bytes of it, and zeros for what it has lost meanwhile. */
  async add(entry: Entry, mtime: Date, file?: number): Promise<void> {
    await this.#put(entry, mtime, file === undefined ? [] : chunksOf(file, entry.size));
  }

  addText(name: string, text: string): Promise<void> {
    const bytes = Buffer.from(text);
    return this.#put({ name, type: 'file', mode: 0o600, size: bytes.length }, new Date(), [bytes]);
  }

  async finish(): Promise<void> {
    await this.addText(CLOSING, this.#sum.copy().digest('hex'));
    this.#tar.finalize();
    await this.#written;
  }

  async #put(entry: Entry, mtime: Date, chunks: Iterable<Buffer>): Promise<void> {
    try {
      addToSum(this.#sum, entry);
      const sink = this.#tar.entry({ ...entry, mtime });
      const closed = once(sink as never, 'close');
      closed.catch(() => undefined);
      for (const chunk of chunks) {
        this.#sum.update(chunk);
        this.onBytes(chunk.length);
        if (!sink.write(chunk)) await Promise.race([once(sink as never, 'drain'), closed]);
      }
      sink.end(undefined);
      await closed;
    } catch (error) {
      // A failure further down, such as a full disk, is the real cause.
      this.#tar.destroy(error as Error);
      await this.#written;
    }
  }
}

function* chunksOf(file: number, size: number): Generator<Buffer> {
  for (let at = 0; at < size;) {
    const chunk = Buffer.allocUnsafe(Math.min(MiB, size - at));
    const read = readSync(file, chunk, 0, chunk.length, at) || chunk.fill(0).length;
    at += read;
    yield chunk.subarray(0, read);
  }
}

/** Each chunk costs gzip a trip to another thread, and tar makes three for every small file. */
async function* inLargeChunks(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    if ((size += chunk.length) < MiB) continue;
    yield Buffer.concat(held);
    [held, size] = [[], 0];
  }
  yield Buffer.concat(held);
}
