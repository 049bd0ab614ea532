import { sleep, type Clock } from '#protocol/clock';

/** A sender is waited for while it takes at most twice as long over a batch as saving did. */
const MS_PER_BATCH = { least: 250, most: 600 };
const LOOK_AGAIN_MS = 20;

export interface Sender<Batch> {
  isSending(): boolean;
  hasRead(batch: Batch): boolean;
  /** Nothing of the drop is left to save. */
  isDone(): boolean;
}

/**
 * Gives a drop's batches, each once, in the order to save them.
 *
 * The first goes at once, and is all of most drops. The rest wait while the sender reads about as
 * fast as saving could, as on a fast link or when the server has the blocks: the file is safe no
 * sooner for being saved meanwhile. Once the sender falls behind, they go from the end, as what is
 * sent last is at risk the longest.
 */
export async function* inSavingOrder<Batch>(
  [first, ...rest]: Batch[],
  sender: Sender<Batch>,
  clock: Clock,
): AsyncGenerator<Batch> {
  if (first === undefined) return;
  const startedAt = clock.now();
  yield first;
  if (rest.length === 0) return;
  const { least, most } = MS_PER_BATCH;
  const msPerBatch = Math.min(most, Math.max(least, 2 * (clock.now() - startedAt)));
  const steps = [...rest.map((batch) => () => sender.hasRead(batch)), () => sender.isDone()];
  let dueAt = Infinity;
  for (const isTaken of steps) {
    dueAt = Math.min(dueAt + msPerBatch, clock.now() + 2 * msPerBatch);
    while (!isTaken() && sender.isSending() && clock.now() < dueAt) {
      await sleep(clock, LOOK_AGAIN_MS);
    }
    if (!isTaken()) break;
  }
  if (!sender.isDone()) yield* rest.reverse();
}
