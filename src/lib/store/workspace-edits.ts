// Editor text that is not saved yet. It is unsent work, so clearing the cache leaves it alone.
import { afterMove, isWithin } from '#protocol/paths';
import type { Store } from './store';
import { transact } from './transaction';
import type { UnsavedEdit } from './workspace-records';

const PREFIX = 'workspace-edit:';

export async function readEdit(store: Store, path: string): Promise<UnsavedEdit | undefined> {
  const stored = await store.use((database) => database.get('meta', PREFIX + path));
  return stored as UnsavedEdit | undefined;
}

export async function writeEdit(store: Store, path: string, edit: UnsavedEdit): Promise<void> {
  await store.use((database) => database.put('meta', edit, PREFIX + path));
}

export function dropEdit(store: Store, path: string): Promise<void> {
  return store.use((database) => database.delete('meta', PREFIX + path));
}

export function moveEdits(store: Store, from: string, to: string): Promise<void> {
  return transact(store, ['meta'], async (transaction) => {
    const meta = transaction.objectStore('meta');
    for (const key of await meta.getAllKeys()) {
      if (!isWithin(key, PREFIX + from)) continue;
      const edit = await meta.get(key);
      await meta.delete(key);
      await meta.put(edit, afterMove(key, PREFIX + from, PREFIX + to));
    }
  });
}
