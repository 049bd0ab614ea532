import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 10;

/** Runs the work on any one key a piece at a time, in the order asked. */
export class SerialByKey {
  readonly #last = new Map<string, Promise<unknown>>();

  run<T>(keys: string[], work: () => Promise<T>): Promise<T> {
    const result = Promise.all(keys.flatMap((key) => this.#last.get(key) ?? [])).then(work);
    const leave = (): void => {
      for (const key of keys) if (this.#last.get(key) === over) this.#last.delete(key);
    };
    const over = result.then(leave, leave);
    for (const key of keys) this.#last.set(key, over);
    return result;
  }

  get isBusy(): boolean {
    return this.#last.size > 0;
  }

  async idle(): Promise<void> {
    while (this.#last.size > 0) await Promise.all(this.#last.values());
  }
}

/** For a long loop of calls that block, which must let the server breathe. */
export class TimeSlices {
  #end = Date.now() + SLICE_MS;

  get isOver(): boolean {
    return Date.now() > this.#end;
  }

  async next(): Promise<void> {
    await nextTurn();
    this.#end = Date.now() + SLICE_MS;
  }
}

/** Stops waiting, and throws, on an abort. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal?.reason as Error);
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', stop));
  });
}

/**
 * Maps `width` items at a time. It settles only once no call is running, even after a failure,
 * since callers go on to close the folder whose descriptor those calls use.
 */
export async function mapConcurrently<T, R>(
  items: readonly T[],
  width: number,
  map: (item: T) => Promise<R>,
): Promise<R[]> {
  const results = new Array<R>(items.length);
  const queue = items.entries();
  const workers = Array.from({ length: Math.min(width, items.length) }, async () => {
    for (const [index, item] of queue) results[index] = await map(item);
  });
  await Promise.allSettled(workers);
  await Promise.all(workers);
  return results;
}

/** Lets work run side by side, but for some that must have the place to itself. */
export class SharedLock {
  readonly #sharing = new Set<Promise<unknown>>();
  #lastAlone: Promise<unknown> = Promise.resolve();

  share<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#lastAlone.then(work).finally(() => this.#sharing.delete(result));
    this.#sharing.add(result);
    return result;
  }

  alone<T>(work: () => Promise<T>): Promise<T> {
    const result = Promise.allSettled([this.#lastAlone, ...this.#sharing]).then(work);
    this.#lastAlone = result.catch(() => undefined);
    return result;
  }
}
