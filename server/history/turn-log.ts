import type { SkippedChange } from '#protocol/files';
import type { Database } from '../storage/sqlite';
import { shallowestFirst, type WorkspacePath } from '../workspace/path';
import { isSame, type Difference, type FileState } from './file-state';

/** `moot`: it was as before the turn already, so undo did nothing. */
export type Undone = 'restored' | 'removed' | 'moot';

export interface RecordedChange extends Difference {
  uncertain: boolean;
  undone?: Undone;
}

interface Row {
  path: WorkspacePath;
  before: string | null;
  after: string | null;
  uncertain: number;
  undone: Undone | null;
}

const KEPT_MS = 90 * 24 * 60 * 60_000;

/** What each turn changed: for each path, its state before the turn's first change and after its last. */
export class TurnLog {
  readonly #open = new Set<string>();

  constructor(private readonly database: Database) {}

  open(runId: string): void {
    this.database
      .prepare('INSERT INTO turns (run_id, started_at) VALUES (?, ?) ON CONFLICT DO NOTHING')
      .run(runId, Date.now());
    this.#open.add(runId);
  }

  close(runId: string): void {
    this.#open.delete(runId);
  }

  isOpen(runId: string): boolean {
    return this.#open.has(runId);
  }

  isAnyOpen(): boolean {
    return this.#open.size > 0;
  }

  has(runId: string): boolean {
    return !!this.database.prepare('SELECT 1 FROM turns WHERE run_id = ?').get(runId);
  }

  countBusy(runId: string, step: 1 | -1): void {
    this.database.prepare('UPDATE turns SET busy = busy + ? WHERE run_id = ?').run(step, runId);
  }

  /** One id for each tool at work. At start, these are the tools that a crash cut short. */
  busy(): string[] {
    return this.database
      .prepare<[], [string, number]>('SELECT run_id, busy FROM turns WHERE busy > 0')
      .raw()
      .all()
      .flatMap(([runId, busy]) => new Array<string>(busy).fill(runId));
  }

  /** Safe to repeat, as happens when a crash keeps the baseline from moving on. */
  record(runId: string, differences: Difference[], isCertain: boolean): void {
    const key = 'WHERE run_id = ? AND path = ?';
    const read = this.database.prepare<[string, string], Row>(`SELECT * FROM turn_changes ${key}`);
    const drop = this.database.prepare(`DELETE FROM turn_changes ${key}`);
    const put = this.database.prepare(
      'INSERT OR REPLACE INTO turn_changes VALUES (?, ?, ?, ?, ?, NULL)',
    );
    this.database.transaction(() => {
      for (const { path, before, after } of differences) {
        const row = read.get(runId, path);
        const earlier = row && !row.undone ? changeOf(row) : undefined;
        const follows = !earlier || isSame(earlier.after, before);
        if (isSame(before, after) && !(earlier && follows)) continue;
        const first = earlier ? earlier.before : before;
        // If someone else changed it in between, undo would take their work back too.
        const uncertain = earlier?.uncertain || !follows || (!isCertain && !isSame(before, after));
        if (isSame(first, after)) drop.run(runId, path);
        else put.run(runId, path, stored(first), stored(after), Number(uncertain));
      }
    })();
  }

  /** Shallowest first. */
  changes(runId: string): RecordedChange[] {
    return this.database
      .prepare<[string], Row>('SELECT * FROM turn_changes WHERE run_id = ?')
      .all(runId)
      .map(changeOf)
      .sort(shallowestFirst);
  }

  change(runId: string, path: WorkspacePath): RecordedChange | undefined {
    const row = this.database
      .prepare<[string, string], Row>('SELECT * FROM turn_changes WHERE run_id = ? AND path = ?')
      .get(runId, path);
    return row && changeOf(row);
  }

  /** The paths below `folder` that some turn made and that were not undone. */
  madeBelow(folder: WorkspacePath): WorkspacePath[] {
    return this.database
      .prepare<[string], WorkspacePath>(
        `SELECT DISTINCT path FROM turn_changes
         WHERE before IS NULL AND undone IS NULL AND instr(path, ?) = 1`,
      )
      .pluck()
      .all(`${folder}/`);
  }

  noteUndo(runId: string, undone: Map<WorkspacePath, Undone>, skipped: SkippedChange[]): void {
    const mark = this.database.prepare(
      'UPDATE turn_changes SET undone = ? WHERE run_id = ? AND path = ?',
    );
    this.database.transaction(() => {
      for (const [path, how] of undone) mark.run(how, runId, path);
      this.database
        .prepare('UPDATE turns SET skipped = ? WHERE run_id = ?')
        .run(JSON.stringify(skipped), runId);
    })();
  }

  /** Gives nothing for a turn that was never undone. */
  skipped(runId: string): SkippedChange[] | undefined {
    const json = this.database
      .prepare<[string], string | null>('SELECT skipped FROM turns WHERE run_id = ?')
      .pluck()
      .get(runId);
    return json ? (JSON.parse(json) as SkippedChange[]) : undefined;
  }

  /** For each hash that a turn refers to, the number of the latest such turn. */
  lastUses(): Map<string, number> {
    const side = (column: string): string =>
      `SELECT ${column} ->> 'hash' AS hash, turns.rowid AS turn FROM turn_changes JOIN turns USING (run_id)`;
    const uses = this.database.prepare<[], [string, number]>(
      `SELECT hash, max(turn) FROM (${side('before')} UNION ALL ${side('after')})
       WHERE hash NOTNULL GROUP BY hash`,
    );
    return new Map(uses.raw().all());
  }

  /** The number of the oldest turn that is open, or else of the last that changed anything. */
  oldestSpared(): number {
    const oldest = this.database.prepare<[string], number | null>(
      `SELECT min(rowid) FROM turns WHERE run_id IN (SELECT value FROM json_each(?))
       OR rowid = (SELECT max(rowid) FROM turns WHERE run_id IN (SELECT run_id FROM turn_changes))`,
    );
    return oldest.pluck().get(JSON.stringify([...this.#open])) ?? Infinity;
  }

  forgetOld(): void {
    this.database.prepare('DELETE FROM turns WHERE started_at < ?').run(Date.now() - KEPT_MS);
  }
}

function stored(state: FileState | undefined): string | null {
  return state ? JSON.stringify(state) : null;
}

function changeOf({ path, before, after, uncertain, undone }: Row): RecordedChange {
  const parsed = (json: string | null): FileState | undefined =>
    json ? (JSON.parse(json) as FileState) : undefined;
  return {
    path,
    before: parsed(before),
    after: parsed(after),
    uncertain: !!uncertain,
    undone: undone ?? undefined,
  };
}
