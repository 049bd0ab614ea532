import { watch, type FSWatcher } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { Emitter } from '#protocol/emitter';
import { afterMove } from '#protocol/paths';
import { errnoOf } from '../../storage/disk';
import { mapConcurrently } from '../../storage/concurrency';
import { folderStateOf, isUntouched, type FileState } from '../catalogue/file-state';
import { ifUnreadable, type Confinement } from '../disk/confinement';
import { isPartial } from '../disk/folder';
import {
  childOf,
  folderOf,
  namesByFolder,
  outermost,
  Region,
  ROOT,
  type WorkspacePath,
} from '../path';
import { fromDisk, type DiskPath } from '../disk/raw-names';

/** A folder that was watched throughout, so what changed in it was heard. `to` may be `from`. */
export interface FolderMove {
  from: WorkspacePath;
  to: WorkspacePath;
  state: FileState;
}

export interface Changes {
  /** Each of these, and anything below it, may have changed. */
  paths: WorkspacePath[];
  moves: FolderMove[];
  /** The folders that there are now among and below both. */
  folders: WorkspacePath[];
}

export type Watch = (
  path: DiskPath,
  onEvent: (type: string, name: Buffer | null) => void,
) => FSWatcher;

interface Watched {
  path: WorkspacePath;
  /** Missing if some folder in it may lack its watch. */
  state?: FileState;
  /** Missing where the system refused one. Such a folder is polled by `modifiedAt`. */
  handle?: FSWatcher;
  modifiedAt: number;
  subfolders: Set<Watched>;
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

/** inotify queues an event before the call that caused it returns: one full turn reads them all. */
async function eventsRead(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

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
    await eventsRead();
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
      const [renamed, edited] = [this.#renamed, this.#edited];
      if (renamed.size + edited.size === 0 || this.#closed) return !this.#closed;
      this.#renamed = new Set();
      this.#edited = new Set();
      try {
        const names = [...renamed];
        const moves = await this.#followMoves(renamed, edited);
        const moved = moves.flatMap(({ to }) => this.#within(to).map(({ path }) => path));
        const folders = [...moved, ...(await this.#rewatch(outermost(renamed)))];
        await this.#doubtMovedMeanwhile([...names, ...renamed]);
        this.changed.emit({ paths: outermost([...renamed, ...edited]), moves, folders });
        return true;
      } catch (error) {
        this.log.warn({ err: error }, 'Could not watch the workspace');
        this.#renamed.add(ROOT);
        return false;
      }
    });
  }

  /** A watch follows its folder, so a moved one keeps those in it, and nothing there goes unheard. */
  async #followMoves(
    renamed: Set<WorkspacePath>,
    edited: Set<WorkspacePath>,
  ): Promise<FolderMove[]> {
    const known = [...renamed].flatMap((path) => this.#watched.get(path) ?? []);
    if (known.length === 0 || renamed.has(ROOT) || this.#polled.size > 0) return [];
    const byVersion = new Map(known.map((folder) => [folder.state?.version, folder]));
    const found = await this.#foldersAmong([...renamed]);
    const moves = [...found].flatMap(([to, state]) => {
      const folder = byVersion.get(state.version);
      // Without a birth time, a new folder that was given an old inode would pass for the old one.
      if (!folder || !isUntouched(folder.state, state) || state.version.endsWith('-0')) return [];
      const isFree = folder.path === to || !(found.has(folder.path) || this.#watched.has(to));
      return isFree && this.#watched.has(folderOf(to)) ? { from: folder.path, to, state } : [];
    });
    const ends = new Set(moves.flatMap(({ from, to }) => [from, to]));
    // Names within a moved folder were looked for in the wrong place.
    if (outermost(ends).length < ends.size) return [];
    for (const { from, to } of moves) {
      const folder = this.#watched.get(from)!;
      const moved = (path: WorkspacePath): WorkspacePath =>
        afterMove(path, from, to) as WorkspacePath;
      this.#watched.get(folderOf(from))?.subfolders.delete(folder);
      this.#watched.get(folderOf(to))?.subfolders.add(folder);
      for (const one of this.#within(from)) {
        this.#watched.delete(one.path);
        this.#watched.set((one.path = moved(one.path)), one);
      }
      for (const path of [from, to]) renamed.delete(path);
      for (const paths of [renamed, edited, this.#renamed, this.#edited]) {
        for (const path of [...paths]) if (path !== from) paths.add(moved(path));
      }
    }
    return moves;
  }

  /** A folder that moved while these paths were looked at may lack some watches, and gets new ones. */
  async #doubtMovedMeanwhile(paths: WorkspacePath[]): Promise<void> {
    await eventsRead();
    const region = new Region(paths);
    for (const path of this.#renamed) {
      if (!region.overlaps(path) && !region.holds(ROOT)) continue;
      for (const folder of this.#within(path)) folder.state = undefined;
    }
  }

  #within(path: WorkspacePath): Watched[] {
    const all = [this.#watched.get(path) ?? []].flat();
    for (const { subfolders } of all) for (const folder of subfolders) all.push(folder);
    return all;
  }

  /** Goes level by level, so that the folders nearest the top get whatever watches there are. */
  async #rewatch(paths: WorkspacePath[]): Promise<WorkspacePath[]> {
    for (const path of paths) this.#release(path);
    if (!(await this.root.exists())) return [];
    const levels: WorkspacePath[][] = [];
    let level = paths.includes(ROOT) ? [ROOT] : [...(await this.#foldersAmong(paths)).keys()];
    while (level.length > 0 && !this.#closed) {
      levels.push(level);
      level = (await mapConcurrently(level, 8, (path) => this.#watch(path))).flat();
    }
    return levels.flat();
  }

  async #foldersAmong(paths: WorkspacePath[]): Promise<Map<WorkspacePath, FileState>> {
    const found = new Map<WorkspacePath, FileState>();
    await mapConcurrently(namesByFolder(paths), 4, ([parent, names]) =>
      this.root
        .inFolder(parent, async (folder) => {
          for (const name of names) {
            const stats = folder.lstatNow(name);
            if (stats?.isDirectory()) found.set(childOf(parent, name), folderStateOf(stats));
          }
        })
        .catch(ifUnreadable),
    );
    return found;
  }

  /** Watches before it lists, so nothing falls between the two. Gives the subfolders. */
  async #watch(path: WorkspacePath): Promise<WorkspacePath[]> {
    const children = await this.root
      .inFolder(path, async (folder) => {
        const stats = await folder.stat();
        const [state, modifiedAt] = [folderStateOf(stats), stats.mtimeMs];
        const watched: Watched = { path, state, modifiedAt, subfolders: new Set() };
        watched.handle = this.#tryWatch(folder.self, (...event) =>
          this.#onEvent(watched.path, ...event),
        );
        this.#watched.set(path, watched);
        if (path !== ROOT) this.#watched.get(folderOf(path))?.subfolders.add(watched);
        if (!watched.handle) this.#polled.add(path);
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
    for (const watched of this.#within(path)) {
      watched.handle?.close();
      this.#watched.delete(watched.path);
      this.#polled.delete(watched.path);
      this.#watched.get(folderOf(watched.path))?.subfolders.delete(watched);
    }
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
