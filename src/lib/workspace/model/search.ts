import { nameKey } from '#protocol/names';
import { isWithin, nameOf } from '#protocol/paths';
import type { Folders, Item } from './item';
import { shownPathOf, type Queued } from './overlay';

export interface Matches {
  items: Item[];
  /** `first`: there are more. `last-seen`: only folders on this device were searched. */
  scope: 'all' | 'first' | 'last-seen';
}

const MOST_MATCHES = 200;

/** A query with a "/" is matched against whole paths. */
function matcherFor(query: string): (item: Item) => boolean {
  const wanted = nameKey(query.trim());
  return (item) => nameKey(wanted.includes('/') ? item.path : item.name).includes(wanted);
}

export function searchKnown(folders: Folders, query: string, top = ''): Item[] {
  return [...folders.values()]
    .flat()
    .filter((item) => item.pending?.type !== 'delete' && isWithin(item.path, top))
    .filter(matcherFor(query))
    .sort((a, b) => a.name.length - b.name.length)
    .slice(0, MOST_MATCHES);
}

/** The server's matches, as they will be once the outbox is through. */
export function withKnown(
  matches: Matches,
  folders: Folders,
  queue: readonly Queued[],
  query: string,
): Matches {
  if (queue.length === 0) return matches;
  const isDeleted = (path: string): boolean =>
    queue.some(({ operation }) => operation.type === 'delete' && isWithin(path, operation.path));
  const remaining = matches.items
    .map((item) => ({ ...item, path: shownPathOf(item.path, queue) }))
    .filter((item) => nameOf(item.path) === item.name && !isDeleted(item.path));
  const pending = searchKnown(folders, query).filter((item) => item.pending);
  const byPath = new Map([...remaining, ...pending].map((item) => [item.path, item]));
  return { ...matches, items: [...byPath.values()] };
}
