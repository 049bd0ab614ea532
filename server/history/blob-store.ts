import { createHash, hash as digest } from 'node:crypto';
import { constants, existsSync, readdirSync, statSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { Emitter } from '#protocol/emitter';
import type { CoreDeps } from '../storage/core-deps';
import { ignoring, isDamage } from '../storage/disk';
import type { ReadableFile } from '../storage/durable';
import { openSqlite } from '../storage/sqlite';
import { SMALL_BYTES, type RegularFile } from '../workspace/catalogue/file-state';
import { Folder } from '../workspace/disk/folder';
import { chunksOf, withPartial } from '../workspace/disk/transfer';
import type { HistoryIndex } from './index-database';

export interface Blob {
  hash: string;
  size: number;
  /** The content of a small copy. A large one is a file named by its hash. */
  content?: Buffer;
}

const CONTENT = 'SELECT content FROM copies JOIN bytes ON id = bytes_id WHERE hash = ?';

export function smallBlob(content: Buffer): Blob {
  return { hash: digest('sha256', content), size: content.length, content };
}

export async function hashOf(file: ReadableFile, size: number): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of chunksOf(file, 0, size)) hash.update(chunk);
  return hash.digest('hex');
}

/** File contents by their SHA-256. They are copies or reflinks, so no edit in place can reach them. */
export class BlobStore {
  /** Copies of present files may be gone. */
  readonly lost = new Emitter();
  readonly #location: string;
  #bytes?: number;

  constructor(
    private readonly core: CoreDeps,
    private readonly index: HistoryIndex,
  ) {
    this.#location = join(core.layout.checkpoints, 'copies');
    index.replaced.on(() => {
      this.registerFiles();
      this.lost.emit();
    });
  }

  get bytes(): number {
    const total = 'SELECT total(size) FROM copies';
    return (this.#bytes ??= this.index.read((sql) => sql<number>(total).pluck().get() ?? 0));
  }

  /** Largest first. */
  all(): Blob[] {
    return this.index.read((sql) =>
      sql<Blob>('SELECT hash, size FROM copies ORDER BY size DESC').all(),
    );
  }

  hashes(): string[] {
    return this.index.read((sql) => sql<string>('SELECT hash FROM copies').pluck().all());
  }

  has(hash: string | undefined): hash is string {
    return (
      !!hash && this.index.read((sql) => !!sql('SELECT 1 FROM copies WHERE hash = ?').get(hash))
    );
  }

  hasLargeOfSize(size: number): boolean {
    const query = 'SELECT 1 FROM copies WHERE size = ? AND bytes_id ISNULL';
    return this.index.read((sql) => !!sql(query).get(size));
  }

  /** A large file, unless it changes meanwhile. The copy counts once it is passed to `register`. */
  async write(
    file: FileHandle,
    { size, hash: known }: RegularFile,
    holdsStill: () => Promise<boolean>,
  ): Promise<Blob | undefined> {
    const { disk } = this.core;
    return this.#inFolder((folder) =>
      withPartial(folder, async (partial) => {
        // A reflink where the file system has them, and else a copy made by the kernel.
        await disk.copyFile(`/dev/fd/${file.fd}`, partial, constants.COPYFILE_FICLONE);
        await disk.chmod(partial, 0o600);
        const made = await disk.open(partial, 'r+');
        try {
          await made.truncate(size);
          if (!(await holdsStill())) return undefined;
          const hash = known ?? (await hashOf(made, size));
          await made.sync();
          await disk.rename(partial, folder.at(hash));
          await folder.sync();
          return { hash, size };
        } finally {
          await made.close();
        }
      }),
    );
  }

  register(copies: Blob[]): void {
    if (copies.length === 0) return;
    const added = this.index.write((sql) => {
      const addCopy = sql('INSERT OR IGNORE INTO copies VALUES (?, ?, ?)');
      const addBytes = sql('INSERT INTO bytes VALUES (?, ?)');
      let lastId = sql<number | null>('SELECT max(id) FROM bytes').pluck().get() ?? 0;
      let bytes = 0;
      for (const { hash, size, content } of copies) {
        if (addCopy.run(hash, size, content ? lastId + 1 : null).changes === 0) continue;
        if (content) addBytes.run(++lastId, content);
        bytes += size;
      }
      return bytes;
    });
    if (this.#bytes !== undefined) this.#bytes += added;
  }

  /** Large copies say what they are by their names, so they outlast a crash or a lost index. */
  registerFiles(): void {
    this.#bytes = undefined;
    const names = existsSync(this.#location) ? readdirSync(this.#location) : [];
    const unknown = names.filter((name) => /^[\da-f]{64}$/.test(name) && !this.has(name));
    this.register(unknown.map((hash) => ({ hash, size: statSync(this.#fileOf(hash)).size })));
  }

  /** Takes over whichever of these small copies a damaged index can still give. */
  salvage(damaged: string, hashes: Iterable<string>): void {
    const source = openSqlite(damaged, { readOnly: true });
    const found: Blob[] = [];
    try {
      const read = source.prepare<[string], Uint8Array>(CONTENT).pluck();
      for (const hash of hashes) {
        try {
          const content = read.get(hash);
          if (content) found.push(smallBlob(Buffer.from(content)));
        } catch (error) {
          if (!isDamage(error)) throw error;
        }
        if (found.length >= 500) this.register(found.splice(0));
      }
      this.register(found);
    } finally {
      source.close();
    }
  }

  async open(hash: string): Promise<ReadableFile | undefined> {
    const small = this.index.read((sql) => sql<Uint8Array>(CONTENT).pluck().get(hash));
    if (!small) return this.core.disk.open(this.#fileOf(hash), 'r').catch(ignoring('ENOENT'));
    return {
      read: (into, offset, length, at) => {
        const part = small.subarray(at, at + length);
        into.set(part, offset);
        return Promise.resolve({ bytesRead: part.length });
      },
      close: () => Promise.resolve(),
    };
  }

  /** Files go first: on a full disk they make the room that dropping the rows needs. */
  async remove(copies: Blob[]): Promise<void> {
    if (copies.length === 0) return;
    for (const { hash, size } of copies) {
      if (size > SMALL_BYTES) await this.#inFolder((folder) => folder.remove(hash));
    }
    this.#bytes = undefined;
    this.index.write((sql) => {
      for (const { hash } of copies) {
        sql('DELETE FROM bytes WHERE id = (SELECT bytes_id FROM copies WHERE hash = ?)').run(hash);
        sql('DELETE FROM copies WHERE hash = ?').run(hash);
      }
    });
    this.index.shrink();
  }

  /** Removes what a crash left of unfinished copies. */
  async discardPartials(): Promise<void> {
    await this.#inFolder((folder) => folder.children());
  }

  #fileOf(hash: string): string {
    return join(this.#location, hash);
  }

  async #inFolder<T>(work: (folder: Folder) => Promise<T>): Promise<T> {
    return (await Folder.make(this.core.disk, this.#location)).use(work);
  }
}
