import type { FileHandle } from 'node:fs/promises';
import pLimit from 'p-limit';
import type { StoredFile } from '#protocol/attachments';
import { systemClock, type Clock } from '#protocol/clock';
import { hasCode } from '#protocol/errors';
import { BLOCK_BYTES } from '#protocol/limits';
import { mapConcurrently } from '../../storage/concurrency';
import type { CoreDeps } from '../../storage/core-deps';
import { readAt } from '../../storage/durable';
import type { Catalogued, EntryTable } from '../catalogue/entry-table';
import { versionOf, type WorkspaceEntry } from '../entries';
import { folderOf, TEMP, type WorkspacePath } from '../path';
import type { Workspace } from '../workspace';
import { Digest, hashBlock, type Fingerprint } from './digest';

export interface Hashed extends Fingerprint {
  version: string;
}

/** A file as it was when it was last hashed. */
export interface IndexedFile extends StoredFile, Hashed {
  path: WorkspacePath;
}

const PREFIX = 'sha256:';
const HASHED_AT_ONCE = 8;
const FILES_PER_TRANSACTION = 256;
/** Looking for outside changes may take a tenth of the time, however large the folder grows. */
const REST_PER_LOOK = 9;

/** The catalogue as uploads need it: files with their hashes, whole and by the block (U5, U6). */
export class HashIndex {
  readonly #entries: EntryTable;
  readonly #refreshes = pLimit(1);
  readonly #staleSizes = new Set<number>();
  readonly #nextLookAt = new Map<WorkspacePath, number>();
  #isClosed = false;

  constructor(
    private readonly core: CoreDeps,
    private readonly workspace: Workspace,
    private readonly blockBytes = BLOCK_BYTES,
    private readonly clock: Clock = systemClock,
  ) {
    this.#entries = workspace.catalogue.entries;
  }

  /** Every file in `temp/`, as it is now. */
  async all(): Promise<IndexedFile[]> {
    await this.refresh();
    return this.#entries.below(TEMP).flatMap((entry) => this.#indexed(entry) ?? []);
  }

