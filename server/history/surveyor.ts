import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { HoldallError } from '#protocol/errors';
import { MiB } from '#protocol/limits';
import { explain } from '../storage/disk';
import { ROOT, type WorkspacePath } from '../workspace/path';
import type { Watcher } from '../workspace/watch/watcher';
import type { Change, ChangeLog } from './change-log';
import type { Copier } from './copier';
import {
  isSame,
  modifiedAt,
  movesAmong,
  type Difference,
  type FileState,
  type KnownFile,
} from './file-state';
import type { HistoryIndex } from './index-database';
import { Scan, type ScanDeps } from './scan';
import type { Writer, WriterSigns } from './writers';

export interface SurveyorDeps extends ScanDeps {
  index: HistoryIndex;
  changes: ChangeLog;
  copier: Copier;
  signs: WriterSigns;
  log: Logger;
  watcher?: Watcher;
  /** Below this many files, commands are followed by a full look: inotify misses `mmap` writes. */
  fullScanBelow: number;
  onLogged: () => void;
}

export const URGENT_BYTES = 32 * MiB;
const MOST_STALE_PATHS = 20_000;
/** Few enough that one transaction does not hold up the server. */
const ROWS_AT_ONCE = 4000;

/** Brings the log and the baseline up to date with the disk. Only one survey may run at a time. */
export class Surveyor {
  /** The paths that uploads have set out to fill, and when each was done. */
  readonly uploaded = new Map<WorkspacePath, number>();
  /** Why the latest survey failed, if it did. What it missed is looked at again. */
  failure?: HoldallError;
  #stale = new Set([ROOT]);

  constructor(private readonly deps: SurveyorDeps) {
    deps.watcher?.changed.on(({ paths }) => this.markStale(paths));
    deps.index.replaced.on(() => this.markStale([ROOT]));
  }

  markStale(paths: WorkspacePath[]): void {
    for (const path of paths) this.#stale.add(path);
    if (this.#stale.size > MOST_STALE_PATHS) this.#stale = new Set([ROOT]);
  }

  /** Looks at all that may have changed. False if that failed. */
  async catchUp(writers: Writer[], { thorough = false } = {}): Promise<boolean> {
    const { baseline, watcher, fullScanBelow } = this.deps;
    const startedAt = Date.now();
    const isWatched = await watcher?.settle();
    return this.#attempt([...this.#stale], async () => {
      const isKnown = baseline.isComplete;
      const all = !isWatched || !isKnown || (thorough && baseline.hasFewerThan(fullScanBelow));
      // A file is copied only while it matches the baseline, and its times can move unheard, as when
      // an upload's staged link is removed.
      if (!all) this.markStale(baseline.uncopied().map(({ path }) => path));
      const paths = all ? [ROOT] : [...this.#stale];
      this.#stale = new Set();
      const endScan = this.deps.signs.beginScan();
      try {
        if (!(await this.#survey(paths, writers, isKnown))) return false;
      } catch (error) {
        this.markStale(paths);
        throw error;
      }
      endScan();
      if (!isKnown) baseline.markComplete();
      for (const [path, doneAt] of this.uploaded)
        if (doneAt < startedAt) this.uploaded.delete(path);
      return true;
    });
  }

  /** Looks at these paths alone. `seenIn` is the index's generation when they were last looked at. */
  look(paths: WorkspacePath[], writers: Writer[], seenIn?: number): Promise<boolean> {
    const { baseline, index } = this.deps;
    return this.#attempt(paths, () =>
      this.#survey(paths, writers, baseline.isComplete || seenIn === index.generation),
    );
  }

  /** A survey that fails costs time, and never stops the work that it was for. */
  async #attempt(paths: WorkspacePath[], survey: () => Promise<boolean>): Promise<boolean> {
    try {
      while (!(await survey()));
      this.failure = undefined;
      return true;
    } catch (error) {
      this.deps.log.warn({ err: error }, 'Could not bring the history up to date');
      this.failure = explain(error);
      this.markStale(paths);
      return false;
    }
  }

