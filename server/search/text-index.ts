import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Match, Source } from '#protocol/search/hits';
import type { Passage } from '#protocol/search/passages';
import { fold, searchableWordsOf, type Query, type Term } from '#protocol/search/query';
import type { SearchResults } from '#protocol/search/results';
import { openSqlite, statementsOf, type Database, type Statements } from '../storage/sqlite';
import { Vocabulary } from './vocabulary';

/** A passage's id is its source's id times this, plus its number. Number 0 is the source's name. */
const SPAN = 2 ** 20;
/** A word that is everywhere says little, so only the newest passages with it are ranked. */
const MOST_RANKED = 1500;

/** The source at the key ?1, and those below it. The empty key is above all. */
const WITHIN = `(key = ?1 OR (key > iif(?1 = '', '', ?1 || '/') AND key < iif(?1 = '', x'', ?1 || '0')))`;
const READ_AGAIN = `stage = 'quick', revision = revision + 1, problem = NULL, failures = 0,
  rests_until = iif(failures, 0, rests_until)`;

const TABLES = `
CREATE TABLE IF NOT EXISTS sources (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  folded_name TEXT NOT NULL,
  changed_at INTEGER NOT NULL,
  version TEXT NOT NULL,
  -- Rises whenever a reading that is under way will not do.
  revision INTEGER NOT NULL DEFAULT 0,
  -- The reading that it waits for, or null once it is read.
  stage TEXT DEFAULT 'quick',
  rests_until INTEGER NOT NULL DEFAULT 0,
  bookmark TEXT,
  -- Why some of its text is missing, and how many readings failed where another may not.
  problem TEXT,
  failures INTEGER NOT NULL DEFAULT 0,
  passages INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX IF NOT EXISTS sources_to_read ON sources (stage, rests_until, changed_at DESC)
  WHERE stage IS NOT NULL;
CREATE INDEX IF NOT EXISTS sources_with_problems ON sources (changed_at) WHERE problem IS NOT NULL;
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value ANY) STRICT;
CREATE INDEX IF NOT EXISTS sources_by_name ON sources (folded_name);
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, passage TEXT NOT NULL) STRICT;
-- It is given words that are folded and split already, which the ascii tokenizer leaves as they are.
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
  text, content = '', contentless_delete = 1, tokenize = 'ascii'
);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row);`;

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

export interface IndexMatch extends Match {
  /** Reads the passage after the one that matches. */
  next: () => Passage | undefined;
}

/** A source's id, and that of its first passage that matches. */
type Found = [source: number, passage: number | null];

