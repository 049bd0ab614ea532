import type { Landed } from '#protocol/messages';
import { statementsOf, type Database, type Statements } from '../storage/sqlite';
import type { Fingerprint } from '../workspace/index/digest';
import type { WorkspacePath } from '../workspace/path';
import type { Destination } from './destination';
import { Effects } from './effects';

/** All that is needed to record an upload, should the server die while giving it its name (U4). */
export interface Intent extends Destination {
  /** `version` is that of the staged file, if there is one. */
  content: Fingerprint & { version?: string };
}

/** What is on disk for certain of an unfinished upload. */
export interface Progress {
  size: number;
  syncedBytes: number;
  blocks: string[];
}

/** What the database holds about uploads. */
export class UploadRecords {
  readonly effects: Effects;
  readonly #sql: Statements;

  constructor(private readonly database: Database) {
    this.#sql = statementsOf(database);
    this.effects = new Effects(database);
  }

  atomically<T>(work: () => T): T {
    return this.database.transaction(work)();
  }

  knows(id: string): boolean {
    const query = `SELECT 1 FROM uploads WHERE id = ?1
      UNION ALL SELECT 1 FROM finished_uploads WHERE id = ?1`;
    return !!this.#sql(query).get(id);
  }

  progressOf(id: string): Progress | undefined {
    const row = this.#sql<Omit<Progress, 'blocks'>>(
      'SELECT size, synced_bytes AS syncedBytes FROM uploads WHERE id = ?',
    ).get(id);
    const blocks = 'SELECT hash FROM staged_blocks WHERE upload_id = ? ORDER BY block';
    return row && { ...row, blocks: this.#sql<string>(blocks).pluck().all(id) };
  }

  /** The first `known` blocks are recorded already. The offset may move back as well as on. */
  noteProgress(
    id: string,
    { size, syncedBytes, blocks }: Progress,
    known: number,
    at: number,
  ): void {
    this.atomically(() => {
      this.#sql(
        `INSERT INTO uploads VALUES (@id, @size, @syncedBytes, @at, NULL)
         ON CONFLICT DO UPDATE SET synced_bytes = @syncedBytes, touched_at = @at`,
      ).run({ id, size, syncedBytes, at });
      const kept = Math.min(known, blocks.length);
      this.#sql('DELETE FROM staged_blocks WHERE upload_id = ? AND block >= ?').run(id, kept);
      const add = this.#sql('INSERT INTO staged_blocks VALUES (?, ?, ?)');
      blocks.slice(kept).forEach((hash, index) => add.run(id, kept + index, hash));
    });
  }

  findBlock(hash: string, except: ReadonlySet<string>): { id: string; block: number } | undefined {
    const sources = this.#sql<{ id: string; block: number }>(
      'SELECT upload_id AS id, block FROM staged_blocks WHERE hash = ?',
    );
    for (const source of sources.iterate(hash)) if (!except.has(source.id)) return source;
  }

  noteIntent(id: string, intent: Intent, at: number): void {
    this.#sql(
      `INSERT INTO uploads VALUES (@id, @size, 0, @at, @intent)
       ON CONFLICT DO UPDATE SET intent = @intent`,
    ).run({ id, size: intent.content.size, at, intent: JSON.stringify(intent) });
  }

  intentOf(id: string): Intent | undefined {
    const json = this.#sql<string | null>('SELECT intent FROM uploads WHERE id = ?')
      .pluck()
      .get(id);
    return json ? (JSON.parse(json) as Intent) : undefined;
  }

  dropIntent(id: string): void {
    this.#sql('UPDATE uploads SET intent = NULL WHERE id = ?').run(id);
  }

  unfinished(): string[] {
    return this.#sql<string>('SELECT id FROM uploads').pluck().all();
  }

  touchedAt(id: string): number | undefined {
    return this.#sql<number>('SELECT touched_at FROM uploads WHERE id = ?').pluck().get(id);
  }

  forget(id: string): void {
    this.#sql('DELETE FROM uploads WHERE id = ?').run(id);
  }

  /** Finishes an upload, and notes its part in the file or folder that has `version`. */
  land(id: string, landed: Landed, to: Destination, version = landed.version): void {
    const { path, fileId, isNew } = landed;
    const effect = { path: path as WorkspacePath, fileId, isNew, madeFolders: to.madeFolders };
    this.atomically(() => {
      this.finish(id, landed);
      if (version) this.effects.note({ uploadId: id, dropId: to.dropId }, version, effect);
    });
  }

  /** The first ending stands. */
  finish(id: string, ending: Landed | 'cancelled'): void {
    const json = ending === 'cancelled' ? null : JSON.stringify(ending);
    this.atomically(() => {
      this.#sql('INSERT OR IGNORE INTO finished_uploads VALUES (?, ?)').run(id, json);
      this.forget(id);
    });
  }

  endingOf(id: string): Landed | 'cancelled' | undefined {
    const query = this.#sql<string | null>('SELECT landed FROM finished_uploads WHERE id = ?');
    const json = query.pluck().get(id);
    if (json === undefined) return undefined;
    return json === null ? 'cancelled' : (JSON.parse(json) as Landed);
  }
}
