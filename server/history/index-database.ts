import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Emitter } from '#protocol/emitter';
import type { CoreDeps } from '../storage/core-deps';
import { isDamage } from '../storage/disk';
import type { Layout } from '../storage/layout';
import {
  emptyLog,
  openSqlite,
  setAside,
  statementsOf,
  type Database,
  type Statements,
} from '../storage/sqlite';
import type { Catalogue } from '../workspace/catalogue/catalogue';
import type { FileState } from '../workspace/catalogue/file-state';
import { childOf, type WorkspacePath } from '../workspace/path';

const NAME = 'index-1.db';
const SET_ASIDE = /^damaged-.*\.db$/;
const MOST_REWRITTEN_PAGES = 25_000;

const TABLES = `
CREATE TABLE IF NOT EXISTS copies (hash TEXT PRIMARY KEY, size INTEGER NOT NULL, bytes_id INTEGER)
  STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS large_copies ON copies (size) WHERE bytes_id ISNULL;
CREATE TABLE IF NOT EXISTS bytes (id INTEGER PRIMARY KEY, content BLOB NOT NULL) STRICT;
CREATE TABLE IF NOT EXISTS progress (id INTEGER PRIMARY KEY CHECK (id = 1), cursor INTEGER) STRICT;
`;

export function indexPath({ checkpoints }: Layout): string {
  return join(checkpoints, NAME);
}

/** Stands for as long as a damaged index is kept, which is until its owner deletes it. */
export function damageReport({ checkpoints }: Layout): string | undefined {
  const names = existsSync(checkpoints) ? readdirSync(checkpoints) : [];
  const latest = names.filter((name) => SET_ASIDE.test(name)).sort();
  if (latest.length === 0) return undefined;
  return (
    'The history index was damaged, so earlier versions of some small files may be missing. ' +
    `It was set aside as .agents/state/checkpoints/${latest.at(-1)}: delete that to end this notice.`
  );
}

/**
 * The list of copies, and the small ones themselves. They can grow to gigabytes, so they stay out of the database
 * that is checked at each start. Damage shows only when it is met: the file is then set aside.
 */
export class HistoryIndex {
  /** Gives the path of the damaged file, once a new one has taken its place. */
  readonly replaced = new Emitter<string>();
  #open?: { database: Database; sql: Statements };

  readonly #path: string;
  /** Stands beside an index, as SQLite would take one that was emptied for a new one. */
  readonly #made: string;

  constructor(private readonly core: CoreDeps) {
    this.#path = indexPath(core.layout);
    this.#made = join(core.layout.checkpoints, 'made');
  }

  /** `work` runs a second time, on an empty index, if it meets damage. */
  read<T>(work: (sql: Statements) => T): T {
    return this.#use(({ sql }) => work(sql));
  }

  write<T>(work: (sql: Statements) => T): T {
    this.core.beforeWrite();
    return this.#use(({ database, sql }) => database.transaction(() => work(sql))());
  }

  /** Up to version 2 of the main database, this one held what was last seen of the workspace. */
  handOverFiles(catalogue: Catalogue): void {
    const has = "SELECT 1 FROM sqlite_schema WHERE name = 'files'";
    if (!existsSync(this.#path) || !this.read((sql) => sql(has).get())) return;
    this.write((sql) => {
      const rows = sql<[WorkspacePath, string, string]>('SELECT folder, name, state FROM files');
      const files = rows
        .raw()
        .all()
        .map(([folder, name, json]) => {
          const state = { version: '', ...JSON.parse(json) } as FileState;
          return { path: childOf(folder, name), state };
        });
      if (sql('PRAGMA user_version').pluck().get() === 1) catalogue.beginWith(files);
      sql('DROP TABLE files').run();
    });
  }

  /** Removes what a damaged index, or one from before `secure_delete`, may hold of removed copies. */
  scrub(): void {
    const { checkpoints } = this.core.layout;
    // Rewriting blocks the server, so a large one is left to overwrite its remnants by use.
    const pages = this.read((sql) => sql<number>('PRAGMA page_count').pluck().get() ?? 0);
    try {
      if (pages < MOST_REWRITTEN_PAGES) this.#use(({ database }) => database.exec('VACUUM'));
    } catch (err) {
      this.core.log.warn({ err }, 'Could not rewrite the history index');
    }
    this.shrink();
    for (const name of readdirSync(checkpoints)) {
      if (name.startsWith('damaged-')) rmSync(join(checkpoints, name));
    }
  }

  /** Hands the log's space back to the disk, and so erases what was in it. */
  shrink(): void {
    this.#use(({ database }) => emptyLog(database));
  }

  close(): void {
    this.#open?.database.close();
  }

  #use<T>(work: (open: { database: Database; sql: Statements }) => T): T {
    try {
      return work((this.#open ??= this.#connect()));
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.close();
      this.#open = undefined;
      const kept = setAside(this.#path);
      rmSync(this.#made, { force: true });
      this.core.log.error({ err: error }, damageReport(this.core.layout));
      this.#open = this.#connect();
      this.replaced.emit(kept);
      return work(this.#open);
    }
  }

  #connect(): { database: Database; sql: Statements } {
    this.core.beforeWrite();
    mkdirSync(this.core.layout.checkpoints, { recursive: true, mode: 0o700 });
    if (existsSync(this.#made) && !statSync(this.#path, { throwIfNoEntry: false })?.size) {
      writeFileSync(this.#path, '');
      throw Object.assign(new Error('The history index is empty'), { code: 'SQLITE_CORRUPT' });
    }
    const database = openSqlite(this.#path);
    try {
      database.exec(`PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON;
        PRAGMA synchronous = FULL; PRAGMA cache_size = -16000; PRAGMA journal_size_limit = 4000000`);
      database.transaction(() => database.exec(TABLES))();
      writeFileSync(this.#made, '');
      return { database, sql: statementsOf(database) };
    } catch (error) {
      database.close();
      throw error;
    }
  }
}