/** The words of many sources in an FTS5 database. It opens at its first use. */
export class TextIndex {
  #opened?: { database: Database; sql: Statements };
  /** All folded names as one text, which shows far sooner than the table that none matches. */
  #allNames?: string;
  #vocabulary?: Vocabulary;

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
  move(from: string, to: string, name: string): void {
    if (!this.#sql(`SELECT 1 FROM sources WHERE ${WITHIN}`).get(from)) return;
    this.#allNames = undefined;
    this.#atomically(() => {
      for (const key of this.versionsWithin(to).keys()) this.remove(key);
      // These may have been looked for under the old name.
      this.#sql(
        `UPDATE sources SET ${READ_AGAIN} WHERE ${WITHIN} AND (stage = 'quick' OR failures)`,
      ).run(from);
      const rekey = `UPDATE sources SET key = ?2 || substr(key, length(?1) + 1) WHERE ${WITHIN}`;
      this.#sql(rekey).run(from, to);
      const rename = 'UPDATE sources SET name = ?, folded_name = ? WHERE key = ? RETURNING id';
      const id = this.#sql<number>(rename).pluck().get(name, fold(name), to);
      if (id !== undefined) this.#setWords(id * SPAN, name);
    });
  }

  readAgain(key: string, { onlyFailed = false } = {}): void {
    const which = onlyFailed ? `${WITHIN} AND failures` : WITHIN;
    this.#sql(`UPDATE sources SET ${READ_AGAIN} WHERE ${which}`).run(key);
  }

  /** From now on it is found by name. Its old text stays until the new one is read. */
  note({ key, name, changedAt, version }: VersionedSource): void {
    this.#allNames = undefined;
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

  problems(limit: number): NonNullable<SearchResults['unread']> {
    const from = 'FROM sources WHERE problem IS NOT NULL';
    const newest = `SELECT key AS path, problem ${from} ORDER BY changed_at DESC LIMIT ?`;
    return {
      count: this.#sql<number>(`SELECT count(*) ${from}`).pluck().get() ?? 0,
      files: this.#sql<{ path: string; problem: string }>(newest).all(limit),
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

  clear({ id, stage }: UnreadSource): void {
    this.#atomically(() => {
      const empty = 'UPDATE sources SET passages = 0, bookmark = NULL WHERE id = ? AND stage = ?';
      if (this.#sql(empty).run(id, stage).changes > 0) this.#dropPassages(id);
    });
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
   * it merges their segments, and the log keeps old pages until it is cut.
   */
  wipeSome(): boolean {
    const changes = this.#sql<number>('SELECT total_changes()').pluck();
    const before = changes.get() ?? 0;
    this.#sql(`INSERT INTO words (words, rank) VALUES ('merge', -100)`).run();
    if ((changes.get() ?? 0) - before > 1) return false;
    this.#open().database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    this.remember('mustWipe', 0);
    return true;
  }

  /** Best first: by name, with the exact phrase, with all terms in one passage, with all anywhere. */
  search(query: Query, limit: number, within = ''): IndexMatch[] {
    const { phrase } = query;
    const terms = query.terms.map((term) => this.#expressionOf(term));
    const ids = this.#sql<number>(`SELECT id FROM sources WHERE ${WITHIN}`).pluck();
    const among = within ? ids.all(within) : undefined;
    const named = this.#named(query, limit, within);
    const found = new Map<number, number | null>(named.map((id) => [id, null]));
    const add = (more: Found[]): void => {
      for (const [id, passage] of more) found.set(id, found.get(id) ?? passage);
    };
    if (terms.length > 0) {
      const everyTerm = terms.join(' AND ');
      if (named.length > 0) add(this.#ranked(everyTerm, limit, named));
      if (found.size < limit) add(this.#ranked(this.#expressionOf(phrase), limit, among));
      if (found.size < limit) add(this.#ranked(everyTerm, limit, among));
      if (found.size < limit && terms.length > 1) add(this.#scattered(terms, limit, among));
    }
    return [...found].slice(0, limit).flatMap((one) => this.#matchOf(one) ?? []);
  }

  close(): void {
    this.#opened?.database.close();
    this.#opened = undefined;
  }

  /** Names that hold every piece, the shortest first, as those hold the least besides. */
  #named({ pieces }: Query, limit: number, within: string): number[] {
    const [longest] = pieces.toSorted((a, b) => b.length - a.length);
    this.#allNames ??=
      this.#sql<string>('SELECT group_concat(folded_name, char(10)) FROM sources').pluck().get() ??
      '';
    if (!longest || !this.#allNames.includes(longest)) return [];
    return this.#sql<number>(
      `SELECT id FROM sources INDEXED BY sources_by_name WHERE instr(folded_name, ?2) AND ${WITHIN}
       AND NOT EXISTS (SELECT 1 FROM json_each(?3) WHERE NOT instr(folded_name, value))
       ORDER BY length(folded_name), changed_at DESC LIMIT ?4`,
    )
      .pluck()
      .all(within, longest, JSON.stringify(pieces), limit);
  }

  /** The share of a source's passages that match decides, damped so that one of one is not the top. */
  #ranked(expression: string, limit: number, among?: number[]): Found[] {
    const rank = (passages: number): [...Found, hits: number][] =>
      this.#sql<[...Found, number]>(
        `SELECT id, first, hits FROM (
           SELECT passage / ${SPAN} AS id, count(*) AS hits,
             min(passage) FILTER (WHERE passage % ${SPAN}) AS first
           FROM (
             SELECT rowid AS passage FROM words WHERE words MATCH ?1
             AND (?2 IS NULL OR rowid / ${SPAN} IN (SELECT value FROM json_each(?2)))
             ORDER BY rowid DESC LIMIT ?4
           ) GROUP BY 1
         ) JOIN sources USING (id) ORDER BY hits / (passages + 4.0) DESC, changed_at DESC LIMIT ?3`,
      )
        .raw()
        .all(expression, among ? JSON.stringify(among) : null, limit, passages);
    const newest = rank(MOST_RANKED);
    // A few long sources must not hide all the others.
    const ranked = newest.reduce((sum, [, , hits]) => sum + hits, 0);
    const isCrowded = newest.length < limit && ranked === MOST_RANKED;
    return (isCrowded ? rank(-1) : newest).map(([id, first]) => [id, first]);
  }

  /** Sources that hold every term somewhere, each at the term that the fewest sources hold. */
  #scattered(terms: string[], limit: number, among?: number[]): Found[] {
    const sourcesWith = this.#sql<string>(
      `SELECT json_group_array(rowid / ${SPAN}) FROM words WHERE words MATCH ?`,
    ).pluck();
    const [rarest, ...others] = terms
      .map((term) => ({
        term,
        ids: new Set(JSON.parse(sourcesWith.get(term) ?? '[]') as number[]),
      }))
      .sort((a, b) => a.ids.size - b.ids.size);
    if (!rarest) return [];
    const withAll = (among ?? [...rarest.ids]).filter((id) =>
      others.every(({ ids }) => ids.has(id)),
    );
    return this.#ranked(rarest.term, limit, withAll);
  }

  #expressionOf(term: Term): string {
    const all = this.#sql<string>(`SELECT term FROM vocabulary WHERE term >= 'a'`).pluck();
    return (this.#vocabulary ??= new Vocabulary().add(all.all())).expressionOf(term);
  }

  #matchOf([id, passageId]: Found): IndexMatch | undefined {
    const select = 'SELECT key, name, changed_at AS changedAt FROM sources WHERE id = ?';
    const source = this.#sql<Source>(select).get(id);
    const at = (offset: number): Passage | undefined => {
      const read = this.#sql<string>('SELECT passage FROM passages WHERE id = ? + ?').pluck();
      const json = read.get(passageId, offset);
      return json === undefined ? undefined : (JSON.parse(json) as Passage);
    };
    return source && { ...source, passage: at(0), next: () => at(1) };
  }

  #setWords(passageId: number, text: string): void {
    const insert = 'INSERT OR REPLACE INTO words (rowid, text) VALUES (?, ?)';
    const words = searchableWordsOf(text);
    this.#sql(insert).run(passageId, words.join(' '));
    this.#vocabulary?.add(words);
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

  #open(): { database: Database; sql: Statements } {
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
    return (this.#opened = { database, sql: statementsOf(database) });
  }
}
