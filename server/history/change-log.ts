import type { ChangedBy, TrashItem } from '#protocol/history';
import { afterMove, ancestorsOf, isWithin } from '#protocol/paths';
import { statementsOf, type Database, type Statements } from '../storage/sqlite';
import type { EntryTable } from '../workspace/catalogue/entry-table';
import type { FeedRow } from '../workspace/catalogue/feed';
import { looksLike, parseState } from '../workspace/catalogue/file-state';
import type { Difference, FileState } from '../workspace/catalogue/file-state';
import type { WorkspacePath } from '../workspace/path';

/** `moot`: there was nothing for undo to do. */
export type Undone = 'restored' | 'removed' | 'moot';

export interface LoggedChange extends Difference {
  id: number;
  step: number;
  at: number;
  by: ChangedBy;
  runId?: string;
  /** In the catalogue, where it outlasts renames. */
  fileId?: string;
  /** Someone else was at work too. */
  uncertain: boolean;
  /** It may as well be someone else's alone. */
  contested: boolean;
  undone?: Undone;
  /** It has no row of its own: it follows from the move of a folder above it. */
  isImplied?: true;
}

export type Move = LoggedChange & { movedTo: WorkspacePath };
type Deletion = Pick<LoggedChange, 'id' | 'path' | 'step'>;
type Row = FeedRow & { undone: Undone | null };
type Tree = Map<WorkspacePath, FileState | undefined>;

// "0" follows "/", so this is a range over the index of paths.
const WITHIN = `(path = @path OR (path > @path || '/' AND path < @path || '0'))`;
const LISTED = '(SELECT value FROM json_each(@paths))';

/** The catalogue's feed, read as the past: by turn and by path. Versions and undo rest on it. */
export class ChangeLog {
  readonly #sql: Statements;

  constructor(
    private readonly database: Database,
    private readonly entries: EntryTable,
  ) {
    this.#sql = statementsOf(database);
  }

  /** Oldest first, as are the lists below. */
  ofTurn(runId: string, afterId = 0): LoggedChange[] {
    return this.#all('run_id = ? AND id > ? ORDER BY id', runId, afterId);
  }

  firstOf(runId: string): number {
    const first = this.#sql<number | null>('SELECT min(id) FROM history WHERE run_id = ?');
    return first.pluck().get(runId) ?? Number.MAX_SAFE_INTEGER;
  }

  /** With the changes that its files had under earlier names. */
  ofPath(path: WorkspacePath): LoggedChange[] {
    const found = new Map<string, LoggedChange>();
    const names: [WorkspacePath, number][] = [[path, Infinity]];
    for (const [name, until] of names) {
      for (const change of this.#involving(name).filter(({ id }) => id <= until)) {
        const key = `${change.id} ${change.path}`;
        if (change.path !== name && !found.has(key)) names.push([change.path, change.id]);
        found.set(key, change);
      }
    }
    return [...found.values()].sort((a, b) => a.id - b.id || (a.after ? 1 : -1));
  }

