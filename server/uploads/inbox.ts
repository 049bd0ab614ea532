import type { StoredFile } from '#protocol/attachments';
import type { CoreDeps } from '../storage/core-deps';
import type { HashIndex } from '../workspace/index/hash-index';

const KEPT = 100;

/** The latest uploads that came by HTTP, as from a phone's shortcut, for the app to offer. */
export class Inbox {
  constructor(
    private readonly core: CoreDeps,
    private readonly index: HashIndex,
  ) {}

  add(fileId: string): void {
    const { database, notices } = this.core;
    database.transaction(() => {
      database
        .prepare('INSERT OR REPLACE INTO inbox SELECT id FROM catalogue WHERE id = ?')
        .run(fileId);
      database
        .prepare('DELETE FROM inbox WHERE rowid <= (SELECT max(rowid) FROM inbox) - ?')
        .run(KEPT);
    })();
    notices.emit({ topic: 'inbox' });
  }

  remove(fileId: string): void {
    this.core.database.prepare('DELETE FROM inbox WHERE file_id = ?').run(fileId);
    this.core.notices.emit({ topic: 'inbox' });
  }

  /** Oldest first, without those that are gone from the workspace. */
  async list(): Promise<StoredFile[]> {
    const ids = this.core.database.prepare<[], string>('SELECT file_id FROM inbox ORDER BY rowid');
    const files: StoredFile[] = [];
    for (const fileId of ids.pluck().all()) {
      const file = await this.index.locate(fileId);
      if (file) files.push({ fileId, path: file.path, size: file.size, hash: file.hash });
    }
    return files;
  }
}
