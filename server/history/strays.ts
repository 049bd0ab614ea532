import { fileTypeFromBuffer } from 'file-type';
import { readAt } from '../storage/durable';
import type { Catalogue } from '../workspace/catalogue/catalogue';
import { parsePath } from '../workspace/path';
import type { BlobStore } from './blob-store';
import type { Budget } from './budget';
import type { ChangeLog } from './change-log';

/**
 * After the database has gone back in time, later copies have lost their record. Each gets one
 * as a deleted file under `recovered/`, so that it is not swept away.
 */
export async function recordStrays(history: {
  blobs: BlobStore;
  budget: Budget;
  catalogue: Catalogue;
  changes: ChangeLog;
}): Promise<void> {
  const { blobs, budget, catalogue, changes } = history;
  blobs.registerFiles();
  const known = changes.lastUses();
  for (const { hash, size } of budget.earlier().filter(({ hash }) => !known.has(hash))) {
    const copy = await blobs.open(hash);
    const start = copy && (await readAt(copy, 0, 64 * 1024).finally(() => copy.close()));
    const type = start && (await fileTypeFromBuffer(start).catch(() => undefined));
    const path = parsePath(`recovered/${hash.slice(0, 8)}.${type?.ext ?? 'txt'}`);
    // A version ends in the date, in microseconds, that the file comes back with.
    const version = `${hash}-${(Date.now() * 1000).toString(16)}`;
    const before = { kind: 'file', version, changedAt: 0, size, mode: 0o644, hash } as const;
    const verdict = { writers: [], uncertain: false, contested: false };
    catalogue.feed.add(catalogue.feed.nextStep(), { path, before }, verdict);
  }
}
