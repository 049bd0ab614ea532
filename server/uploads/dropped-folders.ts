import pLimit from 'p-limit';
import type { Clock } from '#protocol/clock';
import { hasCode } from '#protocol/errors';
import type { UploadRequest } from '#protocol/messages';
import { numberedName } from '#protocol/names';
import { nameOf } from '#protocol/paths';
import { explain } from '../storage/disk';
import { statementsOf, type Database, type Statements } from '../storage/sqlite';
import { FolderMoved, type Anchor } from '../workspace/disk/confinement';
import { childOf, folderOf, type WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';
import { UPLOAD } from './destination';
import type { Effects } from './effects';

export interface DroppedFolder extends Anchor {
  firstVersion: string;
}

type Drop = NonNullable<UploadRequest['folder']>;

/** The versions are null while the path is claimed and the folder is not known to be made. */
type Row = { path: WorkspacePath; version: string | null; firstVersion: string | null };

/** Gives all the uploads of one dropped folder one place, which it knows by version, not by name. */
export class DroppedFolders {
  readonly #sql: Statements;
  readonly #namings = pLimit(1);

  constructor(
    private readonly database: Database,
    private readonly workspace: Workspace,
    private readonly effects: Effects,
    private readonly clock: Clock,
  ) {
    this.#sql = statementsOf(database);
  }

  /** Where it was last seen, or with `hasMoved` where it is. It is made if there is none. */
  open(drop: Drop, wanted: WorkspacePath, hasMoved: boolean): Promise<DroppedFolder> {
    return this.#namings(async () => {
      const known = hasMoved ? await this.locate(drop.id) : this.#lastSeen(drop.id);
      if (known) return known;
      return this.#make(drop, wanted).catch((error: unknown) => {
        // It was moved away as it was being made, which calls for another try.
        throw hasCode(error, 'not-found') ? new FolderMoved(wanted) : error;
      });
    });
  }

  /** Nothing if it was deleted, or never made. */
  async locate(id: string): Promise<DroppedFolder | undefined> {
    const known = this.#lastSeen(id);
    const found = known && (await this.workspace.follow(known.path, known.version));
    if (!found) return undefined;
    if (found.path !== known.path) {
      this.#sql('UPDATE dropped_folders SET path = ? WHERE id = ?').run(found.path, id);
    }
    return { ...known, path: found.path };
  }

  /** Whether another drop has the same folder. */
  isShared(id: string): boolean {
    return this.#dropsIn(this.#lastSeen(id)?.version) > 1;
  }

  /** By path, how many files the folders dropped since then were to get. */
  expectedSince(time: number): Map<WorkspacePath, number> {
    const { entries } = this.workspace.catalogue;
    const rows = this.#sql<[WorkspacePath, string | null, number]>(
      'SELECT path, home, files FROM dropped_folders WHERE noted_at > ? ORDER BY files',
    );
    return new Map(
      rows
        .raw()
        .all(time)
        .map(([path, home, files]) => [
          (home && entries.withVersion(home)[0]?.path) || path,
          files,
        ]),
    );
  }

  #row(id: string): Row | undefined {
    const query =
      'SELECT path, home AS version, version AS firstVersion FROM dropped_folders WHERE id = ?';
    return this.#sql<Row>(query).get(id);
  }

  #lastSeen(id: string): DroppedFolder | undefined {
    const { path, version, firstVersion } = this.#row(id) ?? {};
    return path && version && firstVersion ? { path, version, firstVersion } : undefined;
  }

  #dropsIn(version = ''): number {
    const query = 'SELECT count(*) FROM dropped_folders WHERE home = ?';
    return this.#sql<number>(query).pluck().get(version) ?? 0;
  }

  async #make(drop: Drop, wanted: WorkspacePath): Promise<DroppedFolder> {
    const row = this.#row(drop.id);
    const left = row && !row.version && (await this.#emptyAt(row.path));
    if (left) return this.#record(drop, left, { isMade: true });
    for (let nth = 1; ; nth++) {
      const path = childOf(folderOf(wanted), numberedName(nameOf(wanted), nth, 'folder'));
      const occupant = await this.workspace.describe(path);
      // Once the updated folder is deleted, one that has taken its name is a stranger.
      const isUpdated = drop.update && nth === 1 && !row?.firstVersion;
      if (isUpdated && occupant?.kind === 'folder') return this.#record(drop, occupant);
      if (occupant) continue;
      // Noted first, so that a crash cannot leave an empty folder and make a second.
      this.database.transaction(() => {
        this.#sql('UPDATE dropped_folders SET files = 0 WHERE path = ?').run(path);
        this.#note(drop, path, null);
      })();
      try {
        const made = await this.workspace.makeFolder(path, UPLOAD, { exclusive: true });
        return this.#record(drop, made, { isMade: true });
      } catch (error) {
        if (!hasCode(explain(error), 'name-taken')) throw error;
      }
    }
  }

  /** What an attempt made that ended before it could say so. */
  async #emptyAt(path: WorkspacePath): Promise<Anchor | undefined> {
    const folder = await this.workspace.describe(path);
    if (folder?.kind !== 'folder' || this.#dropsIn(folder.version) > 0) return undefined;
    return (await this.workspace.list(path)).length === 0 ? folder : undefined;
  }

  #record(drop: Drop, { path, version }: Anchor, { isMade = false } = {}): DroppedFolder {
    const { id } = drop;
    this.database.transaction(() => {
      this.#note(drop, path, version);
      const effect = { path, madeFolders: isMade ? [''] : [] };
      this.effects.note({ uploadId: id, dropId: id }, version, effect);
    })();
    return { path, version, firstVersion: this.#row(id)?.firstVersion ?? version };
  }

  #note({ id, files = 0 }: Drop, path: WorkspacePath, version: string | null): void {
    this.#sql(
      `INSERT INTO dropped_folders VALUES (@id, @path, @version, @files, @now, @version)
       ON CONFLICT DO UPDATE
       SET path = @path, version = coalesce(version, @version), files = @files, home = @version`,
    ).run({ id, path, version, files, now: this.clock.now() });
  }
}
