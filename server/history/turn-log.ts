import type { SkippedChange } from '#protocol/history';
import { statementsOf, type Database, type Statements } from '../storage/sqlite';
import { shallowestFirst, type WorkspacePath } from '../workspace/path';
import type { ChangeLog, LoggedChange, Undone } from './change-log';
import { isSame, isUntouched } from './file-state';

export interface TurnRecord {
  runId: string;
  by: 'agent' | 'mcp' | 'undo';
  label: string | null;
  at: number;
}

const RECORDS = 'SELECT run_id AS runId, author AS by, label, started_at AS at FROM turns';
const UNDOABLE = `author != 'undo' AND EXISTS (SELECT 1 FROM history WHERE run_id = turns.run_id)`;

/** The changes that belong together: those of a run, of a call over MCP or of an undo. */
export class TurnLog {
  readonly #open = new Map<string, TurnRecord>();
  readonly #sql: Statements;

  constructor(
    private readonly database: Database,
    private readonly log: ChangeLog,
  ) {
    this.#sql = statementsOf(database);
  }

  /** It is stored when it first sets to work. */
  open(runId: string, by: TurnRecord['by'], label: string | null = null): void {
    this.#open.set(runId, { runId, by, label, at: Date.now() });
  }

  close(runId: string): void {
    this.#open.delete(runId);
  }

  ifOpen(runId: string): TurnRecord | undefined {
    return this.#open.get(runId);
  }

  find(runId: string): TurnRecord | undefined {
    return this.#sql<TurnRecord>(`${RECORDS} WHERE run_id = ?`).get(runId);
  }

  /** Newest first. */
  latest(count: number): TurnRecord[] {
    const query = `${RECORDS} WHERE ${UNDOABLE} ORDER BY rowid DESC LIMIT ?`;
    return this.#sql<TurnRecord>(query).all(count);
  }

  /** Those with a change after this step that still stands, oldest first. */
  after(step: number): TurnRecord[] {
    return this.#sql<TurnRecord>(
      `${RECORDS} WHERE author != 'undo' AND run_id IN
       (SELECT run_id FROM history WHERE step > ? AND undone ISNULL) ORDER BY rowid`,
    ).all(step);
  }

  startWork(turn: TurnRecord): void {
    this.#sql(
      `INSERT INTO turns (run_id, started_at, busy, author, label) VALUES (@runId, @at, 1, @by, @label)
       ON CONFLICT DO UPDATE SET busy = busy + 1`,
    ).run(turn);
  }

  /** Only once what the work did is in the log. */
  endWork(runId: string): void {
    this.#sql('UPDATE turns SET busy = busy - 1 WHERE run_id = ?').run(runId);
  }

  /** One for each piece of work that has not ended. At start, those that a crash cut short. */
  busy(): TurnRecord[] {
    const counts = this.#sql<[string, number]>('SELECT run_id, busy FROM turns WHERE busy > 0');
    return counts
      .raw()
      .all()
      .flatMap(([runId, busy]) => new Array<TurnRecord>(busy).fill(this.find(runId) as TurnRecord));
  }

  atWork(): string[] {
    return [...this.#open.keys(), ...this.busy().map(({ runId }) => runId)];
  }

  /** The turns whose way back is never given up for room. */
  spared(): string[] {
    return [...this.atWork(), ...this.latest(1).map(({ runId }) => runId)];
  }

  /** For each path, its state before the turn's first change and after its last. Shallowest first. */
  changes(runId: string, mark = 0): LoggedChange[] {
    const net = new Map<WorkspacePath, LoggedChange>();
    for (const change of withoutRepeats(this.log.ofTurn(runId, mark))) {
      const earlier = net.get(change.path);
      const follows = !earlier || isSame(earlier.after, change.before);
      // If someone else changed it in between, undo would take their work back too.
      const uncertain = change.uncertain || !follows || !!earlier?.uncertain;
      const contested = change.contested && (earlier?.contested ?? true);
      const { before } = earlier ?? change;
      if (isSame(before, change.after)) net.delete(change.path);
      else net.set(change.path, { ...change, before, uncertain, contested });
    }
    return [...net.values()].sort(shallowestFirst);
  }

  /** An undo that a crash cuts short leaves this mark, and may have left files half-way. */
  startUndo(runId: string): void {
    this.#sql(`UPDATE turns SET skipped = 'null' WHERE run_id = ?`).run(runId);
  }

  endUndo(runId: string, undone: Map<WorkspacePath, Undone>, skipped: SkippedChange[]): void {
    this.database.transaction(() => {
      this.log.markUndone(runId, undone);
      const note = this.#sql('UPDATE turns SET skipped = ? WHERE run_id = ?');
      note.run(JSON.stringify(skipped), runId);
    })();
  }

  /** What the latest undo left. Null if it never ended, and nothing if there was none. */
  skipped(runId: string): SkippedChange[] | null | undefined {
    const stored = this.#sql<string | null>('SELECT skipped FROM turns WHERE run_id = ?');
    const json = stored.pluck().get(runId);
    return json ? (JSON.parse(json) as SkippedChange[] | null) : undefined;
  }

  forgetBefore(time: number): void {
    this.#sql('DELETE FROM turns WHERE started_at < ? AND busy = 0').run(time);
  }
}

/** A survey that was cut short is made again from the same baseline, and then only the second counts. */
function withoutRepeats(changes: LoggedChange[]): LoggedChange[] {
  const latest = new Map<WorkspacePath, LoggedChange>();
  const kept = new Set(changes);
  for (const change of changes) {
    const previous = latest.get(change.path);
    if (previous && change.uncertain && isUntouched(previous.before, change.before)) {
      kept.delete(previous);
    }
    latest.set(change.path, change);
  }
  return [...kept];
}
