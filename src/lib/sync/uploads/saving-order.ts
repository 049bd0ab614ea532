import { sleep, type Clock } from '#protocol/clock';

/** A sender that takes longer over each batch, on average, is not waited for. */
const MS_PER_BATCH = 250;
const LONGEST_WAIT_MS = 500;
const LOOK_AGAIN_MS = 20;

/**
 * Gives a drop's batches, each once, in the order to save them.
 *
 * While the sender reads about as fast as saving could, saving follows it, so that no block is read
 * twice. Once it falls behind, the rest go from the end: what is sent last is at risk the longest.
 */
export async function* inSavingOrder<Batch>(
  batches: Batch[],
  sender: { isSending(): boolean; hasRead(batch: Batch): boolean },
  clock: Clock,
): AsyncGenerator<Batch> {
  let followed = 0;
  let dueAt = Infinity;
  for (const batch of batches) {
    dueAt = Math.min(dueAt + MS_PER_BATCH, clock.now() + LONGEST_WAIT_MS);
    const isReady = (): boolean => followed === 0 || sender.hasRead(batch);
    while (!isReady() && sender.isSending() && clock.now() < dueAt) {
      await sleep(clock, LOOK_AGAIN_MS);
    }
    if (!isReady() || !sender.isSending()) break;
    yield batch;
    followed++;
  }
  yield* batches.slice(followed).reverse();
}
