import { hash as digest } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { Emitter } from '#protocol/emitter';
import type { CoreDeps } from '../storage/core-deps';
import { isDamage } from '../storage/disk';
import { readableOf, readAt, type ReadableFile } from '../storage/durable';
import { openSqlite } from '../storage/sqlite';
import {
  fileStateOf,
  isUntouched,
  SMALL_BYTES,
  type RegularFile,
} from '../workspace/catalogue/file-state';
import { hashOf } from '../workspace/index/digest';
import type { HistoryIndex } from './index-database';
import { LargeBlobs } from './large-blobs';

export interface Blob {
  hash: string;
  size: number;
  /** The content of a small copy. A large one is in files. */
  content?: Buffer;
}

const CONTENT = 'SELECT content FROM copies JOIN bytes ON id = bytes_id WHERE hash = ?';

export function smallBlob(content: Buffer): Blob {
  return { hash: digest('sha256', content), size: content.length, content };
}

/** File contents by their SHA-256. They are copies or reflinks, so no edit in place can reach them. */
export class BlobStore {
  /** Copies of present files may be gone. */
  readonly lost = new Emitter();
  readonly removed = new Emitter();
  readonly large: LargeBlobs;
  #bytes?: number;

  constructor(
    { disk, layout }: CoreDeps,
    private readonly index: HistoryIndex,
  ) {
    this.large = new LargeBlobs(disk, layout.checkpoints);
    index.replaced.on(() => {
      this.registerFiles();
      this.lost.emit();
    });
  }

  /** The feed's cursor when every file last had a copy. It is stored with them, and lost with them. */
  get completeAt(): number | undefined {
    const query = 'SELECT cursor FROM progress';
    return this.index.read((sql) => sql<number | null>(query).pluck().get()) ?? undefined;
  }

  set completeAt(cursor: number | undefined) {
    if (cursor === this.completeAt) return;
    this.index.write((sql) => sql('REPLACE INTO progress VALUES (1, ?)').run(cursor ?? null));
  }

  /** A shared block counts once. */
  get bytes(): number {
    const total = 'SELECT total(size) FROM copies';
    this.#bytes ??= this.index.read((sql) => sql<number>(total).pluck().get() ?? 0);
    let bytes = this.#bytes;
    const seen = new Set<string>();
    for (const [hash, list] of this.large.lists) {
      for (const [block, size] of this.has(hash) ? list : []) {
        if (seen.has(block)) bytes -= size;
        seen.add(block);
      }
    }
    return bytes;
  }

  /** Gives a function that says what removing copies would free, after those that it was given before. */
  countFreed(): (copies: Blob[]) => number {
    const { lists } = this.large;
    const users = new Map<string, number>();
    const count = (block: string, by: number): number | undefined =>
      users.set(block, (users.get(block) ?? 0) + by).get(block);
    for (const list of lists.values()) for (const [block] of list) count(block, 1);
    const freedBy = ({ hash, size }: Blob): number =>
      lists.get(hash)?.reduce((sum, [block, bytes]) => sum + (count(block, -1) ? 0 : bytes), 0) ??
      size;
    return (copies) => copies.reduce((sum, copy) => sum + freedBy(copy), 0);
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

  /** A large copy counts once it is passed here. */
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

  /** Gives the file's hash only once its copy has been read back: one that was here may be damaged. */
  async take(
    file: FileHandle,
    state: RegularFile,
    room: number,
    signal?: AbortSignal,
  ): Promise<string | undefined> {
    const { size } = state;
    const hash = await hashOf(file, size, signal);
    const holdsStill = async (): Promise<boolean> =>
      !signal?.aborted && isUntouched(state, fileStateOf(await file.stat()));
    if (!this.has(hash) && size <= room) {
      if (size <= SMALL_BYTES) this.register([smallBlob(await readAt(file, 0, size))]);
      else if (await this.large.write(file, { ...state, hash }, holdsStill))
        this.register([{ hash, size }]);
    }
    const copy = await this.open(hash);
    const copied = copy && (await hashOf(copy, size, signal).finally(() => copy.close()));
    return copied === hash ? hash : undefined;
  }

  /** Takes up the large copies that a crash or a lost index has left unlisted. */
  registerFiles(): void {
    this.#bytes = undefined;
    const unknown = this.large.hashes().filter((hash): boolean => !this.has(hash));
    this.register(unknown.map((hash) => ({ hash, size: this.large.sizeOf(hash) })));
  }

  /** Takes over whichever of these small copies a damaged index can still give. */
  salvage(damaged: string, hashes: Iterable<string>): void {
    const source = openSqlite(damaged, { readOnly: true });
    const found: Blob[] = [];
    try {
      const read = source.prepare<[string], Uint8Array>(CONTENT).pluck();
      for (const hash of hashes) {
        try {
          const content = !this.has(hash) && read.get(hash);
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
    return small ? readableOf(Buffer.from(small)) : this.large.open(hash);
  }

  /** Files go first: on a full disk they make the room that dropping the rows needs. */
  async remove(copies: Blob[]): Promise<void> {
    await this.large.remove(copies.flatMap(({ hash, size }) => (size > SMALL_BYTES ? hash : [])));
    if (copies.length === 0) return;
    this.#bytes = undefined;
    this.index.write((sql) => {
      for (const { hash } of copies) {
        sql('DELETE FROM bytes WHERE id = (SELECT bytes_id FROM copies WHERE hash = ?)').run(hash);
        sql('DELETE FROM copies WHERE hash = ?').run(hash);
      }
    });
    this.index.shrink();
    this.removed.emit();
  }
}
