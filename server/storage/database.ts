import { existsSync, mkdirSync, renameSync, rmSync, statfsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HoldallError, messageOf } from '#protocol/errors';
import { errnoOf } from './disk';
import { MIGRATIONS } from './migrations';
import { copyDatabase, snapshotFolder } from './snapshot-files';
import { openSqlite, type Database } from './sqlite';

export function openDatabase(path: string): Database {
  try {
    return open(path);
  } catch (error) {
    throw explained(error, path);
  }
}

function open(path: string): Database {
  if (!existsSync(path)) create(path);
  const version = inspect(path);
  if (version < MIGRATIONS.length) {
    copyDatabase(path, join(snapshotFolder(path), `before-upgrade-from-${version}.db`));
  }
  const database = openSqlite(path);
  database.pragma('journal_mode = WAL');
  // Clients delete their own copy on our word, so a commit must survive a power cut.
  database.pragma('synchronous = FULL');
  database.pragma('foreign_keys = ON');
  // A deleted chat would stay readable in the free pages.
  database.pragma('secure_delete = ON');
  if (version < MIGRATIONS.length) migrate(database, version);
  return database;
}

/** A database gets its name only once it is whole, so an empty file always means damage. */
function create(path: string): void {
  // SQLite would discard the log, and with it the last trace of what was stored.
  if (statSync(`${path}-wal`, { throwIfNoEntry: false })?.size) {
    throw damaged(path, 'only its log is left');
  }
  const draft = `${path}.new`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  rmSync(draft, { force: true });
  const database = openSqlite(draft);
  // With no prepared statement, which would keep it open. The server would then go on using the
  // draft's shared memory, and it and `holdall link` would overwrite each other's log.
  const version = `PRAGMA user_version = ${MIGRATIONS.length}`;
  database.exec(
    ['BEGIN', ...MIGRATIONS, version, 'COMMIT', 'PRAGMA journal_mode = WAL'].join('\n;'),
  );
  database.close();
  renameSync(draft, path);
}

function migrate(database: Database, from: number): void {
  database.transaction(() => {
    for (const step of MIGRATIONS.slice(from)) database.exec(step);
    database.pragma(`user_version = ${MIGRATIONS.length}`);
  })();
}

/** Finds the stored version without writing, so that a database we refuse stays as it was. */
export function inspect(path: string): number {
  if (statSync(path).size === 0) throw damaged(path, 'it is empty');
  const database = openSqlite(path, { readOnly: true });
  try {
    const version = database.pragma('user_version', { simple: true }) as number;
    if (version > MIGRATIONS.length) {
      const message = `${path} was written by a newer Holdall. Upgrade, or restore a backup`;
      throw new HoldallError('database-newer', message);
    }
    const verdict = database.pragma('quick_check(1)', { simple: true }) as string;
    if (verdict !== 'ok') throw damaged(path, verdict.replaceAll('\n', ' '));
    return version;
  } catch (error) {
    throw explained(error, path);
  } finally {
    database.close();
  }
}

/** SQLite's own words name neither the file nor, for a full disk, the cause. */
function explained(error: unknown, path: string): unknown {
  const code = errnoOf(error) ?? '';
  if (!code.startsWith('SQLITE_')) return error;
  if (/CORRUPT|NOTADB/.test(code)) return damaged(path, messageOf(error));
  const isFull = statfsSync(dirname(path)).bavail === 0 || code === 'SQLITE_FULL';
  const why = isFull ? 'its disk is full. Make some room' : messageOf(error);
  return new HoldallError('cannot-start', `Cannot open ${path}: ${why}`, { cause: error });
}

function damaged(path: string, finding: string): HoldallError {
  return new HoldallError(
    'database-damaged',
    `The database ${path} is damaged (${finding}) and was left as it is. Restore a backup, or ` +
      'move it and its -wal file aside to start afresh: files and their copies stay, chats and sign-ins do not',
    { cause: finding },
  );
}