  /** The move of each thing that was in a folder when it moved whole, or of those at or below `to`. */
  impliedBy(move: Move, to = move.movedTo): LoggedChange[] {
    const like = {
      ...move,
      isWhole: false,
      isImplied: true,
      undone: undefined,
      fileId: undefined,
    } as const;
    return [...this.#treeAfter(move.id, to)].flatMap(([path, state]) => {
      if (!state || path === move.movedTo) return [];
      return [
        { ...like, path: moved(path, move.movedTo, move.path), before: state, movedTo: path },
        { ...like, path, before: undefined, after: state, movedTo: undefined },
      ];
    });
  }

  /** The other changes since `id` at or below either end of a move, and the moves of folders above. */
  beside(move: Move, id: number): LoggedChange[] {
    const ends = [move.path, move.movedTo];
    const all = ends.flatMap((path) => [
      ...this.#all(`${WITHIN} AND +id > @id`, { path, id }),
      ...this.#wholeMovesAbove(path).filter((above) => above.id > id),
    ]);
    return all.filter(({ step, path }) => step !== move.step || !ends.includes(path));
  }

  /** The renames that no turn made, and the folders that an undo moved back. */
  movesAfter(step: number): LoggedChange[] {
    return this.#sql<Row>(
      `SELECT * FROM history INDEXED BY history_moves WHERE moved_to NOTNULL AND step > ?
       AND (run_id ISNULL OR (author = 'undo' AND is_whole)) ORDER BY id`,
    )
      .all(step)
      .map(changeOf);
  }

  /** The move of a folder that this one, an undo's, took back. */
  undoneBy({ id, movedTo, fileId = '' }: LoggedChange): LoggedChange | undefined {
    const query = 'path = ? AND file_id = ? AND +is_whole AND undone NOTNULL AND +id < ?';
    return this.#all(`${query} ORDER BY id`, movedTo, fileId, id).at(-1);
  }

  /** The last step before `end` that left the path empty, other than by an undone turn. Else 0. */
  lastEmptied(path: WorkspacePath, end: number): number {
    const last = this.#sql<number | null>(
      `SELECT max(step) FROM history WHERE path IN ${LISTED} AND (path = @path OR is_whole)
       AND step < @end AND after ISNULL AND undone ISNULL`,
    );
    return (
      last.pluck().get({ path, end, paths: JSON.stringify([...ancestorsOf(path), path]) }) ?? 0
    );
  }

  /** Newest first, a page at a time, so that the reader may use the database meanwhile. */
  *deletions(): Generator<LoggedChange> {
    const page = (id = Number.MAX_SAFE_INTEGER): LoggedChange[] =>
      this.#all(
        `id < ? AND before ->> 'kind' = 'file' AND after ->> 'kind' IS NOT 'file' AND moved_to ISNULL
         AND undone IS NOT 'restored' ORDER BY id DESC LIMIT 1000`,
        id,
      );
    for (let rows = page(); rows.length > 0; rows = page(rows.at(-1)?.id)) yield* rows;
  }

  /** By hash, the latest change that put each content at `path`. */
  lastArrivals(path: WorkspacePath): Map<string, number> {
    const query = `SELECT after ->> 'hash', max(id) FROM history WHERE path = ? GROUP BY 1`;
    return new Map(this.#sql<[string, number]>(query).raw().all(path));
  }

  /** An item whose name is taken comes back under a numbered one. By each such arrival's id, its deletion. */
  restoredBeside(): Map<number, Deletion> {
    const changes = this.#all(
      `author = 'restore' AND before ISNULL OR after ISNULL AND moved_to ISNULL AND before ->> 'hash'
       IN (SELECT after ->> 'hash' FROM history WHERE author = 'restore') ORDER BY id`,
    );
    const [gone, restored] = [new Map<string, Deletion>(), new Map<number, Deletion>()];
    for (const change of changes) {
      const state = change.after ?? change.before;
      if (state?.kind !== 'file') continue;
      const key = `${state.hash} ${change.path}`;
      if (!change.after) gone.set(key, change);
      for (const { 0: number, index } of gone.has(key) ? [] : key.matchAll(/ \(\d+\)/g)) {
        const deletion = gone.get(key.slice(0, index) + key.slice(index + number.length));
        if (deletion) restored.set(change.id, deletion);
      }
    }
    return restored;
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

  /** For each hash that a change refers to, the time of the latest such change. */
  lastUses(): Map<string, number> {
    const side = (state: string): string => `SELECT ${state} ->> 'hash' AS hash, at FROM history`;
    const uses = this.#sql<[string, number]>(
      `SELECT hash, max(at) FROM (${side('before')} UNION ALL ${side('after')})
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

  /** Those of the files in an item of the trash, and not of any that came to its place later. */
  deletionsOf({ path, deletedAt }: TrashItem): Deletion[] {
    const paths = JSON.stringify([...ancestorsOf(path), path]);
    return this.#sql<Deletion>(
      `SELECT min(id) AS id, path, step FROM history WHERE ${WITHIN} AND after ISNULL
       AND moved_to ISNULL AND at >= @deletedAt AND before ->> 'changedAt' < @deletedAt + 1
       AND step <= coalesce((SELECT min(+step) FROM history
         WHERE path IN ${LISTED} AND at > @deletedAt AND after NOTNULL), step) GROUP BY path`,
    ).all({ path, paths, deletedAt });
  }

  /** Lets go of every version of the files that these changes deleted. */
  forget(deletions: Deletion[]): void {
    const beside = this.restoredBeside();
    this.database.transaction(() => deletions.forEach((one) => this.#forgetUpTo(one, beside)))();
  }

  /** A turn's changes go with the turn. */
  forgetBefore(time: number): void {
    this.#sql('DELETE FROM history WHERE run_id ISNULL AND at < ?').run(time);
  }

  /** Goes back through the file's earlier names, and spares other files that had those names. */
  #forgetUpTo({ id, path, step }: Deletion, beside: Map<number, Deletion>): void {
    const since = this.lastEmptied(path, step);
    const arrivals = this.#involving(path).filter((c) => c.movedTo === path && c.step > since);
    const takenBack = this.#takenBack(path, since, beside);
    this.#sql(
      `UPDATE history SET before = json_remove(before, '$.hash'), after = json_remove(after, '$.hash')
       WHERE path = ? AND step > ? AND step <= ?`,
    ).run(path, since, step);
    for (const earlier of [...arrivals, ...takenBack]) {
      if (earlier.id < id) this.#forgetUpTo(earlier, beside);
    }
  }

  /** Where the file that has been at `path` since that step was, before it was put back. */
  #takenBack(path: WorkspacePath, since: number, beside: Map<number, Deletion>): Deletion[] {
    const undone: Deletion[] = this.#wholeMovesAbove(path)
      .filter(({ by, step, movedTo }) => by === 'undo' && step > since && isWithin(path, movedTo))
      .map((move) => ({ ...move, path: moved(path, move.movedTo, move.path) }));
    const all = this.#all('path = ? ORDER BY id', path);
    const { id = 0, after: back, by } = all.find(({ step }) => step > since) ?? {};
    if (back?.kind !== 'file') return undone;
    const isIt = (change: LoggedChange): boolean => {
      const { step, before, after, movedTo } = change;
      if (step > since || after || movedTo || before?.kind !== 'file') return false;
      if (madeItem(change) && by !== 'restore') return false;
      return back.hash ? back.hash === before.hash : looksLike(back, before);
    };
    return undone.concat(beside.get(id) ?? all.findLast(isIt) ?? []);
  }

  /** The changes at `path`, and the moves to it. */
  #involving(path: WorkspacePath): LoggedChange[] {
    const implied = this.#wholeMovesAbove(path).flatMap((move) =>
      this.impliedBy(move, moved(path, move.path, move.movedTo)),
    );
    return [
      ...this.#all('path = @path OR moved_to = @path', { path }),
      ...implied.filter((change) => change.path === path || change.movedTo === path),
    ];
  }

  #wholeMovesAbove(path: WorkspacePath): Move[] {
    const paths = JSON.stringify(ancestorsOf(path));
    return this.#all(`+is_whole AND (path IN ${LISTED} OR moved_to IN ${LISTED})`, {
      paths,
    }) as Move[];
  }

  /** What was at and below `path` just after that change: the present, with all since taken back. */
  #treeAfter(id: number, path: WorkspacePath): Tree {
    const overlaps = (end: WorkspacePath): boolean => isWithin(path, end) || isWithin(end, path);
    const later = this.#all('is_whole AND file_id NOTNULL AND id > ? ORDER BY id', id) as Move[];
    const next = later.find((move) => overlaps(move.path) || overlaps(move.movedTo));
    const tree: Tree = new Map();
    if (!next) {
      tree.set(path, this.entries.get(path)?.state);
      for (const entry of this.entries.below(path)) tree.set(entry.path, entry.state);
    } else {
      const { path: from, movedTo: to } = next;
      const stayed = isWithin(path, from) ? [] : this.#treeAfter(next.id, path);
      for (const [place, state] of stayed) {
        if (!isWithin(place, to) && !isWithin(place, from)) tree.set(place, state);
      }
      const source = isWithin(from, path) ? to : moved(path, from, to);
      const left = overlaps(from) ? this.#treeAfter(next.id, source) : [];
      for (const [place, state] of left) tree.set(moved(place, to, from), state);
      if (isWithin(from, path)) tree.set(from, next.before);
    }
    const firsts = this.#sql<[WorkspacePath, string | null]>(
      `SELECT path, before, min(id) FROM history WHERE ${WITHIN} AND +id > @id AND +id < @end GROUP BY path`,
    );
    const end = next?.id ?? Number.MAX_SAFE_INTEGER;
    for (const [place, json] of firsts.raw().all({ path, id, end }))
      tree.set(place, parseState(json));
    return tree;
  }

  #all(condition: string, ...values: unknown[]): LoggedChange[] {
    return this.#sql<Row>(`SELECT * FROM history WHERE ${condition}`)
      .all(...values)
      .map(changeOf);
  }
}

/** Holdall's own deletions make an item in the trash. */
export function madeItem({ by }: LoggedChange): boolean {
  return by === 'user' || by === 'http' || by === 'undo';
}

function moved(path: WorkspacePath, from: WorkspacePath, to: WorkspacePath): WorkspacePath {
  return afterMove(path, from, to) as WorkspacePath;
}

function changeOf(row: Row): LoggedChange {
  return {
    id: row.id,
    step: row.step,
    at: row.at,
    by: row.author,
    runId: row.run_id ?? undefined,
    fileId: row.file_id ?? undefined,
    path: row.path,
    before: parseState(row.before),
    after: parseState(row.after),
    movedTo: row.moved_to ?? undefined,
    isWhole: !!row.is_whole,
    uncertain: !!row.uncertain,
    contested: row.uncertain === 2,
    undone: row.undone ?? undefined,
  };
}
