import { statementsOf, type Database, type Statements } from '../storage/sqlite';
import type { WorkspacePath } from '../workspace/path';

/** What an upload did to one file or folder. With only a path, it found that there and relies on it. */
export interface Effect {
  path: WorkspacePath;
  fileId?: string;
  isNew?: boolean;
  renamedFrom?: WorkspacePath;
  replaced?: { trashId: string; version: string };
  /** By their paths below the dropped folder, which itself is "". */
  madeFolders?: string[];
}

export interface Doer {
  uploadId: string;
  dropId?: string;
}

export type NotedEffect = Effect & { row: number; isWithdrawn: boolean };

/** Which uploads have a part in each version of a file or folder, in the order that they came (U10). */
export class Effects {
  readonly #sql: Statements;

  constructor(database: Database) {
    this.#sql = statementsOf(database);
  }

  /** The first note stands, so one made ahead of a change outlasts a crash and the repeat. */
  note({ uploadId, dropId }: Doer, version: string, effect: Effect): void {
    const add = this.#sql('INSERT OR IGNORE INTO upload_effects VALUES (?, ?, ?, ?, 0)');
    add.run(uploadId, dropId ?? null, version, JSON.stringify(effect));
  }

  /** Marks what these uploads and dropped folders did as unwanted, and gives the versions. */
  withdraw(ids: string[]): Set<string> {
    const ofThese = `WHERE upload_id IN (SELECT value FROM json_each(@ids))
       OR drop_id IN (SELECT value FROM json_each(@ids))`;
    const given = { ids: JSON.stringify(ids) };
    this.#sql(`UPDATE upload_effects SET is_withdrawn = 1 ${ofThese}`).run(given);
    const versions = this.#sql<string>(`SELECT version FROM upload_effects ${ofThese}`);
    return new Set(versions.pluck().all(given));
  }

  /** Newest first. */
  on(version: string): NotedEffect[] {
    const rows = this.#sql<[number, string, number]>(
      'SELECT rowid, effect, is_withdrawn FROM upload_effects WHERE version = ? ORDER BY rowid DESC',
    );
    return rows
      .raw()
      .all(version)
      .map(([row, json, flag]) => ({ ...(JSON.parse(json) as Effect), row, isWithdrawn: !!flag }));
  }

  /** A file that is put back has a new version. */
  carryOver(from: string, to: string): void {
    this.#sql('UPDATE upload_effects SET version = ? WHERE version = ?').run(to, from);
  }

  /** Spares those on a replaced version, which may yet be put back. */
  forget(rows: number[]): void {
    this.#sql(
      `DELETE FROM upload_effects WHERE rowid IN (SELECT value FROM json_each(?)) AND version NOT IN
       (SELECT effect ->> '$.replaced.version' AS old FROM upload_effects
        WHERE old IS NOT NULL AND NOT is_withdrawn)`,
    ).run(JSON.stringify(rows));
  }
}
