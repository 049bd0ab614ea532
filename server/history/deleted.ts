// The deleted files that the log knows of, which the trash lists beside its items.
import type { TrashItem } from '#protocol/history';
import { nameKey } from '#protocol/names';
import type { Catalogue } from '../workspace/catalogue/catalogue';
import type { RegularFile } from '../workspace/catalogue/file-state';
import type { WorkspacePath } from '../workspace/path';
import type { BlobStore } from './blob-store';
import type { ChangeLog, LoggedChange } from './change-log';

const MOST_LOGGED = 200;

export type Logged = TrashItem & { change: LoggedChange & { before: RegularFile } };
export type Deleted = TrashItem & Partial<Pick<Logged, 'change'>>;

export interface LogDeps {
  catalogue: Catalogue;
  blobs: BlobStore;
  changes: ChangeLog;
}

/** A file in a deleted folder is found too, unless the folder itself is. */
export function findDeleted(
  deps: LogDeps,
  items: TrashItem[],
  query: string,
): { found: Deleted[]; truncated: boolean } {
  const words = nameKey(query).split(/\s+/);
  const fits = (path: string): boolean => words.every((word) => nameKey(path).includes(word));
  const logged: Deleted[] = [];
  for (const one of loggedDeletions(deps, items)) {
    if (!fits(one.path) || (one.within && fits(one.within))) continue;
    if (logged.push(one) > MOST_LOGGED) break;
  }
  const found = [...items.filter(({ path }) => fits(path)), ...logged.slice(0, MOST_LOGGED)];
  found.sort((a, b) => b.deletedAt - a.deletedAt);
  return { found, truncated: logged.length > MOST_LOGGED };
}

/** The files that are gone and have a copy, newest first. Those in one of `items` say so. */
export function* loggedDeletions(deps: LogDeps, items: TrashItem[]): Generator<Logged> {
  const { changes, blobs } = deps;
  const holders = new Map(
    items.flatMap((item) => changes.deletionsOf(item).map(({ id }) => [id, item.path])),
  );
  const seen = new Set<WorkspacePath>();
  for (const change of changes.deletions()) {
    const { id, path, before, movedTo, at, by } = change;
    if (seen.has(path) || before?.kind !== 'file') continue;
    seen.add(path);
    const within = holders.get(id);
    if (movedTo || !blobs.has(before.hash)) continue;
    if (isBack(deps, change, within ? undefined : before.hash)) continue;
    const item = { id: `change-${id}`, path, kind: 'file', size: before.size } as const;
    yield { ...item, reason: 'deleted', deletedAt: at, by, within, change: { ...change, before } };
  }
}

/** It may have moved with its folder since, which leaves no change of its own. */
function isBack({ catalogue, changes }: LogDeps, change: LoggedChange, hash?: string): boolean {
  const { entries } = catalogue;
  if (change.undone === 'restored' || entries.get(change.path)?.state.kind === 'file') return true;
  // Holdall's own deletions make items, and one whose name was taken comes back under another.
  const wasItem = change.by === 'user' || change.by === 'http';
  return changes.hasFileSince(change) || (wasItem && !!hash && entries.withHash(hash).length > 0);
}
