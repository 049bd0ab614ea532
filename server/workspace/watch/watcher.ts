import { watch, type FSWatcher } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { Emitter } from '#protocol/emitter';
import { errnoOf } from '../../storage/disk';
import { mapConcurrently } from '../../storage/concurrency';
import { ifUnreadable, type Confinement } from '../disk/confinement';
import { isPartial } from '../disk/folder';
import { childOf, folderOf, namesByFolder, outermost, ROOT, type WorkspacePath } from '../path';
import { fromDisk, type DiskPath } from '../disk/raw-names';

export interface Changes {
  /** Each of these, and anything below it, may have changed. */
  paths: WorkspacePath[];
  /** The folders that there are now among and below them. */
  folders: WorkspacePath[];
}

export type Watch = (
  path: DiskPath,
  onEvent: (type: string, name: Buffer | null) => void,
) => FSWatcher;

interface Watched {
  /** Missing where the system refused one. Such a folder is polled by `modifiedAt`. */
  handle?: FSWatcher;
  modifiedAt: number;
  subfolders: Set<WorkspacePath>;
}

const BATCH_MS = 50;
const POLL_MS = 500;
/** inotify drops events past 16,384 unread and Node does not say so, so a burst is distrusted. */
const BURST_EVENTS = 4096;
const WARNING =
  'The system will not watch any more folders, so some changes made outside Holdall show late. ' +
  'On Linux, raise the limit with: sudo sysctl fs.inotify.max_user_watches=524288';

export const watchWithNode: Watch = (path, onEvent) =>
  watch(path, { encoding: 'buffer', persistent: false }, onEvent);

/** Reports what any program does to the workspace, with one watch on each folder. */
export class Watcher {
  readonly changed = new Emitter<Changes>();
  /** Each event at once, for those who need to know when it came. */
  readonly heard = new Emitter<WorkspacePath>();

  readonly #watched = new Map<WorkspacePath, Watched>();
  readonly #polled = new Set<WorkspacePath>();
  readonly #batches = pLimit(1);
  /** Names that came or went, and so may be folders to watch or to let go of. */
  #renamed = new Set([ROOT]);
  #edited = new Set<WorkspacePath>();
  #burst = 0;
  #warned = false;
  #closed = false;
  #batchTimer?: NodeJS.Timeout;
  #pollTimer?: NodeJS.Timeout;
  readonly #above?: FSWatcher;

