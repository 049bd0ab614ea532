import type { Job } from './jobs';
import { ReaderProcess, type ReaderSetup, type Run } from './reader-process';

const MOST_IDLE = 2;
const IDLE_MS = 10 * 60 * 1000;

/** Processes of one priority. None starts before it is needed, and then it stays warm a while. */
export class ReaderPool {
  readonly #all = new Set<ReaderProcess>();
  readonly #idle: { reader: ReaderProcess; timer: NodeJS.Timeout }[] = [];
  #isClosed = false;

  constructor(private readonly setup: ReaderSetup) {}

  async run(job: Job, run: Run): Promise<Buffer> {
    run.signal.throwIfAborted();
    const reader = await this.#take();
    try {
      return await reader.run(job, run);
    } finally {
      this.#putBack(reader);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const { timer } of this.#idle.splice(0)) clearTimeout(timer);
    await Promise.all([...this.#all].map((reader) => reader.kill()));
  }

  async #take(): Promise<ReaderProcess> {
    for (let last = this.#idle.pop(); last; last = this.#idle.pop()) {
      clearTimeout(last.timer);
      if (last.reader.isUsable) return last.reader;
    }
    const reader = await ReaderProcess.start(this.setup);
    this.#all.add(reader);
    void reader.ended.then(() => this.#all.delete(reader));
    return reader;
  }

  #putBack(reader: ReaderProcess): void {
    if (this.#isClosed || !reader.isUsable || this.#idle.length >= MOST_IDLE)
      return void reader.kill();
    this.#idle.push({ reader, timer: setTimeout(() => void reader.kill(), IDLE_MS).unref() });
  }
}
