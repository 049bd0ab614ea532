import { sleep, type Clock } from '#protocol/clock';

/** A sender that takes longer over each batch, on average, is not waited for. */
const MS_PER_BATCH = 250;
const LONGEST_WAIT_MS = 500;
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
  yield first;
  if (rest.length === 0) return;
  const steps = [...rest.map((batch) => () => sender.hasRead(batch)), () => sender.isDone()];
  let dueAt = Infinity;
  for (const isTaken of steps) {
    dueAt = Math.min(dueAt + MS_PER_BATCH, clock.now() + LONGEST_WAIT_MS);
    while (!isTaken() && sender.isSending() && clock.now() < dueAt) {
      await sleep(clock, LOOK_AGAIN_MS);
    }
    if (!isTaken()) break;
  }
  if (!sender.isDone()) yield* rest.reverse();
}
