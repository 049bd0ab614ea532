import type { FileOperation } from '#protocol/operations';
import { ancestorsOf, parentOf } from '#protocol/paths';

/** A file or folder as the drawer shows it: the server's entry, with what the outbox will do to it. */
export interface Item {
  name: string;
  path: string;
  /** `other`: a pipe, a broken link or the like, which cannot be opened. */
  kind: 'file' | 'folder' | 'other';
  size: number;
  /** As last seen from the server. Null where it exists only in the outbox. */
  version: string | null;
  /** The newest outbox entry that touches it. */
  pending?: { id: string; type: FileOperation['type'] };
}

export interface SeenItem extends Item {
  version: string;
}

/** The content of each known folder, by its path. */
export type Folders = ReadonlyMap<string, readonly Item[]>;

const collator = new Intl.Collator(undefined, { numeric: true });

/** Folders first, then by name, with `2` before `10`. */
export function sortItems<T extends Item>(items: T[]): T[] {
  const rank = (item: Item): number => (item.kind === 'folder' ? 0 : 1);
  return items.sort((a, b) => rank(a) - rank(b) || collator.compare(a.name, b.name));
}

/** A version survives a rename, so it also finds a file moved by `mv` or by a cancelled move. */
export function findVersion(folders: Folders, version: string | null): Item | undefined {
  if (!version) return undefined;
  return [...folders.values()]
    .flat()
    .find((item) => item.version === version && item.pending?.type !== 'delete');
}

/** False where no listing at hand can tell. */
export function isKnownGone(folders: Folders, path: string): boolean {
  const isThere = (step: string): boolean =>
    folders.get(parentOf(step))?.some((it) => it.path === step && it.pending?.type !== 'delete') ??
    true;
  return ![...ancestorsOf(path), path].every(isThere);
}
