import type { FileHandle } from 'node:fs/promises';
import pLimit from 'p-limit';
import { systemClock, type Clock } from '#protocol/clock';
import { hasCode } from '#protocol/errors';
import { BLOCK_BYTES } from '#protocol/limits';
import { isWithin } from '#protocol/paths';
import type { CoreDeps } from '../../storage/core-deps';
import { mapConcurrently } from '../../storage/concurrency';
import { readAt } from '../../storage/durable';
import { Digest, hashBlock, type Fingerprint } from './digest';
import { versionOf, type WorkspaceEntry } from '../entries';
import { HashIndexTable, type IndexedFile } from './hash-index-table';
import { TEMP, type WorkspacePath } from '../path';
import type { Workspace } from '../workspace';

export interface Hashed extends Fingerprint {
  version: string;
}

const HASHED_AT_ONCE = 8;
const FILES_PER_TRANSACTION = 256;
/** Looking for outside changes may take a tenth of the time, however large the folder grows. */
const REST_PER_LOOK = 9;

/**
 * Path ↔ hash for `temp/`, and for the files elsewhere that have an id (U6). The folder is the
 * truth: a row counts only while its file has the version that was hashed.
 */
export class HashIndex {
  readonly table: HashIndexTable;
  readonly #refreshes = pLimit(1);
  readonly #staleSizes = new Set<number>();
  #nextLookAt = 0;
  #isClosed = false;

  constructor(
    private readonly core: CoreDeps,
    private readonly workspace: Workspace,
    private readonly blockBytes = BLOCK_BYTES,
    private readonly clock: Clock = systemClock,
  ) {
    this.table = new HashIndexTable(core.database);
  }

  /** Every file in `temp/`, as it is now. */
  async all(): Promise<IndexedFile[]> {
    await this.refresh();
    return this.table.below(TEMP);
  }

