import type { ChangedBy } from '#protocol/history';
import { statementsOf, type Database, type Statements } from '../storage/sqlite';
import type { WorkspacePath } from '../workspace/path';
import { parseState, type Difference, type KnownFile } from './file-state';

/** `moot`: there was nothing for undo to do. */
export type Undone = 'restored' | 'removed' | 'moot';

export interface Change extends Difference {
  by: ChangedBy;
  runId?: string;
  /** Someone else was at work too. */
  uncertain: boolean;
  /** It may as well be another turn's. */
  contested?: boolean;
  movedTo?: WorkspacePath;
}

export interface LoggedChange extends Change {
  step: number;
  at: number;
  undone?: Undone;
}

interface Row {
  id: number;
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
  undone: Undone | null;
}

// "0" follows "/", so this is a range over the index of paths.
const WITHIN = `(path = @path OR (path > @path || '/' AND path < @path || '0'))`;

/** Every change to the workspace, whoever made it. Versions, turns and undo are all read from it. */
export class ChangeLog {
  readonly #sql: Statements;

  constructor(private readonly database: Database) {
    this.#sql = statementsOf(database);
  }

  /** Tells the changes so far from those to come. */
  mark(): number {
    return this.#sql<number | null>('SELECT max(id) FROM history').pluck().get() ?? 0;
  }

  nextStep(): number {
    const last = this.#sql<number>('SELECT step FROM history ORDER BY id DESC LIMIT 1');
    return (last.pluck().get() ?? 0) + 1;
  }

  /** A crash may lead to the same change being added again, which readers must allow for. */
  add(step: number, changes: Change[]): void {
    const add = this.#sql('INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)');
    this.database.transaction(() => {
      for (const { by, runId = null, path, before, after, movedTo = null, ...is } of changes) {
        const states = [before, after].map((state) => (state ? JSON.stringify(state) : null));
        add.run(
          step,
          Date.now(),
          by,
          runId,
          path,
          ...states,
          movedTo,
          is.contested ? 2 : Number(is.uncertain),
        );
      }
    })();
  }

