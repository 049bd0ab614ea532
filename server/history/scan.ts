import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { ancestorsOf } from '#protocol/paths';
import { mapConcurrently } from '../storage/concurrency';
import { errnoOf } from '../storage/disk';
import { ifNoFolder, type Confinement } from '../workspace/disk/confinement';
import type { Folder } from '../workspace/disk/folder';
import { childOf, namesByFolder, outermost, ROOT, type WorkspacePath } from '../workspace/path';
import type { Baseline } from './baseline';
import type { Budget } from './budget';
import { SMALL_BYTES, smallCopy, type Copies, type Copy } from './copies';
import {
  fileStateOf,
  isFresh,
  isUntouched,
  stateOf,
  TICK_MS,
  type Difference,
  type FileState,
  type RegularFile,
} from './file-state';

export interface ScanDeps {
  root: Confinement;
  baseline: Baseline;
  copies: Copies;
  budget: Budget;
}

type States = Map<string, FileState | undefined>;

const SLICE_MS = 10;
/** Each commit rewrites pages all over the table of hashes, so few large ones are much cheaper. */
const COMMIT_AT = { copies: 8000, bytes: 16_000_000 };

/**
 * One comparison of the disk with the baseline, which copies small files as it meets them. Its
 * calls block, in short slices: handing each to another thread costs ten times the call itself.
 */
export class Scan {
  readonly differences: Difference[] = [];
  #made: Copy[] = [];
  #madeBytes = 0;
  #taken = 0;
  #room?: Promise<number>;
  #sliceEnd = Date.now() + SLICE_MS;

  constructor(private readonly deps: ScanDeps) {}

  /** Looks at and below `paths`, and into any new folders above them. */
  async run(paths: WorkspacePath[]): Promise<this> {
    const isNew = (folder: WorkspacePath): boolean =>
      this.deps.baseline.get(folder)?.kind !== 'folder';
    const starts = outermost(outermost(paths).map((path) => ancestorsOf(path).find(isNew) ?? path));
    let level: [WorkspacePath, string[]?][] = starts.includes(ROOT)
      ? [[ROOT]]
      : namesByFolder(starts);
    while (level.length > 0) {
      const below = await mapConcurrently(level, 4, (place) => this.#compare(...place));
      level = below.flat().map((folder) => [folder]);
    }
    this.#commit();
    return this;
  }

  /** Gives the folders to look into next, both old and new. */
  async #compare(path: WorkspacePath, only?: string[]): Promise<WorkspacePath[]> {
    const { root, baseline } = this.deps;
    const known: States = only
      ? new Map(only.map((name) => [name, baseline.get(childOf(path, name))]))
      : baseline.childrenOf(path);
    let found: States = new Map();
    try {
      found = await root.inFolder(path, (folder) => this.#look(folder, known, only));
    } catch (error) {
      // A folder that is closed to the server is not the same as an empty one.
      if (errnoOf(error) === 'EACCES') return [];
      ifNoFolder(error);
    }
    for (const name of known.keys()) if (!found.has(name)) found.set(name, undefined);
    const subfolders: WorkspacePath[] = [];
    for (const [name, after] of found) {
      const before = known.get(name);
      if (!isUntouched(before, after)) {
        this.differences.push({ path: childOf(path, name), before, after });
      }
      if (before?.kind === 'folder' || after?.kind === 'folder') {
        subfolders.push(childOf(path, name));
      }
    }
    return subfolders;
  }

  async #look(folder: Folder, known: States, only?: string[]): Promise<States> {
    const found: States = new Map();
    const toCopy: [string, RegularFile][] = [];
    for (const name of only ?? (await folder.children()).map((child) => child.name)) {
      if (Date.now() > this.#sliceEnd) await this.#pause();
      const stats = folder.lstatNow(name);
      const state = stats?.isFile() ? fileStateOf(stats) : await stateOf(folder, name, stats);
      found.set(name, state);
      if (state?.kind !== 'file' || isUntouched(known.get(name), state)) continue;
      if (state.size <= SMALL_BYTES) toCopy.push([name, state]);
    }
    if (toCopy.length > 0) await this.#copy(folder, toCopy);
    return found;
  }

  /** Sets the hash of each file that there is room for and that holds still. */
  async #copy(folder: Folder, files: [string, RegularFile][]): Promise<void> {
    const room = await (this.#room ??= this.deps.budget.room());
    if (files.some(([, state]) => isFresh(state))) await sleep(TICK_MS);
    for (const [name, state] of files) {
      if (Date.now() > this.#sliceEnd) await this.#pause();
      const read = folder.readNow(name, state.size);
      if (!read || !isUntouched(state, fileStateOf(read.stats))) continue;
      const copy = smallCopy(read.bytes);
      if (this.#taken + copy.size <= room) this.#add(copy);
      else if (!this.deps.copies.has(copy.hash)) continue;
      state.hash = copy.hash;
    }
  }

  #add(copy: Copy): void {
    this.#taken += copy.size;
    this.#madeBytes += copy.size;
    if (this.#made.push(copy) >= COMMIT_AT.copies || this.#madeBytes >= COMMIT_AT.bytes) {
      this.#commit();
    }
  }

  #commit(): void {
    this.#madeBytes = 0;
    this.deps.copies.register(this.#made.splice(0));
  }

  async #pause(): Promise<void> {
    await nextTurn();
    this.#sliceEnd = Date.now() + SLICE_MS;
  }
}
