import type { SkippedChange } from '#protocol/history';
import { isWithin } from '#protocol/paths';
import { statementsOf, type Database, type Statements } from '../storage/sqlite';
import { shallowestFirst, type WorkspacePath } from '../workspace/path';
import type { ChangeLog, LoggedChange, Move, Undone } from './change-log';
import { isSame } from '../workspace/catalogue/file-state';

export interface TurnRecord {
  runId: string;
  by: 'agent' | 'mcp' | 'undo';
  label: string | null;
  at: number;
}

/** What an undo left standing. `isWhole` marks a moved folder that `only` kept with all that it holds. */
export type Left = SkippedChange & { isWhole?: boolean };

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
    return [...this.atWork(), ...this.undoing(), ...this.latest(1).map(({ runId }) => runId)];
  }

  /**
   * For each path, its state before the turn's first change and after its last. Shallowest first.
   * A moved folder is one change if `staysWhole`, or by default if that tells the story as well.
   */
  changes(runId: string, afterId = 0, staysWhole?: (move: Move) => boolean): LoggedChange[] {
    const { log } = this;
    const skipped = this.skipped(runId);
    const standing = new Map(skipped?.map((left) => [left.path, left]));
    const isPartlyKept = ({ undone, movedTo }: Move): boolean =>
      !!undone && standing.get(movedTo)?.reason === 'kept';
    staysWhole ??= (move) =>
      !isPartlyKept(move) &&
      log
        .beside(move, afterId)
        .every(
          (one) => one.runId !== runId || (one.id > move.id && isBelow(one.path, move.movedTo)),
        );
    const keptWhole = new Set<number>();
    const all = log.ofTurn(runId, afterId).flatMap((change) => {
      if (!change.isWhole || staysWhole(change as Move)) return change;
      if (standing.get(change.path)?.isWhole) keptWhole.add(change.id);
      return [{ ...change, isWhole: false }, ...log.impliedBy(change as Move)];
    });
    const net = new Map<WorkspacePath, LoggedChange>();
    for (const change of all) {
      const earlier = net.get(change.path);
      const follows = !earlier || isSame(earlier.after, change.before);
      // If someone else changed it in between, undo would take their work back too.
      const uncertain = change.uncertain || !follows || !!earlier?.uncertain;
      const contested = change.contested && (earlier?.contested ?? true);
      const { before } = earlier ?? change;
      if (change.isImplied && skipped && !standing.has(change.path) && !keptWhole.has(change.id)) {
        change.undone = before ? 'restored' : 'removed';
      }
      // It was taken back inside a folder whose move stands.
      if (change.undone && earlier?.isImplied && !earlier.undone) continue;
      if (isSame(before, change.after)) net.delete(change.path);
      else net.set(change.path, { ...change, before, uncertain, contested });
    }
    return [...net.values()].sort(shallowestFirst);
  }

  /** An undo that a crash cuts short leaves this mark, and may have left files half-way. */
  startUndo(runId: string): void {
    this.#sql(`UPDATE turns SET is_undoing = 1 WHERE run_id = ?`).run(runId);
  }

  endUndo(runId: string, undone: Map<WorkspacePath, Undone>, skipped: Left[]): void {
    this.database.transaction(() => {
      this.log.markUndone(runId, undone);
      const note = this.#sql('UPDATE turns SET skipped = ?, is_undoing = 0 WHERE run_id = ?');
      note.run(JSON.stringify(skipped), runId);
    })();
  }

  /** Those whose undo has begun and not ended. */
  undoing(): string[] {
    return this.#sql<string>('SELECT run_id FROM turns WHERE is_undoing').pluck().all();
  }

  /** What the latest undo that ended left, if there was one. */
  skipped(runId: string): Left[] | undefined {
    const stored = this.#sql<string | null>('SELECT skipped FROM turns WHERE run_id = ?');
    const json = stored.pluck().get(runId);
    return json ? (JSON.parse(json) as Left[]) : undefined;
  }

  forgetBefore(time: number): void {
    this.#sql('DELETE FROM turns WHERE started_at < ? AND busy = 0').run(time);
  }
}

export function isBelow(path: WorkspacePath, folder: WorkspacePath): boolean {
  return path !== folder && isWithin(path, folder);
}