  /** A large file is often copied only after its change was added. */
  noteCopies(files: KnownFile[]): void {
    const note = this.#sql(
      `UPDATE history SET after = json_set(after, '$.hash', ?) WHERE path = ?
       AND after ->> 'version' = ? AND after ->> 'hash' ISNULL AND after ->> 'changedAt' >= ? - 0.01`,
    );
    this.database.transaction(() => {
      for (const { path, state } of files) {
        note.run(state.hash, path, state.version, state.changedAt || 0);
      }
    })();
  }

  /** Oldest first, as are the lists below. */
  ofTurn(runId: string, mark = 0): LoggedChange[] {
    return this.#all('SELECT * FROM history WHERE run_id = ? AND id > ? ORDER BY id', runId, mark);
  }

  /** With the changes that its files had under earlier names. */
  ofPath(path: WorkspacePath): LoggedChange[] {
    return this.#all(
      `WITH RECURSIVE names (name, until) AS (
         SELECT ?, 9e18
         UNION SELECT path, step FROM history JOIN names ON moved_to = name AND step < until
       )
       SELECT DISTINCT history.* FROM names JOIN history ON path = name AND step <= until ORDER BY id`,
      path,
    );
  }

  /** The renames that no turn made. */
  movesAfter(step: number): LoggedChange[] {
    return this.#all(
      `SELECT * FROM history INDEXED BY history_moves
       WHERE moved_to NOTNULL AND run_id ISNULL AND step > ? ORDER BY id`,
      step,
    );
  }

  /** Whether the path was left empty from step `first` up to `end`, other than by an undone turn. */
  wasEmptied(path: WorkspacePath, first: number, end: number): boolean {
    return !!this.#sql(
      `SELECT 1 FROM history WHERE path = ? AND step >= ? AND step < ?
       AND after ISNULL AND undone ISNULL`,
    ).get(path, first, end);
  }

  /** Newest first, a page at a time, so that the reader may use the database meanwhile. */
  *deletions(): Generator<LoggedChange> {
    const page = this.#sql<Row>(
      `SELECT * FROM history WHERE id < ? AND before ->> 'kind' = 'file'
       AND after ->> 'kind' IS NOT 'file' ORDER BY id DESC LIMIT 1000`,
    );
    for (let rows = page.all(Number.MAX_SAFE_INTEGER); rows.length > 0;) {
      yield* rows.map(changeOf);
      rows = page.all(rows.at(-1)?.id);
    }
  }

  /** The paths below `folder` that some turn made and that were not undone. */
  madeBelow(folder: WorkspacePath): WorkspacePath[] {
    return this.#sql<WorkspacePath>(
      `SELECT DISTINCT path FROM history WHERE ${WITHIN} AND path != @path
       AND author IN ('agent', 'mcp') AND before ISNULL AND undone ISNULL`,
    )
      .pluck()
      .all({ path: folder });
  }

  markUndone(runId: string, paths: Map<WorkspacePath, Undone>): void {
    const mark = this.#sql(
      'UPDATE history INDEXED BY history_by_path SET undone = ? WHERE path = ? AND run_id = ?',
    );
    for (const [path, how] of paths) mark.run(how, path, runId);
  }

  /** For each hash that a change refers to, the step of the latest such change. */
  lastUses(): Map<string, number> {
    const side = (state: string): string => `SELECT ${state} ->> 'hash' AS hash, step FROM history`;
    const uses = this.#sql<[string, number]>(
      `SELECT hash, max(step) FROM (${side('before')} UNION ALL ${side('after')})
       WHERE hash NOTNULL GROUP BY hash`,
    );
    return new Map(uses.raw().all());
  }

  /** The contents that these turns replaced. */
  hashesOf(runIds: string[]): Set<string> {
    const hashes = this.#sql<string>(
      `SELECT before ->> 'hash', min(id) FROM history
       WHERE run_id IN (SELECT value FROM json_each(?)) GROUP BY run_id, path`,
    );
    return new Set(hashes.pluck().all(JSON.stringify(runIds)));
  }

  /** Lets go of every version of the files that were deleted at or below `path` at that time. */
  forgetDeleted(path: WorkspacePath, deletedAt: number): void {
    const deletions = this.#sql<Row>(
      `SELECT *, min(id) FROM history WHERE ${WITHIN} AND after ISNULL AND moved_to ISNULL
       AND at >= @deletedAt AND before ->> 'changedAt' < @deletedAt + 1 GROUP BY path`,
    );
    this.database.transaction(() => {
      for (const deletion of deletions.all({ path, deletedAt })) this.#forgetUpTo(deletion);
    })();
  }

  /** A turn's changes go with the turn. */
  forgetBefore(time: number): void {
    this.#sql('DELETE FROM history WHERE run_id ISNULL AND at < ?').run(time);
  }

  /** Goes back through the file's earlier names, and spares other files that had those names. */
  #forgetUpTo({ path, step }: Row): void {
    const since = this.#sql<number>(
      'SELECT coalesce(max(step), 0) FROM history WHERE path = ? AND step < ? AND after ISNULL',
    )
      .pluck()
      .get(path, step);
    this.#sql(
      `UPDATE history SET before = json_remove(before, '$.hash'), after = json_remove(after, '$.hash')
       WHERE path = ? AND step > ? AND step <= ?`,
    ).run(path, since, step);
    const arrivals = this.#sql<Row>(
      'SELECT * FROM history WHERE moved_to = ? AND step > ? AND step < ?',
    );
    for (const arrival of arrivals.all(path, since, step)) this.#forgetUpTo(arrival);
  }

  #all(query: string, ...values: unknown[]): LoggedChange[] {
    return this.#sql<Row>(query)
      .all(...values)
      .map(changeOf);
  }
}

function changeOf(row: Row): LoggedChange {
  return {
    step: row.step,
    at: row.at,
    by: row.author,
    runId: row.run_id ?? undefined,
    path: row.path,
    before: parseState(row.before),
    after: parseState(row.after),
    movedTo: row.moved_to ?? undefined,
    uncertain: !!row.uncertain,
    contested: row.uncertain === 2,
    undone: row.undone ?? undefined,
  };
}
