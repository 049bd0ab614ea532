import { statSync } from 'node:fs';
import { HoldallError } from '#protocol/errors';
import type { Layout } from './layout';
import type { Reserve } from './reserve';
import type { Database, Statement } from './sqlite';

/** Sees to it, before a write, that it has room and that a later start will find it. */
export class WriteGuard {
  readonly #inode: number;

  constructor(
    private readonly layout: Layout,
    private readonly database: Database,
    private readonly reserve: Reserve,
  ) {
    this.#inode = statSync(layout.database).ino;
  }

  /** SQLite goes on committing to a file that has been deleted, and reports no error. */
  assertInPlace(): void {
    if (statSync(this.layout.database, { throwIfNoEntry: false })?.ino === this.#inode) return;
    throw new HoldallError(
      'io-failed',
      "The server's .agents folder was removed or replaced while it ran, so nothing can be " +
        'saved. Put it back, or restart Holdall',
    );
  }

  readonly beforeWrite = (): void => {
    this.assertInPlace();
    if (!this.reserve.draw()) return;
    try {
      // The next commit then reuses the log's space, where it would have made the log longer.
      this.database.exec('PRAGMA wal_checkpoint(PASSIVE)');
    } catch {
      // The write itself will tell whether there is room.
    }
  };

  /** The database, with `beforeWrite` ahead of each commit. */
  guarded(): Database {
    const { database, beforeWrite } = this;
    let depth = 0;
    const guard = <T>(write: () => T): T => {
      if (depth === 0) beforeWrite();
      depth++;
      try {
        return write();
      } finally {
        depth--;
      }
    };
    const prepare = (sql: string): Statement => {
      const statement = database.prepare(sql);
      const run = statement.run.bind(statement);
      return Object.defineProperty(statement, 'run', {
        value: (...values: unknown[]) => guard(() => run(...values)),
      });
    };
    return {
      ...database,
      prepare: prepare as Database['prepare'],
      transaction: (work) => () => guard(database.transaction(work)),
    };
  }
}
