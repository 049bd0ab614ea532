import { groupBy } from '#protocol/group-by';
import { ancestorsOf, isWithin, nameOf } from '#protocol/paths';
import { mapConcurrently, TimeSlices } from '../../storage/concurrency';
import { errnoOf } from '../../storage/disk';
import type { Writer } from '../authors';
import { ifNoFolder, type Confinement } from '../disk/confinement';
import type { Folder } from '../disk/folder';
import {
  childOf,
  folderOf,
  namesByFolder,
  outermost,
  ROOT,
  shallowestFirst,
  type WorkspacePath,
} from '../path';
import type { EntryTable } from './entry-table';
import {
  fileStateOf,
  isUntouched,
  movesAmong,
  SMALL_BYTES,
  stateOf,
  type Difference,
  type FileState,
} from './file-state';

export interface ScanOptions {
  /** The one who made whatever is found. Otherwise the observer says who may have. */
  writer?: Writer;
  /** It is for the holder of the paths. */
  isHolder?: boolean;
  /** Folders that only change their name, so that there is no need to look inside. */
  moved?: WorkspacePath[];
}

/** A folder, and the names in it to look at, if not all. */
type Place = [WorkspacePath, string[]?];
type States = Map<string, FileState | undefined>;

/**
 * One comparison of the disk with the catalogue. Its calls block, in short slices: handing each to
 * another thread costs ten times the call itself.
 */
export class Scan {
  /** The rows that were written while it ran, and which it may not have seen. */
  readonly outdated = new Set<WorkspacePath>();
  readonly #found = new Map<WorkspacePath, Difference>();
  readonly #missed = new Set<WorkspacePath>();
  readonly #slices = new TimeSlices();

  constructor(
    private readonly root: Confinement,
    private readonly entries: EntryTable,
    /** Folders to take as they are, without what they hold. */
    private readonly unopened: WorkspacePath[] = [],
  ) {}

