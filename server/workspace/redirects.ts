import { afterMove, isWithin } from '#protocol/paths';
import type { Database } from '../storage/sqlite';
import type { WorkspacePath } from './path';

/** Old names of uploads that took a new one. Each leads on until its name is reused (U6). */
export class Redirects {
  readonly #targets: Map<WorkspacePath, WorkspacePath>;

  constructor(private readonly database: Database) {
    const rows = database.prepare<[], [WorkspacePath, WorkspacePath]>(
      'SELECT path, target FROM redirects',
    );
    this.#targets = new Map(rows.raw().all());
  }

  targetOf(path: WorkspacePath): WorkspacePath | undefined {
    return this.#targets.get(path);
  }

  set(path: WorkspacePath, target: WorkspacePath): void {
    this.database.prepare('INSERT OR REPLACE INTO redirects VALUES (?, ?)').run(path, target);
    this.#targets.set(path, target);
  }

  forget(path: WorkspacePath): void {
    if (!this.#targets.delete(path)) return;
    this.database.prepare('DELETE FROM redirects WHERE path = ?').run(path);
  }

  /** Else an old name could come to lead to a stranger that takes the deleted file's name. */
  followDelete(deleted: WorkspacePath): void {
    for (const [path, target] of this.#targets) if (isWithin(target, deleted)) this.forget(path);
  }

  followMove(from: WorkspacePath, to: WorkspacePath): void {
    this.forget(to);
    for (const [path, target] of this.#targets) {
      const moved = afterMove(target, from, to) as WorkspacePath;
      if (moved !== target) this.set(path, moved);
    }
  }
}
