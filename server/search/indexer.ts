import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { systemClock, Timer } from '#protocol/clock';
import { Emitter } from '#protocol/emitter';
import { BackgroundJobs } from '../storage/background-jobs';
import { errnoOf, isDamage } from '../storage/disk';
import type { Stage, TextIndex, UnreadSource, VersionedSource } from './text-index';

const GATHER_MS = 200;
/** While the server has other work, each step of ours is followed by a rest this many times as long. */
const BUSY_FACTOR = 30;
/** A growing log would otherwise be read without end. */
const READ_AGAIN_FACTOR = 5;
const LONGEST_REST_MS = 60_000;
const LOOK_AGAIN_MS = 50;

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
  /** What there is now at `key` and below it. The empty key is above all. */
  list(key: string): AsyncIterable<VersionedSource> | Iterable<VersionedSource>;
  /**
   * Brings the source's passages up to date, and pauses between steps of a few milliseconds.
   * True if a slow reading would find more.
   */
  read(reading: Reading): Promise<boolean>;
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
  #keysBeingListed: string[] = [];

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
  touch(keys: string[]): void {
    for (const key of keys) this.#changed.add(key);
    this.#timer.setIfIdle(GATHER_MS);
  }

  countPending(except?: string): number {
    const unlisted = [...this.#changed, ...this.#keysBeingListed].filter((key) => key !== except);
    return unlisted.length + this.index.countUnread(except);
  }

  /** Resolves once every change so far has had its quick reading. */
  async catchUp(): Promise<void> {
    await this.#listing.run('list what is to be searched', (signal) =>
      this.#watchingForDamage(this.#listChanged(signal)),
    );
    this.#startReading('quick');
    this.#startReading('slow');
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
    const keys = this.#changed.has('') ? [''] : [...this.#changed];
    this.#changed.clear();
    this.#keysBeingListed = keys;
    try {
      for (const key of keys) await this.#list(key, pause);
    } catch (error) {
      for (const key of keys) this.#changed.add(key);
      throw error;
    } finally {
      this.#keysBeingListed = [];
    }
  }

  async #list(key: string, pause: Pause): Promise<void> {
    const known = this.index.versionsWithin(key);
    for await (const source of this.corpus.list(key)) {
      if (known.get(source.key) !== source.version) this.index.note(source);
      known.delete(source.key);
      await pause();
    }
    for (const gone of known.keys()) {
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
        if (await this.#read({ index, source, pause, signal })) {
          index.markRead(source, 'slow', 0);
          this.#startReading('slow');
        } else {
          const rest = restAfter(Date.now() - start, READ_AGAIN_FACTOR);
          index.markRead(source, null, Date.now() + rest);
        }
      }
    } finally {
      lane.isReading = false;
    }
  }

  async #read(reading: Reading): Promise<boolean> {
    const { index, source, signal } = reading;
    try {
      return await this.corpus.read(reading);
    } catch (err) {
      signal.throwIfAborted();
      if (errnoOf(err)?.startsWith('SQLITE_')) throw err;
      this.log.debug({ err }, `${source.key} could not be read for the search index`);
      if (source.stage === 'quick') index.clear(source);
      return false;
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
