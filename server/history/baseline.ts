import { nameOf } from '#protocol/paths';
import type { Statements } from '../storage/sqlite';
import { childOf, folderOf, type WorkspacePath } from '../workspace/path';
import {
  isUntouched,
  parseState,
  type Difference,
  type FileState,
  type KnownFile,
  type RegularFile,
} from './file-state';
import type { HistoryIndex } from './index-database';

/** The workspace as it was last seen. */
export class Baseline {
  constructor(private readonly index: HistoryIndex) {}

  /** Until all of the workspace has been seen once, a path that is not here need not be new. */
  get isComplete(): boolean {
    return this.index.read((sql) => sql('PRAGMA user_version').pluck().get() === 1);
  }

  markComplete(): void {
    this.index.write((sql) => sql('PRAGMA user_version = 1').run());
  }

  get(path: WorkspacePath): FileState | undefined {
    return this.index.read((sql) => get(sql, path));
  }

  childrenOf(folder: WorkspacePath): Map<string, FileState | undefined> {
    return this.index.read((sql) => {
      const rows = sql<[string, string]>('SELECT name, state FROM files WHERE folder = ?').raw();
      return new Map(rows.all(folder).map(([name, state]) => [name, parseState(state)]));
    });
  }

  /** The files with this content. A large one that has no hash yet is known by its size. */
  holding({ size, hash }: RegularFile): WorkspacePath[] {
    return this.index.read((sql) =>
      sql<{ folder: WorkspacePath; name: string }>(
        'SELECT folder, name FROM files WHERE size = @size AND coalesce(hash = @hash, 1)',
      )
        .all({ size, hash: hash ?? null })
        .map(({ folder, name }) => childOf(folder, name)),
    );
  }

  hasFewerThan(count: number): boolean {
    return !this.index.read((sql) => sql('SELECT 1 FROM files LIMIT 1 OFFSET ?').get(count - 1));
  }

  /** Smallest first. */
  uncopied(): KnownFile[] {
    return this.index.read((sql) =>
      sql<{ folder: WorkspacePath; name: string; state: string }>(
        'SELECT folder, name, state FROM files WHERE hash ISNULL AND size NOTNULL ORDER BY size',
      )
        .all()
        .map(({ folder, name, state }) => {
          return { path: childOf(folder, name), state: parseState(state) as RegularFile };
        }),
    );
  }

  /** Stores the hashes of files that have not moved on while they were being copied. */
  noteCopies(files: KnownFile[]): void {
    this.index.write((sql) => {
      for (const { path, state } of files) {
        if (isUntouched(get(sql, path), state)) set(sql, path, state);
      }
    });
  }

  forgetCopies(hashes: string[]): void {
    this.index.write((sql) =>
      sql(
        `UPDATE files SET hash = NULL, state = json_remove(state, '$.hash')
         WHERE hash IN (SELECT value FROM json_each(?))`,
      ).run(JSON.stringify(hashes)),
    );
  }

  accept(differences: Difference[]): void {
    this.index.write((sql) => differences.forEach(({ path, after }) => set(sql, path, after)));
  }
}

function get(sql: Statements, path: WorkspacePath): FileState | undefined {
  const one = sql<string>('SELECT state FROM files WHERE folder = ? AND name = ?').pluck();
  return parseState(one.get(folderOf(path), nameOf(path)));
}

function set(sql: Statements, path: WorkspacePath, state: FileState | undefined): void {
  const [folder, name] = [folderOf(path), nameOf(path)];
  if (!state) return void sql('DELETE FROM files WHERE folder = ? AND name = ?').run(folder, name);
  const file = state.kind === 'file' ? state : undefined;
  const put = sql('INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)');
  put.run(folder, name, JSON.stringify(state), file?.size ?? null, file?.hash ?? null);
}
