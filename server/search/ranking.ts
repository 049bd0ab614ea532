import type { Match, Source } from '#protocol/search/hits';
import type { Passage } from '#protocol/search/passages';
import type { Query, Term } from '#protocol/search/query';
import type { Statements } from '../storage/sqlite';
import { SPAN, WITHIN } from './schema';
import { Vocabulary } from './vocabulary';

/** A word that is everywhere says little, so only the newest passages with it are ranked. */
const MOST_RANKED = 1500;

export interface IndexMatch extends Match {
  /** Reads the passage after the one that matches. */
  next: () => Passage | undefined;
}

/** A source's id, and that of its first passage that matches. */
type Found = [source: number, passage: number | null];

/** Answers queries from an index's tables. The index tells it of what it keeps in memory. */
export class Ranking {
  readonly #sql: Statements;
  /** All folded names as one text, which shows far sooner than the table that none matches. */
  #allNames?: string;
  #vocabulary?: Vocabulary;

  constructor(sql: Statements) {
    this.#sql = sql;
  }

  forgetNames(): void {
    this.#allNames = undefined;
  }

  addWords(words: string[]): void {
    this.#vocabulary?.add(words);
  }

  /** Best first: by name, with the exact phrase, with all terms in one passage, with all anywhere. */
  search(query: Query, limit: number, within: string | string[]): IndexMatch[] {
    const { phrase } = query;
    const terms = query.terms.map((term) => this.#expressionOf(term));
    const among = within ? this.#idsOf(within) : undefined;
    const named = this.#named(query, limit, among);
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

  /** Of the sources at and below a key, or with one of several. */
  #idsOf(keys: string | string[]): number[] {
    const isOne = typeof keys === 'string';
    const which = isOne ? WITHIN : 'key IN (SELECT value FROM json_each(?1))';
    const ids = this.#sql<number>(`SELECT id FROM sources WHERE ${which}`).pluck();
    return ids.all(isOne ? keys : JSON.stringify(keys));
  }

  /** Names that hold every piece, the shortest first, as those hold the least besides. */
  #named({ pieces }: Query, limit: number, among?: number[]): number[] {
    const [longest] = pieces.toSorted((a, b) => b.length - a.length);
    const names = this.#sql<string>(
      'SELECT group_concat(folded_name, char(10)) FROM sources',
    ).pluck();
    if (!longest || !(among ?? (this.#allNames ??= names.get() ?? '').includes(longest))) return [];
    const sources = among
      ? 'sources WHERE id IN (SELECT value FROM json_each(?1))'
      : 'sources INDEXED BY sources_by_name WHERE ?1 IS NULL';
    return this.#sql<number>(
      `SELECT id FROM ${sources} AND instr(folded_name, ?2)
       AND NOT EXISTS (SELECT 1 FROM json_each(?3) WHERE NOT instr(folded_name, value))
       ORDER BY length(folded_name), changed_at DESC LIMIT ?4`,
    )
      .pluck()
      .all(among ? JSON.stringify(among) : null, longest, JSON.stringify(pieces), limit);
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
}
