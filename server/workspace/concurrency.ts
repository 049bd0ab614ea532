/** Runs one piece of work at a time, in the order asked. */
export class Serial {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => undefined);
    return result;
  }

  async idle(): Promise<void> {
    await this.#last;
  }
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
