import { existsSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync, enhance } from '@photostructure/sqlite';

/** The binding cuts text off at a NUL. Store text that may hold one as JSON, or cast it to a blob. */
export interface Statement<Values extends unknown[] = unknown[], Row = unknown> {
  run(...values: Values): { changes: number; lastInsertRowid: number };
  get(...values: Values): Row | undefined;
  all(...values: Values): Row[];
  iterate(...values: Values): IterableIterator<Row>;
  /** From now on a row is its first column. */
  pluck(): this;
  /** From now on a row is an array. */
  raw(): this;
}

/** The binding's own types say `any` for every row, so a query states its own here. */
export interface Database {
  prepare<Values extends unknown[] = unknown[], Row = unknown>(sql: string): Statement<Values, Row>;
  exec(sql: string): void;
  pragma(source: string, options?: { simple: boolean }): unknown;
  /** Inside another it is part of that one, and a failure must end both. */
  transaction<T>(work: () => T): () => T;
  close(): void;
}

export type Statements = <Row = unknown>(sql: string) => Statement<unknown[], Row>;

const TIMEOUT_MS = 5000;

/** `timeout` is how many milliseconds to wait for another process's lock. */
export function openSqlite(
  path: string,
  { readOnly = false, timeout = TIMEOUT_MS } = {},
): Database {
  const connection = enhance(new DatabaseSync(path, { readOnly, timeout }));
  return {
    prepare: connection.prepare as Database['prepare'],
    exec: (sql) => connection.exec(sql),
    pragma: (source, options) => connection.pragma(source, options),
    transaction: (work) => () =>
      connection.isTransaction ? work() : connection.transaction(work)(),
    close() {
      if (!connection.isOpen) return;
      // The binding closes the file only once its statements are garbage, which is too late to
      // leave a stopped server's database whole in one file.
      if (!readOnly) emptyLog(connection);
      connection.close();
    },
  };
}

/** Erases the old pages in the log. It never waits for a reader, as a backup can take minutes. */
export function emptyLog(database: Pick<Database, 'exec'>): void {
  try {
    database.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
  } catch {
    // The log stays until the next time, and a start reads it.
  }
  database.exec(`PRAGMA busy_timeout = ${TIMEOUT_MS}`);
}

/** The present moment, as a file's name can hold it. */
export function timeInName(): string {
  return new Date().toISOString().replace(/[:.]/g, '-');
}

/** Moves a damaged database out of the way, with its log, and gives its new path. */
export function setAside(path: string): string {
  const kept = join(dirname(path), `damaged-${timeInName()}.db`);
  // Its log goes last: without that it could pass for a whole, older database.
  for (const suffix of ['', '-wal', '-shm']) {
    if (existsSync(path + suffix)) renameSync(path + suffix, kept + suffix);
  }
  return kept;
}

/** For queries on a hot path: each is compiled once, when it is first used. */
export function statementsOf(database: Database): Statements {
  const compiled = new Map<string, Statement>();
  return <Row>(sql: string) => {
    if (!compiled.has(sql)) compiled.set(sql, database.prepare(sql));
    return compiled.get(sql) as Statement<unknown[], Row>;
  };
}
