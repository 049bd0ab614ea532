import type { DBSchema, IDBPDatabase } from 'idb';
import type { LogEntry } from '#protocol/conversations';
import type {
  CancelRecord,
  ChipRecord,
  SavedBlock,
  OutboxRecord,
  UploadGroup,
  UploadRecord,
} from './records';
import type { CachedFile, CachedFolder } from './workspace-records';

export interface Schema extends DBSchema {
  /** Single values, such as the lease and the conversation list. */
  meta: { key: string; value: unknown };
  /** Composer text by draft id. */
  drafts: { key: string; value: string };
  chips: { key: string; value: ChipRecord };
  uploads: { key: string; value: UploadGroup | UploadRecord };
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

/** Step N takes the database from version N to N + 1. A released step is never edited. */
export const MIGRATIONS: readonly ((database: Database) => void)[] = [
  (database: Database): void => {
    for (const name of ['meta', 'drafts', 'chunks', 'log', 'folders', 'files'] as const) {
      database.createObjectStore(name);
    }
    for (const name of ['chips', 'uploads', 'outbox', 'cancels'] as const) {
      database.createObjectStore(name, { keyPath: 'id' });
    }
  },
  // Uploads are stored in groups, which version 1 would misread. Its own records stay as they are.
  (): void => undefined,
];
