// The offline cache as a whole. It holds only what the server can give again.
import type { Store } from './store';
import { transact } from './transaction';
import type { CopyIndex } from './workspace-records';

export const COPY_INDEX_KEY = 'workspace-copies';

export function toCopyIndex(stored: unknown): CopyIndex {
  return (stored as CopyIndex | undefined) ?? new Map();
}

export async function readCopyIndex(store: Store): Promise<CopyIndex> {
  return toCopyIndex(await store.use((database) => database.get('meta', COPY_INDEX_KEY)));
}

/** The room taken by offline copies of files. */
export async function workspaceCacheBytes(store: Store): Promise<number> {
  const records = [...(await readCopyIndex(store)).values()];
  return records.reduce((sum, record) => sum + record.storedBytes, 0);
}

export async function clearWorkspaceCache(store: Store): Promise<void> {
  await transact(store, ['meta', 'folders', 'files'], (transaction) =>
    Promise.all([
      transaction.objectStore('meta').delete(COPY_INDEX_KEY),
      transaction.objectStore('folders').clear(),
      transaction.objectStore('files').clear(),
    ]),
  );
}
