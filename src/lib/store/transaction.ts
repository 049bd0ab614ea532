import type { IDBPTransaction, StoreNames } from 'idb';
import type { Schema } from './schema';
import type { Store } from './store';

export type Writing<Name extends StoreNames<Schema>> = IDBPTransaction<Schema, Name[], 'readwrite'>;

/**
 * Runs `work` in one transaction, all or nothing, and resolves once that is committed.
 *
 * Every write must have `meta` in its scope, so that no two overlap, in any tab. If a kill leaves
 * two half done, Chromium takes their locks for damage and deletes the whole database (U2).
 */
export function transact<Name extends StoreNames<Schema>, T>(
  store: Store,
  names: readonly Name[],
  work: (transaction: Writing<Name>) => Promise<T>,
  durability: IDBTransactionDurability = 'relaxed',
): Promise<T> {
  return store.use(async (database) => {
    const scope = [...new Set([...names, 'meta'])] as Name[];
    const transaction = database.transaction(scope, 'readwrite', { durability });
    const failure = transaction.done.catch((error: unknown) => error);
    try {
      const result = await work(transaction);
      await transaction.done;
      return result;
    } catch (error) {
      try {
        transaction.abort();
      } catch {
        // It has aborted itself, and knows why better than the request that it took along.
        throw (await failure) ?? error;
      }
      throw error;
    }
  });
}

/** Every key `[id, n]`. */
export function keysOf(id: string): IDBKeyRange {
  return IDBKeyRange.bound([id, 0], [id, Infinity]);
}

/** The distinct ids in a store keyed by `[id, n]`, found without visiting every key. */
export function idsIn(store: Store, name: 'chunks' | 'log'): Promise<string[]> {
  return store.use(async (database) => {
    const ids: string[] = [];
    let cursor = await database.transaction(name).store.openKeyCursor();
    while (cursor) {
      const [id] = cursor.key;
      ids.push(id);
      cursor = await cursor.continue([id, Infinity]);
    }
    return ids;
  });
}