  /** Hashes what has changed in `temp/`, or with `rehash` everything. */
  refresh({ rehash = false } = {}): Promise<void> {
    return this.#refreshes(async () => {
      if (!(await this.workspace.root.exists())) return;
      await this.workspace.catalogue.catchUp();
      const files = this.#entries.below(TEMP).filter(({ state }) => state.kind === 'file');
      await this.#update(files.filter((file) => rehash || !this.#indexed(file)));
    });
  }

  /** Hashes the file first if need be. Nothing if it cannot be read. */
  async current(entry: WorkspaceEntry): Promise<IndexedFile | undefined> {
    return this.#ifCurrent(entry) ?? (await this.#update([entry]))[0];
  }

  /** The file with this id, wherever it is by now. */
  async locate(fileId: string): Promise<IndexedFile | undefined> {
    const entry = await this.workspace.locate(fileId);
    return entry?.kind === 'file' ? this.current(entry) : undefined;
  }

  /** The files directly in `temp` that had this content when they were last seen. */
  looseWith(temp: WorkspacePath, hash: string): WorkspacePath[] {
    const alike = this.#entries.withHash(hash.slice(PREFIX.length));
    return alike.map(({ path }) => path).filter((path) => folderOf(path) === temp);
  }

  /** A file of this size, directly in `temp`, whose first block has this hash. */
  looseStartingWith(temp: WorkspacePath, hash: string, size: number): IndexedFile | undefined {
    for (const [id, block] of this.#entries.withBlock(hash)) {
      const file = block === 0 ? this.#indexed(this.#entries.byId(id)) : undefined;
      if (file?.size === size && folderOf(file.path) === temp) return file;
    }
  }

  /** `distrust` has the file hashed again before any of its blocks is offered. */
  findBlock(
    hash: string,
  ): { path: WorkspacePath; block: number; distrust: () => void } | undefined {
    const [id = '', block = 0] = this.#entries.withBlock(hash)[0] ?? [];
    const path = this.#entries.byId(id)?.path;
    return path && { path, block, distrust: () => this.#entries.setBlocks(id, []) };
  }

  /** Takes note of files of these sizes that other programs have put directly in `temp`. */
  async lookFor(temp: WorkspacePath, sizes: Set<number>): Promise<void> {
    const { workspace, clock } = this;
    const startedAt = clock.now();
    const stale = [...sizes].filter((size) => this.#staleSizes.delete(size));
    if (startedAt < (this.#nextLookAt.get(temp) ?? 0) && stale.length === 0) return;
    const found = (await workspace.root.exists()) && (await workspace.describe(temp));
    const entries = found && found.kind === 'folder' ? await workspace.list(temp) : [];
    this.#nextLookAt.set(temp, clock.now() + REST_PER_LOOK * (clock.now() - startedAt));
    const files = entries.filter((e) => e.kind === 'file' && !e.isLink && sizes.has(e.size));
    await this.#update(files.filter((file) => !this.#ifCurrent(file)));
  }

  /** A file of this size may have been placed without a note, so `lookFor` must not rest. */
  markStale(size: number): void {
    this.#staleSizes.add(size);
  }

  /** Reads the file through. With `sync`, it is then known to be on disk as hashed. */
  hash(path: WorkspacePath, { sync = false } = {}): Promise<Hashed | undefined> {
    return this.#readThrough(path, sync, async (file, size) =>
      (await new Digest(this.blockBytes).read(file, size)).finish(),
    );
  }

  /** As `hash` with `sync`, or nothing if the file differs. It spares the far slower SHA-256. */
  confirm({ path, hash, size, blocks }: IndexedFile): Promise<Hashed | undefined> {
    const { blockBytes } = this;
    return this.#readThrough(path, true, async (file, sizeNow) => {
      if (sizeNow !== size) return undefined;
      // Fresh memory for each block would cost more than its hash.
      const space = Buffer.allocUnsafe(blockBytes);
      for (const [block, expected] of blocks.entries()) {
        const bytes = await readAt(file, block * blockBytes, blockBytes, space);
        if (hashBlock(bytes) !== expected) return undefined;
      }
      return { size, hash, blocks };
    });
  }

  /** For a file that has just been hashed here, or that an upload has just placed. */
  note(path: WorkspacePath, { version, size, hash, blocks }: Hashed): IndexedFile {
    const content = { version, size, blocks, hash: hash.slice(PREFIX.length) };
    return { ...content, hash, path, fileId: this.workspace.catalogue.note(path, content) };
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
    const { workspace } = this;
    const file = await workspace.open(path).catch((error: unknown) => {
      if (hasCode(error, 'io-failed', 'internal')) throw error;
    });
    if (!file) return undefined;
    try {
      // Taken first, so that an edit during the read leaves the note out of date, not wrong.
      const stats = await file.stat();
      const version = versionOf(stats);
      // Whoever made this version, it was not the one who will note its hash.
      if (this.#entries.get(path)?.state.version !== version) {
        await workspace.catalogue.look([await workspace.root.resolve(path)]);
      }
      const content = await read(file, stats.size);
      if (sync) await file.sync();
      return content && { ...content, version };
    } finally {
      await file.close();
    }
  }

  #ifCurrent({ path, version }: WorkspaceEntry): IndexedFile | undefined {
    const file = this.#indexed(this.#entries.get(path));
    return file?.version === version ? file : undefined;
  }

  #indexed(entry: Catalogued | undefined): IndexedFile | undefined {
    if (entry?.state.kind !== 'file' || !entry.state.hash) return undefined;
    const { version, size, hash } = entry.state;
    const blocks = this.#entries.blocksOf(entry.id);
    if (blocks.length !== Math.ceil(size / this.blockBytes)) return undefined;
    return { fileId: entry.id, path: entry.path, version, size, hash: PREFIX + hash, blocks };
  }

  async #update(files: { path: WorkspacePath }[]): Promise<IndexedFile[]> {
    const rows: IndexedFile[] = [];
    for (let at = 0; at < files.length && !this.#isClosed; at += FILES_PER_TRANSACTION) {
      const batch = files.slice(at, at + FILES_PER_TRANSACTION);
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
}
