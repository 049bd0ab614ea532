import { HoldallError } from '#protocol/errors';
import type { RoutineFields, RoutineRun } from '#protocol/routines';
import { statementsOf, type Database, type Statements } from '../storage/sqlite';

export interface StoredRoutine extends RoutineFields {
  /** The first of its times that has had no run. */
  dueAt?: number;
  /** When it last started, or was given its `when`. */
  since: number;
  /** Of its latest runs, in a row. */
  failures: number;
  /** Why it was paused for the owner. */
  problem?: string;
}

export interface StoredRun extends RoutineRun {
  routineId: string;
  fileIds: string[];
  /** The routines whose runs led to this one, and last its own. */
  chain: string[];
  /** Its message is known to be in the conversation. */
  isSent?: boolean;
  /** How often it was continued. */
  continued: number;
  /** It failed, and is to be taken up again since the owner has resumed the routine. */
  isOwed?: boolean;
}

export class RoutineTable {
  readonly #sql: Statements;

  constructor(database: Database) {
    this.#sql = statementsOf(database);
  }

  all(): StoredRoutine[] {
    return this.#select('SELECT routine FROM routines');
  }

  get(id: string): StoredRoutine {
    const [routine] = this.#select<StoredRoutine>('SELECT routine FROM routines WHERE id = ?', id);
    if (routine) return routine;
    throw new HoldallError('not-found', 'There is no such routine. It may have been deleted');
  }

  save(routine: StoredRoutine): void {
    this.#sql(
      'INSERT INTO routines VALUES (?, ?) ON CONFLICT DO UPDATE SET routine = excluded.routine',
    ).run(routine.id, JSON.stringify(routine));
  }

  change(id: string, changes: Partial<StoredRoutine>): void {
    this.save({ ...this.get(id), ...changes });
  }

  delete(id: string): void {
    this.#sql('DELETE FROM routines WHERE id = ?').run(id);
  }

  /** Newest first. */
  runsOf(routineId: string, { limit = -1, offset = 0 } = {}): StoredRun[] {
    const clause = 'routine_id = ? ORDER BY position DESC LIMIT ? OFFSET ?';
    return this.#runs(clause, routineId, limit, offset);
  }

  openRuns(): StoredRun[] {
    return this.#runs('outcome ISNULL');
  }

  /** Oldest first. */
  owedRuns(): StoredRun[] {
    return this.#runs(`run ->> 'isOwed' ORDER BY position`);
  }

  findRun(conversationId = '', runId = ''): StoredRun | undefined {
    return this.#runs('id = ? OR run_id = ?', conversationId, runId)[0];
  }

  saveRun(run: StoredRun): void {
    this.#sql(
      'INSERT INTO routine_runs (run) VALUES (?) ON CONFLICT DO UPDATE SET run = excluded.run',
    ).run(JSON.stringify(run));
  }

  deleteRun(conversationId: string): void {
    this.#sql('DELETE FROM routine_runs WHERE id = ?').run(conversationId);
  }

  #runs(clause: string, ...values: unknown[]): StoredRun[] {
    return this.#select(`SELECT run FROM routine_runs WHERE ${clause}`, ...values);
  }

  #select<Row>(query: string, ...values: unknown[]): Row[] {
    const rows = this.#sql<string>(query).pluck();
    return rows.all(...values).map((json) => JSON.parse(json) as Row);
  }
}
