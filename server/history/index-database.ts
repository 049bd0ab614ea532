import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { openSqlite, type Database } from '../storage/sqlite';
import { errnoOf } from '../storage/disk';
import type { CoreDeps } from '../storage/core-deps';

const TABLES = `
CREATE TABLE IF NOT EXISTS files (
  folder TEXT NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  size INTEGER,
  hash TEXT,
  PRIMARY KEY (folder, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_by_hash ON files (hash, size);
CREATE TABLE IF NOT EXISTS copies (hash TEXT PRIMARY KEY, size INTEGER NOT NULL, bytes_id INTEGER)
  STRICT, WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS bytes (id INTEGER PRIMARY KEY, content BLOB NOT NULL) STRICT;
`;

/**
 * The baseline and the small copies have a database of their own. It can grow large, and losing
 * it costs only the undo of past turns, so it stays out of the one that must be backed up.
 */
export function openIndex({ layout, log }: CoreDeps): Database {
  const path = join(layout.checkpoints, 'index-1.db');
  try {
    return open(layout.checkpoints, path);
  } catch (error) {
    if (!/^SQLITE_(CORRUPT|NOTADB)/.test(errnoOf(error) ?? '')) throw error;
    log.warn({ err: error }, 'The checkpoints are damaged, so past turns cannot be fully undone');
    rmSync(layout.checkpoints, { recursive: true });
    return open(layout.checkpoints, path);
  }
}

function open(folder: string, path: string): Database {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const index = openSqlite(path);
  try {
    index.pragma('auto_vacuum = FULL');
    index.pragma('journal_mode = WAL');
    index.pragma('synchronous = FULL');
    index.transaction(() => index.exec(TABLES))();
    return index;
  } catch (error) {
    index.close();
    throw error;
  }
}
