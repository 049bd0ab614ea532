// The deleted files that the log knows of, which the trash lists beside its items.
import type { TrashItem } from '#protocol/history';
import { nameKey } from '#protocol/names';
import type { Catalogue } from '../workspace/catalogue/catalogue';
import type { RegularFile } from '../workspace/catalogue/file-state';
import type { BlobStore } from './blob-store';
import { madeItem, type ChangeLog, type LoggedChange } from './change-log';

const MOST_LOGGED = 200;

export type Logged = TrashItem & { change: LoggedChange & { before: RegularFile } };
export type Deleted = TrashItem & Partial<Pick<Logged, 'change'>>;

export interface LogDeps {
  catalogue: Catalogue;
  blobs: BlobStore;
  changes: ChangeLog;
}

/** One row for a name. A file in a deleted folder is found too, unless the folder itself is. */
export function findDeleted(
  deps: LogDeps,
  items: TrashItem[],
  query: string,
  isKept: (one: Logged) => boolean,
): { found: Deleted[]; truncated: boolean } {
  const words = nameKey(query).split(/\s+/);
  const fits = (path: string): boolean => words.every((word) => nameKey(path).includes(word));
  const logged = new Map<string, Logged>();
  const isWanted = (one: Logged): boolean =>
    !(one.within && fits(one.within)) && fits(one.path) && !logged.has(one.path) && isKept(one);
  for (const one of loggedDeletions(deps, items, isWanted)) {
    if (logged.set(one.path, one).size > MOST_LOGGED) break;
  }
  const newest = [...logged.values()].slice(0, MOST_LOGGED);
  const found = [...items.filter(({ path }) => fits(path)), ...newest];
  found.sort((a, b) => b.deletedAt - a.deletedAt);
  return { found, truncated: logged.size > MOST_LOGGED };
}

/**
 * The files that are gone and have a copy, newest first. Those in one of `items` say so.
 * While another file has its name, a deleted one is among the earlier versions of that.
 */
export function* loggedDeletions(
  { catalogue: { entries }, changes, blobs }: LogDeps,
  items: TrashItem[],
  isWanted: (one: Logged) => boolean,
): Generator<Logged> {
  const holders = new Map(
    items.flatMap((item) => changes.deletionsOf(item).map(({ id }) => [id, item.path])),
  );
  const restored = new Set([...changes.restoredBeside().values()].map(({ id }) => id));
  const arrivals = new Map<string, Map<string, number>>();
  for (const change of changes.deletions()) {
    const { id, path, before, at, by } = change;
    if (before?.kind !== 'file' || !before.hash || restored.has(id)) continue;
    const item = { id: `change-${id}`, path, kind: 'file', size: before.size } as const;
    const about = { reason: 'deleted', deletedAt: at, by, within: holders.get(id) } as const;
    const one = { ...item, ...about, change: { ...change, before } };
    if (!isWanted(one) || !blobs.has(before.hash)) continue;
    if (entries.get(path)?.state.kind === 'file') continue;
    // It may have come back and moved on since, or as an item have come back to another folder.
    if (!arrivals.has(path)) arrivals.set(path, changes.lastArrivals(path));
    if ((arrivals.get(path)?.get(before.hash) ?? 0) > id) continue;
    if (!madeItem(change) || one.within || !entries.withHash(before.hash)[0]) yield one;
  }
}
