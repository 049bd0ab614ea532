import { ancestorsOf } from '#protocol/paths';
import type { Catalogue } from '../workspace/catalogue/catalogue';
import type { RegularFile } from '../workspace/catalogue/file-state';
import type { WorkspacePath } from '../workspace/path';
import type { BlobStore } from './blob-store';
import type { ChangeLog, LoggedChange } from './change-log';
import type { Trash } from './trash';

export interface Deletion extends LoggedChange {
  before: RegularFile & { hash: string };
  /** The file itself is there too, so the copy is not the last. */
  isInTrash: boolean;
}

/** The files that are gone and have a copy, newest first. */
export function* deletedFiles(deps: {
  changes: ChangeLog;
  catalogue: Catalogue;
  blobs: BlobStore;
  trash: Trash;
}): Generator<Deletion> {
  const { changes, catalogue, blobs, trash } = deps;
  const trashedAt = new Map(
    trash
      .items()
      .reverse()
      .map((item) => [item.path, item.deletedAt]),
  );
  const seen = new Set<WorkspacePath>();
  for (const change of changes.deletions()) {
    const { path, before, movedTo, at } = change;
    if (seen.has(path) || before?.kind !== 'file') continue;
    seen.add(path);
    const { hash } = before;
    if (movedTo || catalogue.entries.get(path)?.state.kind === 'file' || !blobs.has(hash)) continue;
    const isInTrash = [...ancestorsOf(path), path].some((place) => {
      const since = trashedAt.get(place) ?? Infinity;
      return since <= at && before.changedAt < since + 1;
    });
    yield { ...change, before: { ...before, hash }, isInTrash };
  }
}
