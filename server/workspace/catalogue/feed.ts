import { Emitter } from '#protocol/emitter';
import type { ChangedBy } from '#protocol/history';
import { statementsOf, type Database, type Statements } from '../../storage/sqlite';
import type { Verdict } from '../authors';
import type { WorkspacePath } from '../path';
import { parseState, type Difference, type FileState, type KnownFile } from './file-state';

export interface FeedChange {
  /** A moved folder is one change. What is moved takes the place of whatever was at `path`. */
  kind: 'created' | 'changed' | 'moved' | 'deleted';
  id: string;
  path: WorkspacePath;
  /** Where a moved one was. */
  from?: WorkspacePath;
  /** For a deleted one, its last. A large file's hash may come later, in the catalogue. */
  state: FileState;
  by: ChangedBy;
  runId?: string;
  /** Someone else may have had a hand in it. */
  uncertain: boolean;
}

export interface FeedPage {
  /** Store it with what you made of the page. You are up to date once it comes back unchanged. */
  cursor: number;
  /** Oldest first. Absent if the cursor is missing or too old: start over from the catalogue. */
  changes?: FeedChange[];
}

/** A move is a row for the path that it left, and then one for the path that it came to. */
export interface FeedRow {
  id: number;
  /** The rows of one step were found by one scan. */
  step: number;
  at: number;
  author: ChangedBy;
  run_id: string | null;
  path: WorkspacePath;
  before: string | null;
  after: string | null;
  moved_to: WorkspacePath | null;
  /** 2 if it is contested too. */
  uncertain: number;
  file_id: string | null;
  is_whole: number;
}

/** Every change to the catalogue, numbered, and stored in the same commit. */
export class Feed {
  /** There may be more to read. A listener should only set a timer. */
  readonly grew = new Emitter();
  readonly #sql: Statements;

  constructor(database: Database) {
    this.#sql = statementsOf(database);
  }

  /** Until all of the workspace has been seen once, what is not in the catalogue need not be new. */
  get hasBegun(): boolean {
    return this.#start > 0;
  }

  /** The cursor of one who has read everything. */
  get head(): number {
    const last = this.#sql<number | null>('SELECT max(id) FROM history').pluck().get();
    return Math.max(last ?? 0, this.#start);
  }

  read(cursor: number | undefined, limit = 1000): FeedPage {
    const { head } = this;
    if (!cursor || !this.hasBegun || cursor < this.#start || cursor > head) return { cursor: head };
    const page = this.#sql<FeedRow>('SELECT * FROM history WHERE id > ? ORDER BY id LIMIT ?');
    const rows = page.all(cursor, limit);
    return { cursor: rows.at(-1)?.id ?? cursor, changes: rows.flatMap(toChange) };
  }

  /** Also before the first scan is over. */
  movesAfter(cursor: number, limit: number): { from: WorkspacePath; to: WorkspacePath }[] {
    return this.#sql<{ from: WorkspacePath; to: WorkspacePath }>(
      `SELECT path AS "from", moved_to AS "to" FROM history
       WHERE id > ? AND +moved_to NOTNULL AND file_id NOTNULL ORDER BY id LIMIT ?`,
    ).all(cursor, limit);
  }

  /** The latest move away from one of these paths. */
  lastMoveFrom(paths: WorkspacePath[]): { from: WorkspacePath; id: string } | undefined {
    return this.#sql<{ from: WorkspacePath; id: string }>(
      `SELECT path AS "from", file_id AS id FROM history WHERE path IN (SELECT value FROM json_each(?))
       AND +moved_to NOTNULL AND file_id NOTNULL ORDER BY history.id DESC LIMIT 1`,
    ).get(JSON.stringify(paths));
  }

  lastAuthorAt(path: WorkspacePath): ChangedBy | undefined {
    const query = 'SELECT author FROM history WHERE path = ? ORDER BY id DESC LIMIT 1';
    return this.#sql<ChangedBy>(query).pluck().get(path);
  }

  /** What the first scan found is in the catalogue alone, so every earlier cursor starts over. */
  begin(): void {
    this.#startAt(this.head + 1);
    this.grew.emit();
  }

  nextStep(): number {
    const last = this.#sql<number>('SELECT step FROM history ORDER BY id DESC LIMIT 1');
    return (last.pluck().get() ?? 0) + 1;
  }

  /** Gives each of its possible writers a row. Followers hear of it only if it has an `id`. */
  add(step: number, change: Difference, verdict: Verdict, id?: string): void {
    const { path, before, after, movedTo = null, isWhole } = change;
    const states = [before, after].map((state) => (state ? JSON.stringify(state) : null));
    const doubt = verdict.contested ? 2 : Number(verdict.uncertain);
    const add = this.#sql(
      `INSERT INTO history VALUES (max(coalesce((SELECT max(id) FROM history), 0),
       coalesce((SELECT cursor FROM feed_start), 0)) + 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?)`,
    );
    const [first, ...others] = verdict.writers;
    for (const writer of [first, ...others]) {
      const who = [writer?.by ?? 'outside', writer?.runId ?? null];
      const fileId = (writer === first && id) || null;
      add.run(step, Date.now(), ...who, path, ...states, movedTo, doubt, fileId, Number(!!isWhole));
    }
  }

  /** A large file is often hashed only after its change was added. */
  noteHash({ path, state }: KnownFile): void {
    this.#sql(
      `UPDATE history SET after = json_set(after, '$.hash', ?) WHERE path = ?
       AND after ->> 'version' = ? AND after ->> 'hash' ISNULL AND after ->> 'changedAt' >= ? - 0.01`,
    ).run(state.hash, path, state.version, state.changedAt || 0);
  }

  /** Whoever has not read that far starts over, so the changes up to then may be removed. */
  giveUpBefore(time: number): void {
    const last = this.#sql<number | null>('SELECT max(id) FROM history WHERE at < ?').pluck();
    if (this.hasBegun) this.#startAt(Math.max(last.get(time) ?? 0, this.#start));
  }

  get #start(): number {
    return this.#sql<number>('SELECT cursor FROM feed_start').pluck().get() ?? 0;
  }

  #startAt(cursor: number): void {
    this.#sql('INSERT OR REPLACE INTO feed_start VALUES (1, ?)').run(cursor);
  }
}

function toChange(row: FeedRow): FeedChange | [] {
  const { file_id: id, path, moved_to: to, before, after } = row;
  const state = parseState(after ?? before);
  if (!id || !state) return [];
  const about = {
    id,
    state,
    by: row.author,
    runId: row.run_id ?? undefined,
    uncertain: row.uncertain > 0,
  };
  if (to) return { ...about, kind: 'moved', path: to, from: path };
  return { ...about, kind: before && after ? 'changed' : after ? 'created' : 'deleted', path };
}
