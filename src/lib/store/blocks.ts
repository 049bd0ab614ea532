import type { SavedBlock } from './records';
import type { Store } from './store';
import { keysOf, transact } from './transaction';

export interface KeyedBlock extends SavedBlock {
  uploadId: string;
  block: number;
}

export function readBlock(
  store: Store,
  uploadId: string,
  block: number,
): Promise<SavedBlock | undefined> {
  return store.use((database) => database.get('chunks', [uploadId, block]));
}

/** Resolves once they would outlast a flat battery (U2). */
export async function writeBlocks(store: Store, blocks: KeyedBlock[]): Promise<void> {
  await transact(
    store,
    ['chunks'],
    (transaction) => {
      const saved = transaction.objectStore('chunks');
      return Promise.all(
        blocks.map(async ({ uploadId, block, ...copy }) => saved.put(copy, [uploadId, block])),
      );
    },
    'strict',
  );
}

/** Never fails: blocks that stay behind are swept when a tab next takes the lease. */
export async function discardBlocks(store: Store, uploadIds: string[]): Promise<void> {
  if (uploadIds.length === 0) return;
  await transact(store, ['chunks'], (transaction) => {
    const saved = transaction.objectStore('chunks');
    return Promise.all(uploadIds.map((id) => saved.delete(keysOf(id))));
  }).catch(() => undefined);
}
