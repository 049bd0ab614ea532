import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { HoldallError } from '#protocol/errors';
import { KiB } from '#protocol/limits';
import type { Database } from '../storage/sqlite';
import { ignoring, type Disk } from '../storage/disk';
import { readAt } from '../storage/durable';
import { Folder } from '../workspace/disk/folder';
import { chunksOf, createFile, withPartial } from '../workspace/disk/transfer';

export interface Copy {
  hash: string;
  size: number;
  /** The content of a small copy. A large one is a file named by its hash. */
  content?: Buffer;
}

/** Up to this size a row is much cheaper than a synced file. */
const SMALL_BYTES = 128 * KiB;

export async function hashOf(file: FileHandle, size: number): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of chunksOf(file, 0, size)) hash.update(chunk);
  return hash.digest('hex');
}

/** File contents by their SHA-256. They are real copies, so no edit in place can reach them. */
export class Copies {
  readonly #location: string;
  /** The files that this process wrote, which are not strays even before they are registered. */
  readonly #own = new Set<string>();
  #bytes?: number;

  constructor(
    private readonly index: Database,
    private readonly disk: Disk,
    checkpoints: string,
  ) {
    this.#location = join(checkpoints, 'copies');
  }

  get bytes(): number {
    this.#bytes ??= this.index.prepare<[], number>('SELECT total(size) FROM copies').pluck().get();
    return this.#bytes ?? 0;
  }

  /** The part that is the present content of some file. The rest is history. */
  liveBytes(): number {
    const sum = 'SELECT total(size) FROM copies WHERE hash IN (SELECT hash FROM files)';
    return this.index.prepare<[], number>(sum).pluck().get() ?? 0;
  }

  history(): Copy[] {
    return this.index
      .prepare<[], Copy>(
        'SELECT hash, size FROM copies WHERE NOT EXISTS (SELECT 1 FROM files WHERE hash = copies.hash)',
      )
      .all();
  }

  has(hash: string | undefined): hash is string {
    return !!this.index.prepare('SELECT 1 FROM copies WHERE hash = ?').get(hash ?? '');
  }

  /** Reads a file. The copy counts once it is passed to `register`. */
  async make(file: FileHandle, size: number): Promise<Copy> {
    const hash = createHash('sha256');
    if (size <= SMALL_BYTES) {
      const content = await readAt(file, 0, size);
      return { hash: hash.update(content).digest('hex'), size, content };
    }
    async function* hashed(): AsyncGenerator<Buffer> {
      for await (const chunk of chunksOf(file, 0, size)) {
        hash.update(chunk);
        yield chunk;
      }
    }
    return this.#inFolder((folder) =>
      withPartial(folder, async (partial) => {
        await createFile(this.disk, partial, hashed());
        const copy = { hash: hash.digest('hex'), size };
        this.#own.add(copy.hash);
        await this.disk.rename(partial, folder.at(copy.hash));
        await folder.sync();
        return copy;
      }),
    );
  }

  register(copies: Copy[]): void {
    const known = this.index.prepare('SELECT 1 FROM copies WHERE hash = ?');
    const addBytes = this.index.prepare('INSERT INTO bytes (content) VALUES (?)');
    const addCopy = this.index.prepare('INSERT INTO copies VALUES (?, ?, ?)');
    let total = this.bytes;
    this.index.transaction(() => {
      for (const { hash, size, content } of copies) {
        if (known.get(hash)) continue;
        addCopy.run(hash, size, content ? addBytes.run(content).lastInsertRowid : null);
        total += size;
      }
    })();
    this.#bytes = total;
  }

  /** Fails at the end if the bytes are not what their hash says, so a wrong file is never kept. */
  async *read(hash: string): AsyncGenerator<Buffer> {
    const check = createHash('sha256');
    for await (const chunk of this.#stored(hash)) {
      check.update(chunk);
      yield chunk;
    }
    if (check.digest('hex') !== hash) {
      throw new HoldallError('hash-mismatch', 'The copy of its earlier content is damaged');
    }
  }

  async remove(copies: Copy[]): Promise<void> {
    const dropBytes = this.index.prepare(
      'DELETE FROM bytes WHERE id = (SELECT bytes_id FROM copies WHERE hash = ?)',
    );
    const dropCopy = this.index.prepare('DELETE FROM copies WHERE hash = ?');
    this.index.transaction(() => {
      for (const { hash } of copies) {
        dropBytes.run(hash);
        dropCopy.run(hash);
      }
    })();
    this.#bytes = undefined;
    await this.#inFolder(async (folder) => {
      for (const { hash, size } of copies) if (size > SMALL_BYTES) await folder.remove(hash);
    });
  }

  /** Removes the files that a crash left unregistered. */
  discardStrays(): Promise<void> {
    return this.#inFolder(async (folder) => {
      for (const { name } of await folder.children()) {
        if (!this.#own.has(name) && !this.has(name)) await folder.remove(name);
      }
    });
  }

  async *#stored(hash: string): AsyncGenerator<Buffer> {
    const small = this.index
      .prepare<[string], Uint8Array>(
        'SELECT content FROM copies JOIN bytes ON id = bytes_id WHERE hash = ?',
      )
      .pluck()
      .get(hash);
    if (small) return yield Buffer.from(small);
    const file = await this.disk.open(join(this.#location, hash), 'r').catch(ignoring('ENOENT'));
    try {
      if (file) yield* chunksOf(file, 0, (await file.stat()).size);
    } finally {
      await file?.close();
    }
  }

  async #inFolder<T>(work: (folder: Folder) => Promise<T>): Promise<T> {
    return (await Folder.make(this.disk, this.#location)).use(work);
  }
}
