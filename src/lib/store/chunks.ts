import type { Chunk } from './records';
import type { Store } from './store';
import { keysOf, transact } from './transaction';

export interface KeyedChunk extends Chunk {
  uploadId: string;
  block: number;
}

export function readChunk(
  store: Store,
  uploadId: string,
  block: number,
): Promise<Chunk | undefined> {
  return store.use((database) => database.get('chunks', [uploadId, block]));
}

export async function writeChunks(store: Store, chunks: KeyedChunk[]): Promise<void> {
  await transact(store, ['chunks'], (transaction) => {
    const saved = transaction.objectStore('chunks');
    return Promise.all(
      chunks.map(async ({ uploadId, block, ...chunk }) => saved.put(chunk, [uploadId, block])),
    );
  });
}

/** Never fails: chunks that stay behind are swept when a tab next takes the lease. */
export async function discardChunks(store: Store, uploadIds: string[]): Promise<void> {
  if (uploadIds.length === 0) return;
  await transact(store, ['chunks'], (transaction) => {
    const saved = transaction.objectStore('chunks');
    return Promise.all(uploadIds.map((id) => saved.delete(keysOf(id))));
  }).catch(() => undefined);
}