  get found(): Difference[] {
    return [...this.#found.values()];
  }

  /** Looks at and below `paths`, and into any new folders above them. */
  async look(paths: WorkspacePath[]): Promise<void> {
    const isNew = (folder: WorkspacePath): boolean =>
      this.entries.get(folder)?.state.kind !== 'folder';
    const starts = outermost(outermost(paths).map((path) => ancestorsOf(path).find(isNew) ?? path));
    let level: Place[] = starts.includes(ROOT)
      ? [[ROOT], ...namesByFolder(this.entries.unlistedFolders())]
      : namesByFolder(starts);
    while (level.length > 0) {
      level = (await mapConcurrently(level, 4, (place) => this.#compare(...place))).flat();
    }
  }

  /** What has turned up may have left a place that was not among the paths. */
  async lookWhereTheyWere(): Promise<void> {
    const places = this.found.flatMap(({ before, after }) => {
      const isNew = after && after.version !== before?.version;
      return isNew ? this.entries.withVersion(after.version).map(({ path }) => path) : [];
    });
    await this.look(places.filter((path) => !this.#found.has(path)));
  }

  /**
   * In the order to record them: the two ends of each move, then what is there, then what is gone,
   * from the inside out. A file keeps its hash where its content cannot have changed.
   */
  differences(isIgnored: (path: WorkspacePath) => boolean): Difference[] {
    const found = this.#found;
    for (const path of found.keys()) if (isIgnored(path)) found.delete(path);
    const moves = this.#takeFolderMoves();
    const loose = this.found.filter(({ before }) => before?.kind !== 'folder');
    for (const [from, movedTo] of movesAmong(loose)) {
      const [departure, arrival] = [found.get(from), found.get(movedTo)];
      if (!departure || !arrival) continue;
      carryHash(departure.before, arrival.after, true);
      moves.push({ ...departure, movedTo }, arrival);
      for (const path of [from, movedTo]) found.delete(path);
    }
    const rest = this.found;
    for (const { before, after } of rest) carryHash(before, after, false);
    const gone = rest.filter(({ after }) => !after).sort((a, b) => b.path.length - a.path.length);
    return [...moves, ...rest.filter(({ after }) => after), ...gone];
  }

  /** Gives the places to look at next. */
  async #compare(path: WorkspacePath, only?: string[]): Promise<Place[]> {
    const { root, entries } = this;
    const known: States = new Map(
      only?.map((name) => [name, entries.get(childOf(path, name))?.state]) ??
        entries.childrenOf(path).map((child) => [nameOf(child.path), child.state]),
    );
    let found: States;
    try {
      found = await root.inFolder(path, (folder) => this.#statesIn(folder, only));
    } catch (error) {
      // A folder that is closed to the server is not the same as an empty one.
      if (errnoOf(error) === 'EACCES') return [];
      if (path === ROOT) throw error;
      ifNoFolder(error);
      // It has gone since its name was seen, so that is looked at once more.
      if (this.#missed.has(path)) return [];
      this.#missed.add(path);
      return [[folderOf(path), [nameOf(path)]]];
    }
    for (const name of known.keys()) if (!found.has(name)) found.set(name, undefined);
    const next: Place[] = [];
    for (const [name, after] of found) {
      const [child, before] = [childOf(path, name), known.get(name)];
      if (isUntouched(before, after)) this.#found.delete(child);
      else this.#found.set(child, { path: child, before, after });
      if (this.unopened.includes(child)) continue;
      if (after?.kind === 'folder') next.push([child]);
      else if (before ? before.kind === 'folder' : only) {
        for (const { path, state } of entries.below(child)) {
          const isUnseen = this.unopened.some((folder) => isWithin(folderOf(path), folder));
          if (!isUnseen) this.#found.set(path, { path, before: state });
        }
      }
    }
    return next;
  }

  async #statesIn(folder: Folder, only?: string[]): Promise<States> {
    const states: States = new Map();
    for (const name of only ?? (await folder.children()).map((child) => child.name)) {
      if (this.#slices.isOver) await this.#slices.next();
      const stats = folder.lstatNow(name);
      states.set(name, stats?.isFile() ? fileStateOf(stats) : await stateOf(folder, name, stats));
    }
    return states;
  }

  /** Of what was in a moved folder, only what differs from how it left remains to be recorded. */
  #takeFolderMoves(): Difference[] {
    const found = this.#found;
    const all = this.found;
    const left = all.filter(({ before, after }) => before?.kind === 'folder' && !after);
    if (left.length === 0) return [];
    const byVersion = new Map(left.map((folder) => [folder.before?.version, folder]));
    const inside = groupBy(all, ({ path }) => found.get(folderOf(path)));
    const isOpen = (one?: Difference): one is Difference => !!one && found.get(one.path) === one;
    const carry = (folder: Difference, to: WorkspacePath): void => {
      for (const child of (inside.get(folder) ?? []).filter(isOpen)) {
        const path = childOf(to, nameOf(child.path));
        const there = found.get(path);
        found.delete(child.path);
        if (!there) found.set(path, Object.assign(child, { path }));
        else if (isUntouched((there.before = child.before), there.after)) found.delete(path);
        carry(child, path);
      }
    };
    const folders = all.filter(({ after }) => after?.kind === 'folder').sort(shallowestFirst);
    return folders.flatMap((arrival) => {
      const departure = byVersion.get(arrival.after?.version);
      const isFree = !arrival.before && departure && this.entries.below(arrival.path).length === 0;
      if (!isFree || !isOpen(departure)) return [];
      for (const { path } of [departure, arrival]) found.delete(path);
      carry(departure, arrival.path);
      return [{ ...departure, movedTo: arrival.path, isWhole: true }, arrival];
    });
  }
}

/** A rename, a link or a new mode explains a new change time. A small file is read again anyway. */
function carryHash(from: FileState | undefined, to: FileState | undefined, isMoved: boolean): void {
  if (from?.kind !== 'file' || to?.kind !== 'file' || from.version !== to.version) return;
  const isExplained = isMoved || from.isShared !== to.isShared || from.mode !== to.mode;
  const isSame = from.changedAt === to.changedAt || !from.changedAt;
  if (isSame || (isExplained && to.size > SMALL_BYTES)) to.hash = from.hash;
}
