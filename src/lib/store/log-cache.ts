import type { LogEntry } from '#protocol/conversations';
import type { Store } from './store';
import { keysOf, transact, type Writing } from './transaction';

export function readLog(store: Store, conversationId: string): Promise<LogEntry[]> {
  return store.use((database) => database.getAll('log', keysOf(conversationId)));
}

export function lastCachedSeq(store: Store, conversationId: string): Promise<number> {
  return transact(store, ['log'], (transaction) => lastSeq(transaction, conversationId));
}

/** The same for every conversation, as of one moment. */
export function lastCachedSeqs(store: Store): Promise<[conversationId: string, seq: number][]> {
  return transact(store, ['log'], async (transaction) => {
    const found: [string, number][] = [];
    let cursor = await transaction.objectStore('log').openKeyCursor(null, 'prev');
    while (cursor) {
      found.push(cursor.key);
      cursor = await cursor.continue([cursor.key[0], -1]);
    }
    return found;
  });
}

/** The cache is always a log's beginning: entries that would leave a hole are not stored. */
export function extendLog(
  store: Store,
  conversationId: string,
  after: number,
  entries: LogEntry[],
): Promise<void> {
  return transact(store, ['log'], async (transaction) => {
    if ((await lastSeq(transaction, conversationId)) < after) return;
    const log = transaction.objectStore('log');
    await Promise.all(entries.map((entry) => log.put(entry, [conversationId, entry.seq])));
    // The conversation was deleted, and what came before this entry is gone everywhere else.
    const first = entries.findLast(({ event }) => event.startsOver);
    if (first)
      await log.delete(IDBKeyRange.bound([conversationId, 0], [conversationId, first.seq - 1]));
  });
}

export function forgetLog(store: Store, conversationId: string): Promise<void> {
  return transact(store, ['log'], (writing) =>
    writing.objectStore('log').delete(keysOf(conversationId)),
  );
}

async function lastSeq(transaction: Writing<'log'>, conversationId: string): Promise<number> {
  const last = await transaction.objectStore('log').openKeyCursor(keysOf(conversationId), 'prev');
  return last?.key[1] ?? 0;
}
