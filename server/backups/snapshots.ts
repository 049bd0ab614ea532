import { once } from 'node:events';
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { BackgroundJobs } from '../storage/background-jobs';
import type { CoreDeps } from '../storage/core-deps';
import { MiB } from '#protocol/limits';
import { spaceAt } from '../storage/free-space';
import { programPath } from '../storage/programs';
import { copyDatabase, snapshotFolder, snapshotsOf } from '../storage/snapshot-files';

export const HOUR_MS = 60 * 60_000;
const KEPT_DAYS = 3;
/** A larger database would make stopping slow. */
const MOST_AT_STOP = 64 * MiB;

/** Keeps a snapshot of one database for each of the last days that the server ran. */
export class Snapshots {
  readonly #jobs: BackgroundJobs;
  /** Stands until no snapshot holds what was removed, also across a crash. */
  readonly #outdated: string;
  #willRenew = false;

  constructor(
    private readonly core: Pick<CoreDeps, 'disk' | 'layout' | 'log'>,
    private readonly database: string,
    /** How old today's may get before it is taken again. */
    private readonly everyMs: number,
  ) {
    this.#outdated = join(snapshotFolder(database), 'outdated');
    const jobs = (this.#jobs = new BackgroundJobs(core.log));
    const take = (): Promise<void> => this.#takeIfDue();
    jobs.after(existsSync(this.#outdated) ? 0 : 60_000, 'take a snapshot', take);
    jobs.every(HOUR_MS, 'take a snapshot', take);
  }

  /** Something was removed for good, or revoked: one new snapshot takes the place of all. */
  renew(): void {
    if (this.#willRenew) return;
    this.#willRenew = true;
    void this.#jobs.run('renew the snapshots', async () => {
      this.#willRenew = false;
      if (snapshotsOf(this.database).length === 0) return;
      writeFileSync(this.#outdated, '');
      await this.#takeIfDue();
    });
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
    if (Math.abs(age) < this.everyMs && !existsSync(this.#outdated)) return;
    await this.#take(Infinity, (from, to) =>
      once(new Worker(programPath('copy-thread'), { workerData: [from, to] }), 'exit'),
    );
  }

  async #take(mostBytes: number, copy: (from: string, to: string) => unknown): Promise<void> {
    const { database, core } = this;
    const size = statSync(database, { throwIfNoEntry: false })?.size ?? 0;
    if (size === 0 || size > mostBytes) return;
    const today = join(snapshotFolder(database), `${new Date().toISOString().slice(0, 10)}.db`);
    // A snapshot must not be what fills the disk.
    const hasRoom = (await spaceAt(core.disk, core.layout.state)).usable > 2 * size;
    if (hasRoom) await copy(database, today);
    const all = snapshotsOf(database).map(({ path }) => path);
    const going = existsSync(this.#outdated)
      ? all.filter((path) => !hasRoom || path !== today)
      : all.filter((path) => /\d{4}-\d\d-\d\d\.db$/.test(path)).slice(KEPT_DAYS);
    for (const path of [...going, this.#outdated]) rmSync(path, { force: true });
  }
}