  constructor(
    private readonly root: Confinement,
    private readonly log: Logger,
    private readonly watchFolder: Watch,
  ) {
    this.#above = this.#tryWatch(dirname(root.location), (_type, name) => {
      if (name?.toString() === basename(root.location)) this.startOver();
    });
    this.#schedule();
    this.#schedulePoll(POLL_MS);
  }

  get warning(): string | undefined {
    return this.#polled.size > 0 ? WARNING : undefined;
  }

  startOver(): void {
    this.#note(this.#renamed, ROOT);
  }

  /** Reports all that has happened up to now. False if it cannot vouch for having seen it all. */
  async settle(): Promise<boolean> {
    // inotify queues an event before the call that caused it returns: one full turn reads them all.
    await nextTurn();
    await nextTurn();
    const reported = await this.#report();
    return reported && process.platform === 'linux' && !!this.#above && this.#polled.size === 0;
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#batchTimer);
    clearTimeout(this.#pollTimer);
    this.#above?.close();
    await this.#batches(() => undefined);
    this.#release(ROOT);
  }

  #onEvent(folder: WorkspacePath, type: string, rawName: Buffer | null): void {
    if (this.#burst++ === 0) setImmediate(() => (this.#burst = 0));
    if (this.#burst >= BURST_EVENTS) return this.startOver();
    const name = rawName ? fromDisk(rawName) : '.';
    if (name === '.') return this.#note(this.#renamed, folder);
    if (isPartial(name)) return;
    this.#note(type === 'change' ? this.#edited : this.#renamed, childOf(folder, name));
  }

  #note(paths: Set<WorkspacePath>, path: WorkspacePath): void {
    paths.add(path);
    this.heard.emit(path);
    this.#schedule();
  }

  #schedule(): void {
    if (this.#closed) return;
    this.#batchTimer ??= setTimeout(() => void this.#report(), BATCH_MS).unref();
  }

  #report(): Promise<boolean> {
    return this.#batches(async () => {
      clearTimeout(this.#batchTimer);
      this.#batchTimer = undefined;
      const renamed = outermost(this.#renamed);
      const paths = outermost([...renamed, ...this.#edited]);
      if (paths.length === 0 || this.#closed) return !this.#closed;
      this.#renamed = new Set();
      this.#edited = new Set();
      try {
        this.changed.emit({ paths, folders: await this.#rewatch(renamed) });
        return true;
      } catch (error) {
        this.log.warn({ err: error }, 'Could not watch the workspace');
        this.#renamed.add(ROOT);
        return false;
      }
    });
  }

  /** Goes level by level, so that the folders nearest the top get whatever watches there are. */
  async #rewatch(paths: WorkspacePath[]): Promise<WorkspacePath[]> {
    for (const path of paths) this.#release(path);
    if (!(await this.root.exists())) return [];
    const levels: WorkspacePath[][] = [];
    let level = paths.includes(ROOT) ? [ROOT] : await this.#foldersAmong(paths);
    while (level.length > 0 && !this.#closed) {
      levels.push(level);
      level = (await mapConcurrently(level, 8, (path) => this.#watch(path))).flat();
    }
    return levels.flat();
  }

  async #foldersAmong(paths: WorkspacePath[]): Promise<WorkspacePath[]> {
    const groups = await mapConcurrently(namesByFolder(paths), 4, ([parent, names]) =>
      this.root
        .inFolder(parent, async (folder) =>
          names
            .filter((name) => folder.lstatNow(name)?.isDirectory())
            .map((name) => childOf(parent, name)),
        )
        .catch(ifUnreadable),
    );
    return groups.flatMap((group) => group ?? []);
  }

  /** Watches before it lists, so nothing falls between the two. Gives the subfolders. */
  async #watch(path: WorkspacePath): Promise<WorkspacePath[]> {
    const children = await this.root
      .inFolder(path, async (folder) => {
        const handle = this.#tryWatch(folder.self, (type, name) => this.#onEvent(path, type, name));
        const watched: Watched = { handle, modifiedAt: 0, subfolders: new Set() };
        this.#watched.set(path, watched);
        if (path !== ROOT) this.#watched.get(folderOf(path))?.subfolders.add(path);
        if (!handle) this.#polled.add(path);
        if (!handle) watched.modifiedAt = (await folder.stat()).mtimeMs;
        return folder.children();
      })
      .catch(ifUnreadable);
    return (children ?? [])
      .filter((child) => child.isFolder)
      .map(({ name }) => childOf(path, name));
  }

  #tryWatch(...[path, onEvent]: Parameters<Watch>): FSWatcher | undefined {
    try {
      return this.watchFolder(path, onEvent).on('error', () => this.startOver());
    } catch (error) {
      if (!this.#warned) this.log.warn({ cause: errnoOf(error) }, WARNING);
      this.#warned = true;
      return undefined;
    }
  }

  #release(path: WorkspacePath): void {
    const watched = this.#watched.get(path);
    if (!watched) return;
    watched.handle?.close();
    this.#watched.delete(path);
    this.#polled.delete(path);
    this.#watched.get(folderOf(path))?.subfolders.delete(path);
    for (const subfolder of watched.subfolders) this.#release(subfolder);
  }

  #schedulePoll(delay: number): void {
    if (this.#closed) return;
    this.#pollTimer = setTimeout(() => {
      const start = performance.now();
      void this.#poll()
        .catch((error: unknown) => this.log.warn({ err: error }, 'Could not poll the workspace'))
        .then(() => this.#schedulePoll(POLL_MS + 10 * (performance.now() - start)));
    }, delay).unref();
  }

  /** A folder's date shows names that came or went in it, but not an edit in place. */
  async #poll(): Promise<void> {
    const mayHaveAppeared = !this.#above && !this.#watched.has(ROOT);
    if (this.#renamed.has(ROOT)) this.#schedule();
    if ((this.#polled.size === 0 && !mayHaveAppeared) || !(await this.root.exists())) return;
    if (mayHaveAppeared) this.startOver();
    await mapConcurrently([...this.#polled], 4, async (path) => {
      const stats = await this.root.inFolder(path, (folder) => folder.stat()).catch(ifUnreadable);
      if (stats?.mtimeMs !== this.#watched.get(path)?.modifiedAt) this.#note(this.#renamed, path);
    });
  }
}
