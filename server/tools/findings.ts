// What the checks after each step found in a turn's Office files, kept for the turn's card.
import type { Finding, TurnChanges } from '#protocol/history';
import type { Inventory } from '../documents/compare/losses';
import type { Database } from '../storage/sqlite';

interface Found extends Omit<Finding, 'path'> {
  /** The file as the turn found it. A later step may bring back what an earlier one dropped. */
  original?: Inventory;
}

export class Findings {
  constructor(private readonly database: Database) {}

  get(runId: string, path: string): Found | undefined {
    const row = this.database
      .prepare('SELECT found FROM findings WHERE run_id = ? AND path = ?')
      .get(runId, path) as { found: string } | undefined;
    return row && (JSON.parse(row.found) as Found);
  }

  update(runId: string, path: string, news: Found): void {
    const found = JSON.stringify({ ...this.get(runId, path), ...news });
    this.database
      .prepare('REPLACE INTO findings SELECT run_id, ?, ? FROM turns WHERE run_id = ?')
      .run(path, found, runId);
  }

  /** For the files that the turn left, under the names that it left them. */
  addTo(turn: TurnChanges): TurnChanges {
    const findings = turn.changes.flatMap(({ path, change, movedFrom = path }): Finding[] => {
      const found = this.get(turn.runId, path) ?? this.get(turn.runId, movedFrom);
      const { dropped = [], fault, warnings = [] } = found ?? {};
      const isNotable = change !== 'deleted' && (fault ?? dropped[0] ?? warnings[0]);
      return isNotable ? [{ path, dropped, fault, warnings }] : [];
    });
    return findings[0] ? { ...turn, findings } : turn;
  }
}
