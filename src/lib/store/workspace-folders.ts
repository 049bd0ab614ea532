import type { Store } from './store';
import { transact } from './transaction';
import type { CachedEntry } from './workspace-records';

export async function readFolder(store: Store, path: string): Promise<CachedEntry[] | undefined> {
  return (await store.use((database) => database.get('folders', path)))?.entries;
}

export async function writeFolder(
  store: Store,
  path: string,
  entries: CachedEntry[],
): Promise<void> {
  await transact(store, ['folders'], (writing) =>
    writing.objectStore('folders').put({ entries }, path),
  );
}

export function listCachedFolders(store: Store): Promise<string[]> {
  return store.use((database) => database.getAllKeys('folders'));
}

export async function dropFolders(store: Store, isGone: (path: string) => boolean): Promise<void> {
  const gone = (await listCachedFolders(store)).filter(isGone);
  await transact(store, ['folders'], (writing) =>
    Promise.all(gone.map((path) => writing.objectStore('folders').delete(path))),
  );
}
