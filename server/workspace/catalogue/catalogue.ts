import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { HoldallError } from '#protocol/errors';
import { ancestorsOf } from '#protocol/paths';
import { newId } from '#protocol/schema';
import { BackgroundJobs } from '../../storage/background-jobs';
import type { CoreDeps } from '../../storage/core-deps';
import { explain } from '../../storage/disk';
import { Rush } from '../../storage/rush';
import { verdictOn, type Author, type Observer, type Verdict, type Writer } from '../authors';
import type { Confinement } from '../disk/confinement';
import { Region, ROOT, type WorkspacePath } from '../path';
import type { Watcher } from '../watch/watcher';
import { EntryTable, type Catalogued } from './entry-table';
import { Feed } from './feed';
import {
  isNews,
  isUntouched,
  mayReachOtherNames,
  type Difference,
  type KnownFile,
  type RegularFile,
} from './file-state';
import { isAtRest } from './rest';
import { Scan, type ScanOptions } from './scan';
import { StalePaths } from './stale-paths';

const UPLOADED = verdictOn([{ by: 'upload', isCertain: true }]);
/** How long the workspace is left in peace before it is scanned, and the longest wait for that. */
const QUIET_MS = 1000;
const ROUND_MS = 5000;
/** Few enough that one commit does not hold up the server, and even, as a move has two. */
const ROWS_AT_ONCE = 4000;

/**
 * What is in the workspace, and the feed of how it came to be. The disk is the truth: it is scanned
 * around each change, and wherever the watcher points. Scans take turns, and a failed one is made up for.
 */
export class Catalogue {
  readonly entries: EntryTable;
  readonly feed: Feed;
  /** Uploads are coming in. Whatever follows the feed unasked waits for them. */
  readonly rush = new Rush();
  /** The history sets it, as it is opened. */
  observer!: Observer;
  /** Why the latest scan failed, if it did. */
  failure?: HoldallError;
  /** Since this start. */
  hasScannedAll = false;

  /** A holder's scans keep to its paths and all others keep off them, so the two run side by side. */
  readonly #scans = pLimit(1);
  readonly #holderScans = pLimit(1);
  readonly #jobs: BackgroundJobs;
  readonly #stale = new StalePaths();
  /** The paths that uploads have set out to fill, and when each was done, until they are recorded. */
  readonly #arriving = new Map<WorkspacePath, number>();
  readonly #running = new Set<Scan>();
  #held?: { region: Region; over: Promise<unknown> };

  constructor(
    private readonly core: CoreDeps,
    private readonly root: Confinement,
    private readonly watcher?: Watcher,
  ) {
    this.entries = new EntryTable(core.database);
    this.feed = new Feed(core.database);
    this.#jobs = new BackgroundJobs(core.log);
    if (!watcher) return;
    const round = async (signal: AbortSignal): Promise<unknown> => {
      await this.rush.over();
      return signal.aborted || this.#stale.isEmpty || !(await root.exists()) || this.catchUp();
    };
    const putOff = this.#jobs.after(QUIET_MS, 'scan the workspace', round);
    // This one is never put off, since some workspaces are never quiet.
    this.#jobs.every(ROUND_MS, 'scan the workspace', round);
    watcher.changed.on((changes) => {
      this.#stale.hear(changes);
      putOff();
    });
  }

