import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { systemClock, Timer } from '#protocol/clock';
import { Emitter } from '#protocol/emitter';
import { hasCode } from '#protocol/errors';
import { BackgroundJobs } from '../storage/background-jobs';
import { errnoOf, explain, isDamage } from '../storage/disk';
import { BULK } from './text-index';
import type { Outcome, Stage, TextIndex, UnreadSource, VersionedSource } from './text-index';

const GATHER_MS = 200;
/** While the server has other work, each step of ours is followed by a rest this many times as long. */
const BUSY_FACTOR = 30;
/** A growing log would otherwise be read without end. */
const READ_AGAIN_FACTOR = 5;
const LONGEST_REST_MS = 60_000;
const LOOK_AGAIN_MS = 50;
/** The wait after each failure that may pass. After the last, it is tried at the next start. */
const RETRY_MS = [5000, 60_000];

/** Lets the rest of the server go first. It throws once the indexer closes. */
export type Pause = () => Promise<void>;

export interface Reading {
  index: TextIndex;
  source: UnreadSource;
  pause: Pause;
  signal: AbortSignal;
}

/** One kind of thing to search: the files, or the conversations. */
export interface Corpus {
  /** Whether whatever is deleted is gone for good, with no trash to come back from. */
  readonly deletesForGood?: boolean;
  /** Applies the moves since its stored cursor. Gives the keys to list again, and the next cursor. */
  follow?(index: TextIndex): Promise<{ keys: string[]; cursor: number }>;
  /** What there is now at `key` and below it. The empty key is above all. */
  list(key: string): Iterable<VersionedSource>;
  /** Brings the source's passages up to date, and pauses between steps of a few milliseconds. */
  read(reading: Reading): Promise<Outcome>;
}

interface Lane {
  jobs: BackgroundJobs;
  /** For a source that rests. */
  timer: Timer;
  isReading: boolean;
}

/**
 * Keeps an index current in the background. Listing and each stage of reading go on side by side,
 * so a deletion never waits for a document, nor a document for a long scan.
 */
export class Indexer {
  readonly damaged = new Emitter<unknown>();
  readonly #changed = new Set(['']);
  readonly #listing: BackgroundJobs;
  readonly #lanes: Record<Stage, Lane>;
  readonly #timer = new Timer(systemClock, () => void this.catchUp());
  readonly #toRetry = new Set(['']);
  #keysBeingListed: string[] = [];
  /** A wipe was asked for after the listing began, so that this one's does not cover it. */
  #wipesAgain = false;

  constructor(
    readonly index: TextIndex,
    private readonly corpus: Corpus,
    private readonly isBusy: () => boolean,
    private readonly log: Logger,
  ) {
    this.#listing = new BackgroundJobs(log);
    this.#lanes = { quick: this.#laneFor('quick'), slow: this.#laneFor('slow') };
    this.#timer.set(GATHER_MS);
  }

  /** Each of these, and anything below it, may have changed. */
  touch(keys: string[] = []): void {
    for (const key of keys) this.#changed.add(key);
    this.#timer.setIfIdle(GATHER_MS);
  }

  /** What failed at these keys, or below them, may be readable now. */
  retry(keys: string[]): void {
    for (const key of keys) this.#toRetry.add(key);
    this.touch();
  }

  /** Wipes the words of all that is gone off the disk. A restart goes on with it. */
  wipe(): Promise<void> {
    this.index.remember('mustWipe', 1);
    this.#wipesAgain = true;
    return this.list();
  }

  countPending(except?: string): number {
    const unlisted = [...this.#changed, ...this.#keysBeingListed].filter((key) => key !== except);
    return unlisted.length + this.index.countUnread(except);
  }

  /** Resolves once every change so far is noted, as a source to read or as gone. */
  async list(): Promise<void> {
    await this.#listing.run('list what is to be searched', (signal) =>
      this.#watchingForDamage(this.#listChanged(signal)),
    );
    this.#startReading('quick');
    this.#startReading('slow');
  }

  /** Resolves once every change so far has had its quick reading. */
  async catchUp(): Promise<void> {
    await this.list();
    await this.#lanes.quick.jobs.idle();
  }

