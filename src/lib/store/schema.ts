import type { DBSchema, IDBPDatabase, IDBPTransaction, StoreNames } from 'idb';
import type { LogEntry } from '#protocol/conversations';
import type { CancelRecord, ChipRecord, SavedBlock, OutboxRecord, UploadGroup } from './records';
import type { CachedFile, CachedFolder } from './workspace-records';

export interface Schema extends DBSchema {
  /** Single values, such as the lease and the conversation list. */
  meta: { key: string; value: unknown };
  /** Composer text by draft id. */
  drafts: { key: string; value: string };
  chips: { key: string; value: ChipRecord };
  uploads: { key: string; value: UploadGroup };
  outbox: { key: string; value: OutboxRecord };
  cancels: { key: string; value: CancelRecord };
  /** Saved blocks, by upload id and number. A store keeps the name that it was released with. */
  chunks: { key: [string, number]; value: SavedBlock };
  /** Lasting log entries by conversation id and number. */
  log: { key: [string, number]; value: LogEntry };
  /** Listings as last seen, by folder path. */
  folders: { key: string; value: CachedFolder };
  /** Files kept for offline use, by path. */
  files: { key: string; value: CachedFile };
}

export type Database = IDBPDatabase<Schema>;
type Upgrade = IDBPTransaction<Schema, StoreNames<Schema>[], 'versionchange'>;

/** Step N takes the database from version N to N + 1. A released step is never edited. */
export const MIGRATIONS: readonly ((database: Database, upgrade: Upgrade) => unknown)[] = [
  (database: Database): void => {
    for (const name of ['meta', 'drafts', 'chunks', 'log', 'folders', 'files'] as const) {
      database.createObjectStore(name);
    }
    for (const name of ['chips', 'uploads', 'outbox', 'cancels'] as const) {
      database.createObjectStore(name, { keyPath: 'id' });
    }
  },
  // Uploads are stored in groups, which version 1 would misread.
  (): void => undefined,
  // What version 1 stored takes today's shape.
  async (_: Database, upgrade: Upgrade): Promise<void> => {
    for await (const upload of upgrade.objectStore('uploads')) {
      const { value } = upload;
      if (!value.rows) await upload.update({ id: value.id, rows: [value as never] });
    }
    for await (const edit of upgrade.objectStore('meta')) {
      const id = /^workspace-edit:(.*)/s.exec(edit.key)?.[1];
      if (id) await edit.update({ id, path: id, typedAt: 0, saves: [], ...(edit.value as object) });
    }
    // A run follows what the first wording of its message followed.
    const places = new Map<unknown, unknown>();
    const latestRuns = new Map<string, unknown>();
    for await (const entry of upgrade.objectStore('log')) {
      const { type, messageId, replaces, runId, cause, follows } = entry.value.event;
      if (places.has(replaces)) places.set(messageId, places.get(replaces));
      if (type !== 'run-started') continue;
      const latest = latestRuns.get(entry.key[0]) ?? null;
      latestRuns.set(entry.key[0], runId);
      if (!places.has(messageId)) places.set(messageId, latest);
      if (follows !== undefined) continue;
      entry.value.event.follows = cause === 'continue' ? latest : places.get(messageId);
      await entry.update(entry.value);
    }
  },
  // An upload may be listed before it is read, and version 3 would send it as an empty file.
  (): void => undefined,
];

export async function migrate(database: Database, upgrade: Upgrade, from: number): Promise<void> {
  for (const step of MIGRATIONS.slice(from)) await step(database, upgrade);
}