  /**
   * Copies first, logs second and moves the baseline last, so that whatever fails, each copy is
   * still referred to. False if the index was replaced meanwhile.
   */
  async #survey(paths: WorkspacePath[], writers: Writer[], isKnown: boolean): Promise<boolean> {
    const { index, baseline, changes, copier, log } = this.deps;
    const { generation } = index;
    const isTurn = writers.some(({ runId, by }) => runId && by !== 'undo');
    let scan = await new Scan(this.deps).run(paths);
    if (isTurn && !paths.includes(ROOT) && scan.differences.some(mayReachOtherNames)) {
      scan = await new Scan(this.deps).run([ROOT]);
    }
    const { differences } = scan;
    if (isTurn && isKnown) {
      await copier
        .copy(uncopiedAmong(differences.filter(isUrgent).map(({ path, after }) => [path, after])))
        .catch((err: unknown) => log.warn({ err }, 'Could not copy what a turn made'));
    }
    const found = await this.#attribute(differences, writers, isKnown);
    if (generation !== index.generation) return false;
    const step = changes.nextStep();
    await inBatches(found, (batch) => changes.add(step, batch));
    if (found.length > 0) this.deps.onLogged();
    await inBatches(
      differences,
      (batch) => generation === index.generation && baseline.accept(batch),
    );
    for (const { path } of differences) this.uploaded.delete(path);
    return generation === index.generation;
  }

  async #attribute(all: Difference[], atWork: Writer[], isKnown: boolean): Promise<Change[]> {
    const differences = all.filter(isWorthLogging);
    if (differences.length === 0) return [];
    const moves = movesAmong(all);
    const arrivals = new Set(moves.values());
    const verdictOn = await this.deps.signs.judge(atWork);
    return differences.flatMap((difference): Change[] => {
      const { path, before, after } = difference;
      const change = { ...difference, movedTo: moves.get(path), uncertain: false };
      if (this.#isUpload(change)) return [{ ...change, by: 'upload' }];
      const isWritten =
        after?.kind === 'file' && after.size > 0 && before?.version !== after.version;
      const { writers, ...doubts } = verdictOn(path, isWritten && !arrivals.has(path));
      // The baseline alone holds a file that nobody is known to have made, until it changes.
      if (!before && (!isKnown || (writers.length === 0 && !doubts.uncertain))) return [];
      if (writers.length === 0) return [{ ...change, ...doubts, by: 'outside' }];
      return writers.map(({ by, runId }) => ({ ...change, ...doubts, by, runId }));
    });
  }

  /** An upload makes and renames files, and never changes one. */
  #isUpload({ path, before, after, movedTo }: Omit<Change, 'by'>): boolean {
    const doneAt = this.uploaded.get(path);
    if (doneAt === undefined) return false;
    if (before) return !!movedTo && this.uploaded.has(movedTo);
    return after?.kind !== 'file' || modifiedAt(after) < doneAt + 1;
  }
}

/** A hard link may have been written to just after it was made, or just before it was removed. */
function mayReachOtherNames({ before, after }: Difference): boolean {
  const [was, is] = [before, after].map((state) => (state?.kind === 'file' ? state : undefined));
  if (!was?.isShared && !is?.isShared) return false;
  return was?.version !== is?.version || was?.mode !== is?.mode;
}

/** Other changes wait for a survey, so a large file is copied in it only to tell if it changed. */
function isUrgent({ before, after }: Difference): boolean {
  if (after?.kind !== 'file') return false;
  return after.size <= URGENT_BYTES || (before?.kind === 'file' && before.size === after.size);
}

/** Without a new hash, the old content may be gone though the version is the same. */
function isWorthLogging({ before, after }: Difference): boolean {
  if (before?.kind === 'file' && after?.kind === 'file' && before.hash && !after.hash) return true;
  return !isSame(before, after);
}

export function uncopiedAmong(states: [WorkspacePath, FileState | undefined][]): KnownFile[] {
  return states.flatMap(([path, state]) =>
    state?.kind === 'file' && !state.hash ? [{ path, state }] : [],
  );
}

async function inBatches<T>(items: T[], store: (batch: T[]) => unknown): Promise<void> {
  for (let start = 0; start < items.length; start += ROWS_AT_ONCE) {
    if (start > 0) await nextTurn();
    store(items.slice(start, start + ROWS_AT_ONCE));
  }
}
