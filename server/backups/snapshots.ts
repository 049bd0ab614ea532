import { once } from 'node:events';
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { MiB } from '#protocol/limits';
import { BackgroundJobs } from '../storage/background-jobs';
import type { CoreDeps } from '../storage/core-deps';
import { spaceAt } from '../storage/free-space';
import { orElse } from '../storage/processes';
import { programPath } from '../storage/programs';
import { copyDatabase, snapshotFolder, snapshotsOf } from '../storage/snapshot-files';
import { openSqlite } from '../storage/sqlite';
import { clearScratch } from './backup';

export const HOUR_MS = 60 * 60_000;
const KEPT_DAYS = 3;
const DAILY = /^\d{4}-\d\d-\d\d\.db$/;
const BEFORE_UPGRADE = /^before-.*\.db$/;
/** Stands until no snapshot holds what was removed, also across a crash. */
const OUTDATED = 'outdated';
/** A larger database would make stopping slow. */
const MOST_AT_STOP = 64 * MiB;

/** Keeps a snapshot of one database for each of the last days that the server ran. */
export class Snapshots {
  readonly #jobs: BackgroundJobs;
  readonly #folder: string;
  /** Something has been removed since the latest snapshot was begun. */
  #isOutdated: boolean;

  constructor(
    private readonly core: Pick<CoreDeps, 'disk' | 'layout' | 'log'>,
    private readonly database: string,
    /** How old today's may get before it is taken again. */
    private readonly everyMs: number,
  ) {
    this.#folder = snapshotFolder(database);
    this.#isOutdated = existsSync(join(this.#folder, OUTDATED));
    const jobs = (this.#jobs = new BackgroundJobs(core.log));
    const take = (): Promise<void> => this.#takeIfDue();
    jobs.after(this.#isOutdated ? 0 : 60_000, 'take a snapshot', take);
    jobs.every(HOUR_MS, 'take a snapshot', take);
  }

  /** Something was removed for good, or revoked: one new snapshot takes the place of all. */
  renew(): void {
    if (!existsSync(this.#folder)) return;
    this.#isOutdated = true;
    // At once, as the job may wait behind another. On a full disk it goes ahead without the mark.
    orElse(() => writeFileSync(join(this.#folder, OUTDATED), ''), undefined);
    void this.#jobs.run('renew the snapshots', () => this.#takeIfDue());
  }

  /** Call it last, when nothing writes any more. */
  async close(): Promise<void> {
    await this.#jobs.idle();
    await this.#jobs.close();
    await this.#take(MOST_AT_STOP, copyDatabase).catch((err: unknown) =>
      this.core.log.warn({ err }, 'Could not take a snapshot'),
    );
  }

  async #takeIfDue(): Promise<void> {
    const age = Date.now() - (snapshotsOf(this.database)[0]?.at ?? 0);
    if (Math.abs(age) < this.everyMs && !this.#isOutdated) return;
    await this.#take(Infinity, (from, to) =>
      once(new Worker(programPath('copy-thread'), { workerData: [from, to] }), 'exit'),
    );
  }

  async #take(mostBytes: number, copy: (from: string, to: string) => unknown): Promise<void> {
    const { database, core } = this;
    const size = statSync(database, { throwIfNoEntry: false })?.size ?? 0;
    if (size === 0 || size > mostBytes) return;
    const today = `${new Date().toISOString().slice(0, 10)}.db`;
    // A snapshot must not be what fills the disk.
    const hasRoom = (await spaceAt(core.disk, core.layout.state)).usable > 2 * size;
    const renews = this.#isOutdated;
    this.#isOutdated = false;
    try {
      if (hasRoom) await copy(database, join(this.#folder, today));
    } catch (error) {
      this.#isOutdated ||= renews;
      throw error;
    }
    const names = orElse(() => readdirSync(this.#folder), []).sort();
    const earlier = [
      ...names.filter((name) => DAILY.test(name)).slice(-KEPT_DAYS),
      ...names.filter((name) => BEFORE_UPGRADE.test(name)),
    ];
    const kept = renews ? [] : earlier;
    if (hasRoom) kept.push(today);
    if (this.#isOutdated) kept.push(OUTDATED);
    // Drafts that a crash has left go too. By name, the mark is last.
    for (const name of names) if (!kept.includes(name)) rmSync(join(this.#folder, name));
    clearScratch(core.layout);
    // Closing empties the log, which nobody could do while it was being read.
    openSqlite(database).close();
  }
}
