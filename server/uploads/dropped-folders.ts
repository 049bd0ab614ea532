import pLimit from 'p-limit';
import type { Clock } from '#protocol/clock';
import type { UploadRequest } from '#protocol/messages';
import { numberedName } from '#protocol/names';
import { nameOf } from '#protocol/paths';
import { statementsOf, type Database, type Statements } from '../storage/sqlite';
import { childOf, folderOf, type WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';
import { UPLOAD } from './destination';

export interface DroppedFolder {
  path: WorkspacePath;
  /** It stays that of the folder first made, so one that was deleted midway cannot pass for whole. */
  version?: string;
}

type Drop = NonNullable<UploadRequest['folder']>;

/** Gives all the uploads of one dropped folder one place in the workspace. */
export class DroppedFolders {
  readonly #sql: Statements;
  readonly #namings = pLimit(1);
  /** The ids whose folder this process has seen made. */
  readonly #made = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly workspace: Workspace,
    private readonly clock: Clock,
  ) {
    this.#sql = statementsOf(database);
  }

  find(id: string): DroppedFolder | undefined {
    const row = this.#sql<{ path: WorkspacePath; version: string | null }>(
      'SELECT path, version FROM dropped_folders WHERE id = ?',
    ).get(id);
    return row && { path: row.path, version: row.version ?? undefined };
  }

  /** Makes the folder, if this is the first of its uploads to arrive. */
  open(drop: Drop, wanted: WorkspacePath): Promise<DroppedFolder> {
    const { id } = drop;
    return this.#namings(async () => {
      const known = this.find(id);
      if (known && this.#made.has(id)) return known;
      this.#made.delete(id);
      // Recorded first, so that a crash cannot leave an empty folder and make a second.
      const path = known?.path ?? (await this.#claim(drop, wanted));
      // Before the next naming, also after a failed attempt: until it is there, its name looks free.
      const made = await this.workspace.makeFolder(path, UPLOAD);
      const version = known?.version ?? made.version;
      this.#sql('UPDATE dropped_folders SET version = ? WHERE id = ?').run(version, id);
      this.#made.add(id);
      return { path, version };
    });
  }

  /** By path, how many files the folders dropped since then were to get. */
  expectedSince(time: number): Map<WorkspacePath, number> {
    const rows = this.#sql<[WorkspacePath, number]>(
      'SELECT path, max(files) FROM dropped_folders WHERE noted_at > ? GROUP BY path',
    );
    return new Map(rows.raw().all(time));
  }

  followMove(from: WorkspacePath, to: WorkspacePath): void {
    this.#sql(
      `UPDATE dropped_folders SET path = @to || substr(path, length(@from) + 1)
       WHERE path = @from OR substr(path, 1, length(@from) + 1) = @from || '/'`,
    ).run({ from, to });
  }

  async #claim({ id, files = 0, update }: Drop, wanted: WorkspacePath): Promise<WorkspacePath> {
    for (let nth = 1; ; nth++) {
      const path = childOf(folderOf(wanted), numberedName(nameOf(wanted), nth, 'folder'));
      const occupant = await this.workspace.describe(path);
      if (occupant && !(update && nth === 1 && occupant.kind === 'folder')) continue;
      this.database.transaction(() => {
        // An earlier drop that was given this name and never made it must find another.
        if (!occupant) this.#sql('DELETE FROM dropped_folders WHERE path = ?').run(path);
        const note = this.#sql('INSERT INTO dropped_folders VALUES (?, ?, NULL, ?, ?)');
        note.run(id, path, files, this.clock.now());
      })();
      return path;
    }
  }
}
