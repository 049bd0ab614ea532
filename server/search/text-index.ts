import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Source } from '#protocol/search/hits';
import type { Passage } from '#protocol/search/passages';
import { fold, searchableWordsOf, type Query } from '#protocol/search/query';
import type { SearchResults } from '#protocol/search/results';
import { openSqlite, statementsOf, type Database, type Statements } from '../storage/sqlite';
import { Ranking, type IndexMatch } from './ranking';
import { SPAN, TABLES, WITHIN } from './schema';

const READ_AGAIN = `stage = 'quick', revision = revision + 1, problem = NULL, failures = 0,
  rests_until = iif(failures, 0, rests_until)`;

/** A write takes dozens of turns of the event loop, so work on a large folder must leave most free. */
export const BULK = { atOnce: 500, restMs: 10 };

export interface VersionedSource extends Source {
  /** Another version has to be read again. */
  version: string;
}

/** Every source gets a quick reading. Some need a slow one after that. */
export type Stage = 'quick' | 'slow';

export interface UnreadSource {
  id: number;
  stage: Stage;
  key: string;
  revision: number;
  failures: number;
  restsUntil: number;
  /** What came with the last passages added, for a reader that can go on from there. */
  bookmark: string | null;
}

/** How a reading ended. */
export interface Outcome {
  /** The reading that is still needed. */
  next?: Stage;
  problem?: string;
  /** The problem need not come again. */
  mayPass?: boolean;
}

/** The feed's cursor, what the files were read with, and whether deleted words are yet to be wiped. */
interface Notes {
  cursor: number;
  readers: string;
  mustWipe: number;
}

interface Opened {
  database: Database;
  sql: Statements;
  ranking: Ranking;
}

/** The words of many sources in an FTS5 database. It opens at its first use. */
export class TextIndex {
  #opened?: Opened;

  constructor(private readonly path: string) {}

  recall<Name extends keyof Notes>(name: Name): Notes[Name] | undefined {
    return this.#sql<Notes[Name]>('SELECT value FROM notes WHERE name = ?').pluck().get(name);
  }

  remember<Name extends keyof Notes>(name: Name, value: Notes[Name]): void {
    if (this.recall(name) === value) return;
    this.#sql('INSERT OR REPLACE INTO notes VALUES (?, ?)').run(name, value);
  }

