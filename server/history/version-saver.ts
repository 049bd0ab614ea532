import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { hasCode } from '#protocol/errors';
import { groupBy } from '#protocol/group-by';
import { nameOf } from '#protocol/paths';
import { mapConcurrently, TimeSlices } from '../storage/concurrency';
import type { Catalogue } from '../workspace/catalogue/catalogue';
import {
  fileStateOf,
  hasGrown,
  isFresh,
  isUntouched,
  SMALL_BYTES,
  TICK_MS,
  type FileState,
  type KnownFile,
} from '../workspace/catalogue/file-state';
import { ifUnreadable, type Confinement } from '../workspace/disk/confinement';
import type { Folder } from '../workspace/disk/folder';
import { folderOf, type WorkspacePath } from '../workspace/path';
import { smallBlob, type Blob, type BlobStore } from './blob-store';
import type { Budget } from './budget';
import { hashOf } from '../workspace/index/digest';
import type { WriterSigns } from './writers';

interface SaverDeps {
  root: Confinement;
  catalogue: Catalogue;
  blobs: BlobStore;
  budget: Budget;
  signs: WriterSigns;
  log: Logger;
}

/** Each commit rewrites pages all over the table of hashes, so few large ones are much cheaper. */
const COMMIT_AT = { files: 8000, bytes: 16_000_000 };

/** Follows the feed, and copies the content of present files into the store ahead of any need. */
export class VersionSaver {
  /** The files that changed while they were last being copied. */
  readonly unsettled = new Set<WorkspacePath>();
  /** The ids of the files that may lack a copy, as of the cursor. */
  #wanted = new Set<string>();
  #cursor?: number;
  #isStopped = false;

