import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { systemClock, Timer, type Clock } from '#protocol/clock';

/** The signal aborts when the queue closes. A long job should stop at that. */
export type Job = (signal: AbortSignal) => Promise<unknown>;

/**
 * Work that no request waits for, one job at a time. A failure is logged as "Could not `what`".
 * Each part of the server has its own queue, and closes it before whatever the jobs use.
 */
export class BackgroundJobs {
  readonly #oneAtATime = pLimit(1);
  readonly #closing = new AbortController();
  readonly #timers: Timer[] = [];

  constructor(
    private readonly log: Logger,
    private readonly clock: Clock = systemClock,
  ) {}

  /** Resolves when the job is over, and never rejects. */
  async run(what: string, job: Job): Promise<void> {
    const { signal } = this.#closing;
    if (signal.aborted) return;
    await this.#oneAtATime(job, signal).catch((err: unknown) => {
      if (err !== signal.reason) this.log.warn({ err }, `Could not ${what}`);
    });
  }

  /** Runs the job `ms` from now, and again `ms` after each end, so slow runs never pile up. */
  every(ms: number, what: string, job: Job): void {
    const again = this.after(ms, what, (signal) => job(signal).finally(again));
  }

  /** Runs the job `ms` from now. The function returned starts that wait again, also after a run. */
  after(ms: number, what: string, job: Job): () => void {
    const timer = new Timer(this.clock, () => void this.run(what, job));
    this.#timers.push(timer);
    const restart = (): void => {
      if (!this.#closing.signal.aborted) timer.set(ms);
    };
    restart();
    return restart;
  }

  /** Waits for the jobs that are queued by now. */
  idle(): Promise<void> {
    return this.#oneAtATime(() => undefined);
  }

  close(): Promise<void> {
    this.#closing.abort();
    for (const timer of this.#timers) timer.clear();
    return this.idle();
  }
}