  /** Runs work while no scan does. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return this.#holderScans(() => this.#scans(work));
  }

  markStale(paths: WorkspacePath[]): void {
    this.#stale.mark(paths);
  }

  /** Records all that has happened up to now. False if that failed. A small `folder` is scanned whole. */
  catchUp({ scanAllBelow = 0, folder = ROOT } = {}): Promise<boolean> {
    return this.#scans(async () => {
      const { feed, entries } = this;
      const startedAt = Date.now();
      const isWatched = (await this.watcher?.settle()) && feed.hasBegun;
      const isSmall = scanAllBelow > 0 && entries.hasFewerThan(scanAllBelow, folder);
      const stale = this.#stale.take(entries, this.#held?.region);
      const paths = isWatched ? [...stale, ...(isSmall ? [folder] : [])] : [ROOT];
      const end = this.observer.onCatchUp();
      const isRecorded = await this.#scan(paths);
      end(isRecorded);
      for (const [path, doneAt] of this.#arriving) {
        if (isRecorded && doneAt < startedAt) this.#arriving.delete(path);
      }
      return isRecorded;
    });
  }

  /** The same for these paths alone. */
  look(paths: WorkspacePath[]): Promise<boolean> {
    return this.#scans(() => this.#scan(paths));
  }

  /** The files with these ids that nobody is still writing. Ask again for the rest. */
  async completeAmong(ids: string[]): Promise<Catalogued[]> {
    const resting = (): Catalogued[] =>
      ids
        .flatMap((id) => this.entries.byId(id) ?? [])
        .filter((entry) => isAtRest(entry, this.feed));
    const paths = resting().map(({ path }) => path);
    if (paths.length === 0 || !(await this.look(paths))) return [];
    const held = await this.root.heldOpen();
    return resting().filter(({ path }) => !held.has(path));
  }

  /** Records what `work` does to `paths` as the author's. */
  async change<T>(author: Author, paths: WorkspacePath[], work: () => Promise<T>): Promise<T> {
    for (;;) {
      const outcome = await this.#scans(async () => {
        if (paths.some((path) => this.#held?.region.overlaps(path))) return undefined;
        const end = await this.#beginChange(author, paths);
        return { result: await work().finally(end) };
      });
      if (outcome) return outcome.result;
      await this.released();
    }
  }

  /** For uploads that are `note`d as soon as they are placed. They wait for no scan, if they can. */
  async receive<T>(paths: WorkspacePath[], work: () => Promise<T>): Promise<T> {
    if (this.observer.isCommandExpected || this.#held) {
      return this.change({ kind: 'upload' }, paths, work);
    }
    const all = new Set([...paths.flatMap(ancestorsOf), ...paths]);
    for (const path of all) this.#arriving.set(path, Infinity);
    return work().finally(() => {
      for (const path of all) if (this.#arriving.has(path)) this.#arriving.set(path, Date.now());
      this.markStale(paths);
    });
  }

  /**
   * Keeps other changes and scans away from some paths for as long as `work` takes, one holder at
   * a time. The rest of the workspace goes on. The holder changes them within `changeHeld`.
   */
  async hold<T>(choose: () => WorkspacePath[], work: () => Promise<T>): Promise<T> {
    const { result } = await this.#scans(() => {
      const region = new Region(choose());
      const result = work().finally(() => (this.#held = undefined));
      this.#held = { region, over: result.catch(() => undefined) };
      return { result };
    });
    return result;
  }

  async changeHeld<T>(
    author: Author,
    { paths, moved }: { paths: WorkspacePath[]; moved: WorkspacePath[] },
    work: () => Promise<T>,
  ): Promise<T> {
    await this.#scans(() => this.#held?.region.add(paths));
    const options = { isHolder: true, moved };
    const end = await this.#holderScans(() => this.#beginChange(author, paths, options));
    return work().finally(() => this.#holderScans(end));
  }

  async released(): Promise<void> {
    await this.#held?.over;
  }

  /** Stores the hashes of a file that has just been read, or placed by an upload. Gives its id. */
  note(
    path: WorkspacePath,
    file: { version: string; size: number; hash: string; blocks: string[] },
  ): string {
    const { entries, feed } = this;
    const { blocks, ...content } = file;
    return this.core.database.transaction(() => {
      const [there, alike] = [entries.get(path), entries.withVersion(file.version)];
      const known = alike.find((entry) => entry.path === path) ?? alike[0];
      let id = known?.id ?? '';
      if (known) this.#setHash(known, file.hash);
      // It has changed again since, and a scan has seen that.
      else if (!file.version || (there && !this.#arriving.has(path))) return there?.id ?? newId();
      else {
        const after: RegularFile = { kind: 'file', ...content, changedAt: 0, mode: 0o644 };
        const step = feed.nextStep();
        if (there)
          feed.add(step, { path, before: there.state }, verdictOn([]), entries.remove(path));
        id = entries.put(path, after);
        feed.add(step, { path, after }, UPLOADED, id);
        this.#arriving.delete(path);
        for (const scan of this.#running) scan.outdated.add(path);
        this.markStale([path]);
        feed.grew.emit();
      }
      entries.setBlocks(id, blocks);
      return id;
    })();
  }

  /** Passes over the files that have moved on while they were being read. */
  noteHashes(files: KnownFile[]): void {
    const current = files.filter(({ path, state }) =>
      isUntouched(this.entries.get(path)?.state, state),
    );
    if (current.length === 0) return;
    this.core.database.transaction(() => {
      for (const { path, state } of current) this.#setHash(this.entries.get(path), state.hash);
    })();
  }

  /** In place of the first scan. An upload that is among them keeps its id, wherever it is. */
  beginWith(seen: Omit<Catalogued, 'id'>[]): void {
    const { entries, feed } = this;
    if (feed.hasBegun) return;
    this.core.database.transaction(() => {
      for (const { path, state } of seen) {
        const [upload] = entries.get(path) ? [] : entries.withVersion(state.version);
        if (upload?.state.kind === 'file' && !upload.state.changedAt)
          entries.move(upload.path, path);
        entries.put(path, state);
      }
      feed.begin();
    })();
  }

  async close(): Promise<void> {
    await this.#jobs.close();
    await this.exclusively(() => Promise.resolve());
  }

  #setHash(entry: Catalogued | undefined, hash: string | undefined): void {
    if (entry?.state.kind !== 'file' || entry.state.hash === hash) return;
    const { id, path, state: before } = entry;
    const after = { ...before, hash };
    this.entries.put(path, after);
    if (!before.hash) return this.feed.noteHash({ path, state: after });
    // Its content has changed, though nothing else about it has.
    this.feed.add(this.feed.nextStep(), { path, before, after }, verdictOn([]), id);
    this.feed.grew.emit();
  }

  /** What others did before is recorded first, as theirs. Gives the function that ends the change. */
  async #beginChange(
    author: Author,
    paths: WorkspacePath[],
    options?: ScanOptions,
  ): Promise<() => Promise<void>> {
    const { observer } = this;
    const writer = await observer.beforeChange(author, paths, await this.#scan(paths, options));
    return async () =>
      observer.afterChange(writer, paths, await this.#scan(paths, { ...options, writer }));
  }

  /** A scan that fails costs time, and never stops the work that it was for. */
  async #scan(paths: WorkspacePath[], options: ScanOptions = {}): Promise<boolean> {
    const { entries, feed, observer } = this;
    const { writer, isHolder = false, moved } = options;
    const writers = (): Writer[] => (writer ? [writer] : observer.writers());
    // Taken now: what is seen of held paths is out of date even if they are released meanwhile.
    const held = this.#held?.region;
    const isPutOff = (path: WorkspacePath, isHeld = held?.overlaps(path) ?? false): boolean => {
      if (isHeld !== isHolder) this.markStale([path]);
      return isHeld !== isHolder;
    };
    const scan = new Scan(this.root, entries, moved);
    this.#running.add(scan);
    try {
      await scan.look(paths.filter((path) => !isPutOff(path, held?.holds(path))));
      if (!paths.includes(ROOT)) {
        const isTurn = writers().some(({ runId, by }) => runId && by !== 'undo');
        if (isTurn && scan.found.some(mayReachOtherNames)) await scan.look([ROOT]);
        else await scan.lookWhereTheyWere();
      }
      const differences = scan.differences(isPutOff);
      if (differences.length > 0) {
        const judge = await observer.onScan(differences, writers());
        await this.#record(differences, scan.outdated, judge, feed.hasBegun || !!writer?.isCertain);
      }
      if (paths.includes(ROOT) && !feed.hasBegun) feed.begin();
      this.hasScannedAll ||= paths.includes(ROOT);
      this.failure = undefined;
      return true;
    } catch (error) {
      this.core.log.warn({ err: error }, 'Could not bring the catalogue up to date');
      this.failure = explain(error);
      this.markStale(paths);
      return false;
    } finally {
      this.#running.delete(scan);
    }
  }

  async #record(
    differences: Difference[],
    outdated: Set<WorkspacePath>,
    judge: (change: Difference) => Verdict,
    tellsOfNew: boolean,
  ): Promise<void> {
    const { entries, feed } = this;
    let step = feed.nextStep();
    const record = (change: Difference, nth: number, batch: Difference[]): void => {
      const { path, before, after, movedTo } = change;
      // The two ends of a move stand or fall together.
      const departure = movedTo ? change : batch[nth - 1]?.movedTo ? batch[nth - 1] : undefined;
      if ([path, departure?.path, departure?.movedTo].some((end) => end && outdated.has(end))) {
        return this.markStale([path]);
      }
      const id = movedTo
        ? entries.move(path, movedTo)
        : after
          ? entries.put(path, after)
          : entries.remove(path);
      const isUpload = !before && !departure && this.#arriving.has(path);
      if (after) this.#arriving.delete(path);
      if (!departure && !isUpload && !(before ? isNews(change) : tellsOfNew)) return;
      const verdict = isUpload ? UPLOADED : judge(departure ?? change);
      feed.add(step, change, verdict, departure && !movedTo ? undefined : id);
    };
    for (let start = 0; start < differences.length; start += ROWS_AT_ONCE) {
      if (start > 0) await nextTurn();
      // Steps never go down, also where another change has come between two commits.
      if (feed.nextStep() > step + 1) step = feed.nextStep();
      const batch = differences.slice(start, start + ROWS_AT_ONCE);
      this.core.database.transaction(() => batch.forEach(record))();
      feed.grew.emit();
    }
  }
}