  versionsWithin(key: string): Map<string, string> {
    const select = `SELECT key, version FROM sources WHERE ${WITHIN}`;
    return new Map(this.#sql<[string, string]>(select).raw().all(key));
  }

  /** With all that is below it, and in place of what is at `to`. What was read stays read. */
  async move(from: string, to: string, name: string): Promise<void> {
    const ids = this.#sql<number>(`SELECT id FROM sources WHERE ${WITHIN}`).pluck().all(from);
    if (ids.length === 0) return;
    this.#open().ranking.forgetNames();
    this.#atomically(() => {
      for (const key of this.versionsWithin(to).keys()) this.remove(key);
      const rename = 'UPDATE sources SET name = ?, folded_name = ? WHERE key = ? RETURNING id';
      const id = this.#sql<number>(rename).pluck().get(name, fold(name), from);
      if (id !== undefined) this.#setWords(id * SPAN, name);
    });
    const some = 'id IN (SELECT value FROM json_each(?1))';
    const rekey = `UPDATE sources SET key = ?3 || substr(key, length(?2) + 1) WHERE ${some}`;
    // These may have been looked for under the old name.
    const again = `UPDATE sources SET ${READ_AGAIN} WHERE ${some} AND (stage = 'quick' OR failures)`;
    while (ids.length > 0) {
      const batch = JSON.stringify(ids.splice(0, BULK.atOnce));
      this.#sql(again).run(batch);
      this.#sql(rekey).run(batch, from, to);
      if (ids.length > 0) await sleep(BULK.restMs);
    }
  }

  readAgain(key: string, { onlyFailed = false } = {}): void {
    const which = onlyFailed ? `${WITHIN} AND failures` : WITHIN;
    this.#sql(`UPDATE sources SET ${READ_AGAIN} WHERE ${which}`).run(key);
  }

  /** From now on it is found by name. Its old text stays until the new one is read. */
  note({ key, name, changedAt, version }: VersionedSource): void {
    this.#open().ranking.forgetNames();
    this.#atomically(() => {
      const id = this.#sql<number>(
        `INSERT INTO sources (key, name, folded_name, changed_at, version) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET name = ?2, folded_name = ?3, changed_at = ?4, version = ?5,
           ${READ_AGAIN}
         RETURNING id`,
      )
        .pluck()
        .get(key, name, fold(name), changedAt, version);
      this.#setWords((id ?? 0) * SPAN, name);
    });
  }

  remove(key: string): void {
    this.#atomically(() => {
      const id = this.#sql<number>('DELETE FROM sources WHERE key = ? RETURNING id')
        .pluck()
        .get(key);
      if (id === undefined) return;
      this.#dropPassages(id);
      this.#sql('DELETE FROM words WHERE rowid = ?').run(id * SPAN);
    });
  }

  /** Those never read come first, the newest of them before the rest. */
  nextUnread(stage: Stage): UnreadSource | undefined {
    return this.#sql<UnreadSource>(
      `SELECT id, stage, key, revision, failures, rests_until AS restsUntil, bookmark FROM sources
       WHERE stage = ? ORDER BY rests_until, changed_at DESC LIMIT 1`,
    ).get(stage);
  }

  countUnread(except?: string): number {
    const query = `SELECT count(*) FROM sources
      WHERE stage IS NOT NULL AND problem IS NULL AND key IS NOT ?`;
    const count = this.#sql<number>(query).pluck();
    return count.get(except ?? null) ?? 0;
  }

  /** The sources of which the index may lack words, those with a problem last. */
  incompleteWithin(key: string): string[] {
    const select = `SELECT key FROM sources WHERE ${WITHIN} AND (stage NOTNULL OR problem NOTNULL)
      ORDER BY problem NOTNULL, changed_at DESC`;
    return this.#sql<string>(select).pluck().all(key);
  }

  problems(limit: number, within = ''): NonNullable<SearchResults['unread']> {
    const from = `FROM sources INDEXED BY sources_with_problems WHERE problem IS NOT NULL AND ${WITHIN}`;
    const newest = `SELECT key AS path, problem ${from} ORDER BY changed_at DESC LIMIT ?2`;
    return {
      count: this.#sql<number>(`SELECT count(*) ${from}`).pluck().get(within) ?? 0,
      files: this.#sql<{ path: string; problem: string }>(newest).all(within, limit),
    };
  }

  /** False if the source is gone or full, or has changed under a slow reading. */
  append(
    { id, stage }: UnreadSource,
    passages: Passage[],
    bookmark: string | null = null,
  ): boolean {
    return this.#atomically(() => {
      const total = this.#sql<number>(
        `UPDATE sources SET passages = passages + ?1, bookmark = ?2
         WHERE id = ?3 AND stage = ?4 AND passages + ?1 < ${SPAN} RETURNING passages`,
      )
        .pluck()
        .get(passages.length, bookmark, id, stage);
      if (total === undefined) return false;
      let passageId = id * SPAN + total - passages.length;
      for (const passage of passages) {
        this.#sql('INSERT INTO passages VALUES (?, ?)').run(++passageId, JSON.stringify(passage));
        this.#setWords(passageId, passage.text);
      }
      return true;
    });
  }

  clear({ id, stage }: Pick<UnreadSource, 'id' | 'stage'>): void {
    this.#atomically(() => {
      const empty = 'UPDATE sources SET passages = 0, bookmark = NULL WHERE id = ? AND stage = ?';
      if (this.#sql(empty).run(id, stage).changes > 0) this.#dropPassages(id);
    });
  }

  /** Those that wait to be read again, and so may hold the text of an earlier version. */
  outdated(): Pick<UnreadSource, 'id' | 'stage' | 'key'>[] {
    const select = `SELECT id, stage, key FROM sources WHERE stage = 'quick' AND passages > 0`;
    return this.#sql<UnreadSource>(select).all();
  }

  dropMessage({ id }: UnreadSource, messageId: string): void {
    this.#atomically(() => this.#dropPassages(id, messageId));
  }

  /** A source that has changed meanwhile stays unread. */
  markRead({ id, revision }: UnreadSource, outcome: Outcome, restsUntil: number): void {
    const { next = null, problem = null, mayPass } = outcome;
    this.#sql('UPDATE sources SET rests_until = ? WHERE id = ?').run(Math.round(restsUntil), id);
    this.#sql(
      `UPDATE sources SET stage = ?, problem = ?, failures = iif(?, failures + 1, 0)
       WHERE id = ? AND revision = ?`,
    ).run(next, problem, mayPass ? 1 : 0, id, revision);
  }

  /**
   * One step of wiping deleted words off the disk. True once they are gone. FTS5 keeps them until
   * it merges their segments, and the log keeps old pages until it is cut. Only the first step
   * asks for all segments, as the merge would start over at each new one.
   */
  wipeSome(isFirst: boolean): boolean {
    const command = this.#sql('INSERT INTO words (words, rank) VALUES (?, CAST(? AS INTEGER))');
    // So that later steps never take a small merge in progress for nothing to do.
    if (isFirst) command.run('usermerge', 2);
    const changes = this.#sql<number>('SELECT total_changes()').pluck();
    const before = changes.get() ?? 0;
    command.run('merge', isFirst ? -100 : 100);
    if ((changes.get() ?? 0) - before > 1) return false;
    this.#open().database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    return true;
  }

  search(query: Query, limit: number, within: string | string[] = ''): IndexMatch[] {
    return this.#open().ranking.search(query, limit, within);
  }

  close(): void {
    this.#opened?.database.close();
    this.#opened = undefined;
  }

  #setWords(passageId: number, text: string): void {
    const insert = 'INSERT OR REPLACE INTO words (rowid, text) VALUES (?, ?)';
    const words = searchableWordsOf(text);
    this.#sql(insert).run(passageId, words.join(' '));
    this.#open().ranking.addWords(words);
  }

  #dropPassages(id: number, messageId: string | null = null): void {
    const dropped = this.#sql<number>(
      `DELETE FROM passages WHERE id BETWEEN ?1 AND ?1 + ${SPAN - 1}
       AND (?2 IS NULL OR passage ->> 'messageId' = ?2) RETURNING id`,
    ).pluck();
    for (const passageId of dropped.all(id * SPAN, messageId)) {
      this.#sql('DELETE FROM words WHERE rowid = ?').run(passageId);
    }
  }

  get #sql(): Statements {
    return this.#open().sql;
  }

  #atomically<T>(work: () => T): T {
    return this.#open().database.transaction(work)();
  }

  #open(): Opened {
    if (this.#opened) return this.#opened;
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    const database = openSqlite(this.path);
    try {
      // A sync would stall the whole server, for data that can be made again.
      database.pragma('synchronous = OFF');
      database.pragma('journal_mode = WAL');
      database.pragma('secure_delete = ON');
      database.exec(TABLES);
    } catch (error) {
      database.close();
      throw error;
    }
    const sql = statementsOf(database);
    return (this.#opened = { database, sql, ranking: new Ranking(sql) });
  }
}
