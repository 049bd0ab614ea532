import type { Store } from './store';
import type { CachedEntry } from './workspace-records';

export async function readFolder(store: Store, path: string): Promise<CachedEntry[] | undefined> {
  return (await store.use((database) => database.get('folders', path)))?.entries;
}

export async function writeFolder(
  store: Store,
  path: string,
  entries: CachedEntry[],
): Promise<void> {
  await store.use((database) => database.put('folders', { entries }, path));
}

export function listCachedFolders(store: Store): Promise<string[]> {
  return store.use((database) => database.getAllKeys('folders'));
}

export async function dropFolders(store: Store, isGone: (path: string) => boolean): Promise<void> {
  const gone = (await listCachedFolders(store)).filter(isGone);
  await store.use((database) => Promise.all(gone.map((path) => database.delete('folders', path))));
}