  async close(): Promise<void> {
    const lanes = Object.values(this.#lanes);
    await Promise.all([this.#listing.close(), ...lanes.map(({ jobs }) => jobs.close())]);
    for (const timer of [this.#timer, ...lanes.map(({ timer }) => timer)]) timer.clear();
    this.index.close();
  }

  async #listChanged(signal: AbortSignal): Promise<void> {
    const pause = this.#pacer(signal);
    const { index } = this;
    this.#wipesAgain = false;
    for (const key of this.#toRetry) index.readAgain(key, { onlyFailed: true });
    this.#toRetry.clear();
    const followed = await this.corpus.follow?.(index);
    for (const key of followed?.keys ?? []) this.#changed.add(key);
    const keys = this.#changed.has('') ? [''] : [...this.#changed];
    this.#changed.clear();
    this.#keysBeingListed = keys;
    try {
      for (const key of keys) await this.#list(key, pause).then(pause);
      if (followed) index.remember('cursor', followed.cursor);
    } catch (error) {
      for (const key of keys) this.#changed.add(key);
      throw error;
    } finally {
      this.#keysBeingListed = [];
    }
    if (index.recall('mustWipe')) await this.#wipe(pause);
  }

  async #wipe(pause: Pause): Promise<void> {
    const { index } = this;
    for (const source of this.corpus.deletesForGood ? [] : index.outdated()) {
      // A reading that is under way loses its start, and must not count.
      index.readAgain(source.key);
      index.clear(source);
      await pause();
    }
    for (let isFirst = true; !index.wipeSome(isFirst); isFirst = false) await pause();
    index.remember('mustWipe', Number(this.#wipesAgain));
  }

  async #list(key: string, pause: Pause): Promise<void> {
    const known = this.index.versionsWithin(key);
    let unchanged = 0;
    for (const source of this.corpus.list(key)) {
      const isNew = known.get(source.key) !== source.version;
      known.delete(source.key);
      if (isNew) {
        this.index.note(source);
        await pause();
      } else if (++unchanged % BULK.atOnce === 0) await sleep(BULK.restMs);
    }
    for (const gone of known.keys()) {
      if (this.corpus.deletesForGood) this.index.remember('mustWipe', 1);
      this.index.remove(gone);
      await pause();
    }
  }

  #startReading(stage: Stage): void {
    const lane = this.#lanes[stage];
    if (lane.isReading) return;
    lane.isReading = true;
    void lane.jobs.run('update the search index', (signal) =>
      this.#watchingForDamage(this.#readUnread(stage, signal)),
    );
  }

  async #readUnread(stage: Stage, signal: AbortSignal): Promise<void> {
    const { index } = this;
    const lane = this.#lanes[stage];
    const pause = this.#pacer(signal);
    try {
      for (let source; (source = index.nextUnread(stage)); await pause()) {
        const start = Date.now();
        const wait = source.restsUntil - start;
        if (wait > 0 && wait <= LONGEST_REST_MS) return lane.timer.set(wait);
        const outcome = await this.#read({ index, source, pause, signal });
        const retryMs = outcome.mayPass ? RETRY_MS[source.failures] : undefined;
        // In the slow lane, as what ran out of time once must not hold up the rest again.
        const next = retryMs ? 'slow' : outcome.next;
        const rest = retryMs ?? restAfter(Date.now() - start, READ_AGAIN_FACTOR);
        index.markRead(source, { ...outcome, next }, outcome.next ? 0 : Date.now() + rest);
        if (next) this.#startReading('slow');
      }
    } finally {
      lane.isReading = false;
    }
  }

  async #read(reading: Reading): Promise<Outcome> {
    const { index, source, signal } = reading;
    try {
      return await this.corpus.read(reading);
    } catch (err) {
      signal.throwIfAborted();
      if (errnoOf(err)?.startsWith('SQLITE_')) throw err;
      this.log.debug({ err }, `${source.key} could not be read for the search index`);
      if (source.stage === 'quick') index.clear(source);
      return { problem: explain(err).message, mayPass: !hasCode(err, 'unreadable') };
    }
  }

  #laneFor(stage: Stage): Lane {
    const timer = new Timer(systemClock, () => this.#startReading(stage));
    return { jobs: new BackgroundJobs(this.log), timer, isReading: false };
  }

  #pacer(signal: AbortSignal): Pause {
    let resumedAt = performance.now();
    return async () => {
      const until = performance.now() + restAfter(performance.now() - resumedAt, BUSY_FACTOR);
      await nextTurn();
      while (!signal.aborted && this.isBusy() && performance.now() < until) {
        await sleep(Math.min(LOOK_AGAIN_MS, until - performance.now()));
      }
      signal.throwIfAborted();
      resumedAt = performance.now();
    };
  }

  #watchingForDamage(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) => {
      if (!isDamage(error)) throw error;
      this.damaged.emit(error);
    });
  }
}

function restAfter(workMs: number, factor: number): number {
  return Math.min(LONGEST_REST_MS, factor * workMs);
}
