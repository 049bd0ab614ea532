import type { Job } from './jobs';
import { ReaderProcess, type Run } from './reader-process';

const MOST_IDLE = 2;
const IDLE_MS = 10 * 60 * 1000;

/** Processes of one priority. None starts before it is needed, and then it stays warm a while. */
export class ReaderPool {
  readonly #all = new Set<ReaderProcess>();
  readonly #idle: { reader: ReaderProcess; timer: NodeJS.Timeout }[] = [];

  constructor(private readonly niceness: number) {}

  async run(job: Job, run: Run): Promise<Buffer> {
    run.signal.throwIfAborted();
    const reader = this.#take();
    try {
      return await reader.run(job, run);
    } finally {
      this.#putBack(reader);
    }
  }

  async close(): Promise<void> {
    for (const { timer } of this.#idle.splice(0)) clearTimeout(timer);
    await Promise.all([...this.#all].map((reader) => reader.kill()));
  }

  #take(): ReaderProcess {
    for (let last = this.#idle.pop(); last; last = this.#idle.pop()) {
      clearTimeout(last.timer);
      if (last.reader.isUsable) return last.reader;
    }
    const reader = new ReaderProcess(this.niceness);
    this.#all.add(reader);
    void reader.ended.then(() => this.#all.delete(reader));
    return reader;
  }

  #putBack(reader: ReaderProcess): void {
    if (!reader.isUsable || this.#idle.length >= MOST_IDLE) return void reader.kill();
    this.#idle.push({ reader, timer: setTimeout(() => void reader.kill(), IDLE_MS).unref() });
  }
}
