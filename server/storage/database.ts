import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { HoldallError } from '#protocol/errors';
import { MIGRATIONS } from './migrations';

export type Database = Sqlite.Database;

export function openDatabase(path: string): Database {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const database = new Sqlite(path);
  const version = database.pragma('user_version', { simple: true }) as number;
  if (version > MIGRATIONS.length) {
    database.close();
    throw new HoldallError('database-newer', `${path} was written by a newer Holdall`);
  }
  database.pragma('journal_mode = WAL');
  // Clients delete their own copy on our word, so a commit must survive a power cut.
  database.pragma('synchronous = FULL');
  database.pragma('foreign_keys = ON');
  database.transaction(() => {
    for (const step of MIGRATIONS.slice(version)) database.exec(step);
    database.pragma(`user_version = ${MIGRATIONS.length}`);
  })();
  return database;
}