  constructor(private readonly deps: SaverDeps) {
    deps.blobs.lost.on(() => (this.#cursor = undefined));
  }

  /** The present files that have no copy, smallest first. */
  unsaved(): KnownFile[] {
    const { catalogue, blobs } = this.deps;
    this.#cursor ??= blobs.completeAt;
    for (let isBehind = true; isBehind;) {
      const { cursor, changes } = catalogue.feed.read(this.#cursor);
      if (!changes) {
        const saved = new Set<string | null>(blobs.hashes());
        const lacking = catalogue.entries.hashes().filter(([, hash]) => !saved.has(hash));
        this.#wanted = new Set(lacking.map(([id]) => id));
      }
      for (const { id } of changes ?? []) this.#wanted.add(id);
      isBehind = cursor !== this.#cursor;
      this.#cursor = cursor;
    }
    const entries = [...this.#wanted].flatMap((id) => catalogue.entries.byId(id) ?? []);
    const files = this.unsavedAmong(entries);
    this.#wanted = new Set(files.map(({ id }) => id));
    return files.sort((a, b) => a.state.size - b.state.size);
  }

  unsavedAmong<T extends { state?: FileState }>(all: T[]): (T & KnownFile)[] {
    return all.filter(
      (one): one is T & KnownFile =>
        one.state?.kind === 'file' && !this.deps.blobs.has(one.state.hash),
    );
  }

  /**
   * Copies, and sets the hash of, each file that there is room for and that holds still. The smallest
   * go first, since that protects the most. It never fails: a file without a copy is asked about.
   * @param mayEvict Old versions may go to make room. Not for use within a scan.
   */
  async save(files: KnownFile[], { mayEvict = false } = {}): Promise<void> {
    const { blobs, log } = this.deps;
    if (files.length === 0) return;
    try {
      for (const { path } of files) this.unsettled.delete(path);
      if (files.some(({ state }) => isFresh(state))) await sleep(TICK_MS);
      // A file that was only copied or touched has its content here already, and needs no room.
      const unhashed = files.filter(({ state }) => !state.hash && state.size > SMALL_BYTES);
      await this.#readAll(unhashed.filter(({ state }) => blobs.hasLargeOfSize(state.size)));
      const lacking = this.unsavedAmong(files).sort((a, b) => a.state.size - b.state.size);
      const admitted = new Set(await this.#admit(lacking, mayEvict));
      const isCheap = ({ state }: KnownFile): boolean => !state.hash && state.size <= SMALL_BYTES;
      await this.#readAll(
        lacking.filter((file) => admitted.has(file) || isCheap(file)),
        admitted,
      );
    } catch (err) {
      log.warn({ err }, 'Could not copy a file');
    }
  }

  /** The same for all the files that lack a copy and are due. */
  async saveDue(isDue: (file: KnownFile) => boolean): Promise<void> {
    const { blobs, budget, log } = this.deps;
    try {
      await this.save(this.unsaved().filter(isDue), { mayEvict: true });
      const left = this.unsaved().map(({ state }) => state);
      if (left.length === 0) blobs.completeAt = this.#cursor;
      if (left.length > 0 || budget.warning) await budget.announce(left);
    } catch (err) {
      log.warn({ err }, 'Could not list the files to copy');
    }
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #admit(files: KnownFile[], mayEvict: boolean): Promise<KnownFile[]> {
    if (files.length === 0) return [];
    const { budget } = this.deps;
    let room = await (mayEvict ? budget.makeRoom(files.map(({ state }) => state)) : budget.room());
    return files.filter(({ state }) => (room -= state.size) >= 0);
  }

  /** Hashes the files, and copies the admitted ones. What is done is kept even if a later one fails. */
  async #readAll(files: KnownFile[], admitted = new Set<KnownFile>()): Promise<void> {
    const { root, blobs, catalogue } = this.deps;
    const slices = new TimeSlices();
    const done: [KnownFile, Blob][] = [];
    let bytes = 0;
    const commit = (): void => {
      const batch = done.splice(0);
      bytes = 0;
      blobs.register(batch.filter(([file]) => admitted.has(file)).map(([, blob]) => blob));
      for (const [{ state }, { hash }] of batch) state.hash = hash;
      catalogue.noteHashes(batch.map(([file]) => file));
    };
    const take = (file: KnownFile, blob: Blob | undefined): void => {
      if (!blob) return;
      bytes += blob.size;
      if (done.push([file, blob]) >= COMMIT_AT.files || bytes >= COMMIT_AT.bytes) commit();
    };
    const readGroup = async (folder: Folder, group: KnownFile[]): Promise<void> => {
      for (const file of group.filter(({ state }) => state.size <= SMALL_BYTES)) {
        if (slices.isOver) await slices.next();
        const read = folder.readNow(nameOf(file.path), file.state.size);
        const stats = read?.stats ?? folder.lstatNow(nameOf(file.path));
        if (this.#holdsStill(file, stats) && read) take(file, smallBlob(read.bytes));
      }
      const large = group.filter(({ state }) => state.size > SMALL_BYTES);
      await mapConcurrently(large, 4, async (file) => {
        if (!this.#isStopped) take(file, await this.#readLarge(folder, file, admitted.has(file)));
      });
    };
    try {
      for (const [path, group] of groupBy(files, (file) => folderOf(file.path))) {
        await root.inFolder(path, (folder) => readGroup(folder, group)).catch(ifUnreadable);
      }
    } finally {
      commit();
    }
  }

  async #readLarge(folder: Folder, known: KnownFile, copies: boolean): Promise<Blob | undefined> {
    const { size } = known.state;
    const file = await folder
      .openFile(nameOf(known.path))
      .catch((error: unknown) => (hasCode(error, 'not-a-file') ? undefined : ifUnreadable(error)));
    if (!file) return undefined;
    try {
      const holdsStill = async (): Promise<boolean> => this.#holdsStill(known, await file.stat());
      if (!(await holdsStill())) return undefined;
      const { large } = this.deps.blobs;
      const hash = await (copies ? large.write(file, known.state, holdsStill) : hashOf(file, size));
      return hash && (copies || (await holdsStill())) ? { hash, size } : undefined;
    } finally {
      await file.close();
    }
  }

  #holdsStill({ path, state }: KnownFile, stats?: Parameters<typeof fileStateOf>[0]): boolean {
    const { signs, catalogue } = this.deps;
    const now = stats && fileStateOf(stats);
    // What a log held is still its start.
    const isLog = signs.keepsChanging(path) && !signs.isCommandAtWork;
    if (isUntouched(state, now) || (now && isLog && hasGrown(state, now))) return true;
    // Its times can move unheard, as when an upload's staged link is removed.
    catalogue.markStale([path]);
    this.unsettled.add(path);
    return false;
  }
}
