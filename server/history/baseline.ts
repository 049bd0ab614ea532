import { setImmediate as nextTurn } from 'node:timers/promises';
import { nameOf } from '#protocol/paths';
import type { Database, Statement } from '../storage/sqlite';
import { errnoOf } from '../storage/disk';
import { mapConcurrently } from '../storage/concurrency';
import { ifNoFolder, type Confinement } from '../workspace/disk/confinement';
import {
  ancestorsOf,
  childOf,
  folderOf,
  namesByFolder,
  outermost,
  ROOT,
  type WorkspacePath,
} from '../workspace/path';
import {
  isUntouched,
  stateOf,
  type Difference,
  type FileState,
  type RegularFile,
} from './file-state';

export interface KnownFile {
  path: WorkspacePath;
  state: RegularFile;
}

type States = Map<string, FileState | undefined>;

/** Few enough that one transaction does not hold up the server. */
const ROWS_AT_ONCE = 2000;

/** The workspace as it was last seen. */
export class Baseline {
  readonly #one: Statement<[string, string], string>;
  readonly #children: Statement<[string], [string, string]>;
  readonly #put: Statement<[string, string, string, number | null, string | null]>;
  readonly #delete: Statement<[string, string]>;

  constructor(
    private readonly index: Database,
    private readonly root: Confinement,
  ) {
    this.#one = index.prepare('SELECT state FROM files WHERE folder = ? AND name = ?');
    this.#one.pluck();
    this.#children = index.prepare('SELECT name, state FROM files WHERE folder = ?');
    this.#children.raw();
    this.#put = index.prepare('INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)');
    this.#delete = index.prepare('DELETE FROM files WHERE folder = ? AND name = ?');
  }

  get(path: WorkspacePath): FileState | undefined {
    const stored = this.#one.get(folderOf(path), nameOf(path));
    return stored === undefined ? undefined : (JSON.parse(stored) as FileState);
  }

  hasFewerThan(count: number): boolean {
    return !this.index.prepare('SELECT 1 FROM files LIMIT 1 OFFSET ?').get(count - 1);
  }

  uncopied(maxSize: number): KnownFile[] {
    return this.index
      .prepare<[number], { folder: WorkspacePath; name: string; state: string }>(
        'SELECT folder, name, state FROM files WHERE hash IS NULL AND size <= ?',
      )
      .all(maxSize)
      .map(({ folder, name, state }) => {
        return { path: childOf(folder, name), state: JSON.parse(state) as RegularFile };
      });
  }

  /** Stores the hashes of files that have not moved on while they were being copied. */
  noteCopies(files: KnownFile[]): void {
    this.index.transaction(() => {
      for (const { path, state } of files) {
        if (state.hash && isUntouched(this.get(path), state)) this.#set(path, state);
      }
    })();
  }

  async accept(differences: Difference[]): Promise<void> {
    for (let start = 0; start < differences.length; start += ROWS_AT_ONCE) {
      const batch = differences.slice(start, start + ROWS_AT_ONCE);
      this.index.transaction(() => batch.forEach(({ path, after }) => this.#set(path, after)))();
      await nextTurn();
    }
  }

  /** How the disk differs at and below `paths`, and in any new folders above them. */
  async compare(paths: WorkspacePath[]): Promise<Difference[]> {
    const isNew = (folder: WorkspacePath): boolean => this.get(folder)?.kind !== 'folder';
    const starts = outermost(outermost(paths).map((path) => ancestorsOf(path).find(isNew) ?? path));
    const differences: Difference[] = [];
    let level: [WorkspacePath, string[]?][] = starts.includes(ROOT)
      ? [[ROOT]]
      : [...namesByFolder(starts)];
    while (level.length > 0) {
      const below = await mapConcurrently(level, 4, ([folder, names]) =>
        this.#compareFolder(folder, names, differences),
      );
      level = below.flat().map((folder) => [folder]);
    }
    return differences;
  }

  /** Adds to `differences`, and gives the folders to look into next, both old and new. */
  async #compareFolder(
    folder: WorkspacePath,
    only: string[] | undefined,
    differences: Difference[],
  ): Promise<WorkspacePath[]> {
    const found = await this.#look(folder, only);
    if (!found) return [];
    const known: States = new Map(
      only?.map((name) => [name, this.get(childOf(folder, name))]) ??
        this.#children.all(folder).map(([name, state]) => [name, JSON.parse(state) as FileState]),
    );
    const subfolders: WorkspacePath[] = [];
    for (const name of new Set([...found.keys(), ...known.keys()])) {
      const [path, before, after] = [childOf(folder, name), known.get(name), found.get(name)];
      if (!isUntouched(before, after)) differences.push({ path, before, after });
      if (before?.kind === 'folder' || after?.kind === 'folder') subfolders.push(path);
    }
    return subfolders;
  }

  /** Gives nothing for a folder that is closed to the server, which is not the same as empty. */
  async #look(path: WorkspacePath, only?: string[]): Promise<States | undefined> {
    const states: States = new Map();
    try {
      await this.root.inFolder(path, async (folder) => {
        const names = only ?? (await folder.children()).map(({ name }) => name);
        await mapConcurrently(names, 32, async (name) =>
          states.set(name, await stateOf(folder, name)),
        );
      });
    } catch (error) {
      if (errnoOf(error) === 'EACCES') return undefined;
      ifNoFolder(error);
    }
    return states;
  }

  #set(path: WorkspacePath, state: FileState | undefined): void {
    const key = [folderOf(path), nameOf(path)] as const;
    const file = state?.kind === 'file' ? state : undefined;
    if (state) this.#put.run(...key, JSON.stringify(state), file?.size ?? null, file?.hash ?? null);
    else this.#delete.run(...key);
  }
}