  /** Hashes what has changed, or with `rehash` everything. */
  refresh({ rehash = false } = {}): Promise<void> {
    return this.#refreshes(async () => {
      const entries = await this.#followFolder();
      await this.#update(entries.filter((entry) => rehash || !this.#rowOf(entry)));
    });
  }

  /** The entry's row, made or updated first if need be. Nothing if the file cannot be read. */
  async current(entry: WorkspaceEntry): Promise<IndexedFile | undefined> {
    return this.#rowOf(entry) ?? (await this.#update([entry]))[0];
  }

  /** Where the file with this id is now, also after another program has moved it within `temp/`. */
  async locate(fileId: string): Promise<IndexedFile | undefined> {
    const known = this.table.byId(fileId);
    if (!known) return undefined;
    const entry = await this.workspace.stat(known.path).catch(() => undefined);
    if (entry?.kind === 'file') return this.current(entry);
    if (!isWithin(known.path, TEMP)) return undefined;
    await this.#followFolder();
    return this.table.byId(fileId)?.path === known.path ? undefined : this.locate(fileId);
  }

  /** Takes note of files of these sizes that other programs have put directly in `temp/`. */
  async lookFor(sizes: Set<number>): Promise<void> {
    const startedAt = this.clock.now();
    const stale = [...sizes].filter((size) => this.#staleSizes.delete(size));
    if (startedAt < this.#nextLookAt && stale.length === 0) return;
    const entries = (await this.#hasFolder()) ? await this.workspace.list(TEMP) : [];
    this.#nextLookAt = this.clock.now() + REST_PER_LOOK * (this.clock.now() - startedAt);
    await this.#update(
      entries.filter((e) => isPlainFile(e) && sizes.has(e.size) && !this.#rowOf(e)),
    );
  }

  /** A file of this size may have been placed without its row, so `lookFor` must not rest on it. */
  markStale(size: number): void {
    this.#staleSizes.add(size);
  }

  /** Reads the file through. With `sync`, it is then known to be on disk as hashed. */
  hash(path: WorkspacePath, { sync = false } = {}): Promise<Hashed | undefined> {
    return this.#readThrough(path, sync, async (file, size) =>
      (await new Digest(this.blockBytes).read(file, size)).finish(),
    );
  }

  /** As `hash` with `sync`, or nothing if the row is wrong. It spares the far slower SHA-256. */
  confirm({ fileId, path, hash, size }: IndexedFile): Promise<Hashed | undefined> {
    const { blockBytes } = this;
    const blocks = this.table.blocksOf(fileId);
    return this.#readThrough(path, true, async (file, sizeNow) => {
      if (sizeNow !== size || blocks.length !== Math.ceil(size / blockBytes)) return undefined;
      // Fresh memory for each block would cost more than its hash.
      const space = Buffer.allocUnsafe(blockBytes);
      for (const [block, expected] of blocks.entries()) {
        const bytes = await readAt(file, block * blockBytes, blockBytes, space);
        if (hashBlock(bytes) !== expected) return undefined;
      }
      return { size, hash, blocks };
    });
  }

  /** Records a file's new content under the id that it has. */
  note(path: WorkspacePath, hashed: Hashed): IndexedFile {
    return this.table.put(path, hashed.version, hashed, this.table.byPath(path)?.fileId);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#refreshes(() => undefined);
  }

  async #readThrough(
    path: WorkspacePath,
    sync: boolean,
    read: (file: FileHandle, size: number) => Promise<Fingerprint | undefined>,
  ): Promise<Hashed | undefined> {
    const file = await this.workspace.open(path).catch((error: unknown) => {
      if (hasCode(error, 'io-failed', 'internal')) throw error;
    });
    if (!file) return undefined;
    try {
      // Taken first, so that an edit during the read leaves the row out of date, not wrong.
      const stats = await file.stat();
      const content = await read(file, stats.size);
      if (sync) await file.sync();
      return content && { ...content, version: versionOf(stats) };
    } finally {
      await file.close();
    }
  }

  #rowOf({ path, version, size }: WorkspaceEntry): IndexedFile | undefined {
    const row = this.table.byPath(path);
    return row?.version === version && row.size === size ? row : undefined;
  }

  async #update(entries: WorkspaceEntry[]): Promise<IndexedFile[]> {
    const rows: IndexedFile[] = [];
    for (let at = 0; at < entries.length && !this.#isClosed; at += FILES_PER_TRANSACTION) {
      const batch = entries.slice(at, at + FILES_PER_TRANSACTION);
      const hashes = await mapConcurrently(batch, HASHED_AT_ONCE, async ({ path }) =>
        this.#isClosed ? undefined : this.hash(path),
      );
      this.core.database.transaction(() => {
        batch.forEach(
          ({ path }, index) => hashes[index] && rows.push(this.note(path, hashes[index])),
        );
      })();
    }
    return rows;
  }

  /** Moves and removes rows as their files were moved and removed, and gives the files there are. */
  async #followFolder(): Promise<WorkspaceEntry[]> {
    // Read first: a file that lands during the walk is not one that has vanished.
    const known = this.table.below(TEMP);
    const entries: WorkspaceEntry[] = [];
    if (await this.#hasFolder()) {
      for await (const entry of this.workspace.walk(TEMP)) {
        if (this.#isClosed) return [];
        if (isPlainFile(entry)) entries.push(entry);
      }
    }
    const paths = new Set(entries.map(({ path }) => path));
    const unknown = entries.filter((entry) => !this.#rowOf(entry));
    const byVersion = new Map(unknown.map(({ version, path }) => [version, path]));
    this.core.database.transaction(() => {
      for (const row of known.filter(({ path }) => !paths.has(path))) {
        const movedTo = byVersion.get(row.version);
        if (movedTo) this.table.move(row.path, movedTo);
        else this.table.remove(row);
      }
    })();
    return entries;
  }

  async #hasFolder(): Promise<boolean> {
    if (!(await this.workspace.root.exists())) return false;
    return (await this.workspace.describe(TEMP))?.kind === 'folder';
  }
}

function isPlainFile({ kind, isLink }: WorkspaceEntry): boolean {
  return kind === 'file' && !isLink;
}
