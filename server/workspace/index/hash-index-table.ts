import type { StoredFile } from '#protocol/attachments';
import { newId } from '#protocol/schema';
import { statementsOf, type Database, type Statements } from '../../storage/sqlite';
import type { Fingerprint } from './digest';
import type { WorkspacePath } from '../path';

/** A file as it was when it was last hashed. */
export interface IndexedFile extends StoredFile {
  path: WorkspacePath;
  version: string;
}

const COLUMNS = 'id AS fileId, path, size, hash, version';
// "0" follows "/", so this is a range over the index of paths.
const BELOW = `(path > @folder || '/' AND path < @folder || '0')`;
const DIRECTLY_IN = `${BELOW} AND instr(substr(path, length(@folder) + 2), '/') = 0`;

/** The rows of the hash index. It knows nothing of the disk. */
export class HashIndexTable {
  readonly #sql: Statements;

  constructor(private readonly database: Database) {
    this.#sql = statementsOf(database);
  }

  byId(fileId: string): IndexedFile | undefined {
    return this.#sql<IndexedFile>(`SELECT ${COLUMNS} FROM files WHERE id = ?`).get(fileId);
  }

  byPath(path: WorkspacePath): IndexedFile | undefined {
    return this.#sql<IndexedFile>(`SELECT ${COLUMNS} FROM files WHERE path = ?`).get(path);
  }

  below(folder: WorkspacePath): IndexedFile[] {
    const query = `SELECT ${COLUMNS} FROM files WHERE ${BELOW} ORDER BY path`;
    return this.#sql<IndexedFile>(query).all({ folder });
  }

  directlyIn(folder: WorkspacePath, hash: string): IndexedFile[] {
    return this.#sql<IndexedFile>(
      `SELECT ${COLUMNS} FROM files INDEXED BY files_by_hash WHERE hash = @hash AND ${DIRECTLY_IN}`,
    ).all({ folder, hash });
  }

  /** A file of this size, directly in `folder`, whose first block has this hash. */
  startingWith(folder: WorkspacePath, hash: string, size: number): IndexedFile | undefined {
    return this.#sql<IndexedFile>(
      `SELECT ${COLUMNS} FROM files WHERE size = @size AND ${DIRECTLY_IN}
       AND id IN (SELECT file_id FROM file_blocks WHERE hash = @hash AND block = 0)`,
    ).get({ folder, hash, size });
  }

  blocksOf(fileId: string): string[] {
    const query = 'SELECT hash FROM file_blocks WHERE file_id = ? ORDER BY block';
    return this.#sql<string>(query).pluck().all(fileId);
  }

  findBlock(hash: string): { fileId: string; path: WorkspacePath; block: number } | undefined {
    return this.#sql<{ fileId: string; path: WorkspacePath; block: number }>(
      `SELECT id AS fileId, path, block FROM file_blocks JOIN files ON id = file_id
       WHERE file_blocks.hash = ?`,
    ).get(hash);
  }

  /** A new `fileId` displaces whichever file was known at the path. */
  put(path: WorkspacePath, version: string, content: Fingerprint, fileId = newId()): IndexedFile {
    const file = { fileId, path, version, size: content.size, hash: content.hash };
    this.database.transaction(() => {
      this.#sql('DELETE FROM files WHERE path = @path AND id != @fileId').run({ path, fileId });
      this.#sql(
        `INSERT INTO files VALUES (@fileId, @path, @size, @hash, @version)
         ON CONFLICT (id) DO UPDATE SET path = @path, size = @size, hash = @hash, version = @version`,
      ).run(file);
      this.#sql('DELETE FROM file_blocks WHERE file_id = ?').run(fileId);
      const addBlock = this.#sql('INSERT INTO file_blocks VALUES (?, ?, ?)');
      content.blocks.forEach((hash, block) => addBlock.run(fileId, block, hash));
    })();
    return file;
  }

  move(from: WorkspacePath, to: WorkspacePath): void {
    this.#sql(
      `UPDATE OR REPLACE files SET path = @to || substr(path, length(@folder) + 1)
       WHERE path = @folder OR ${BELOW}`,
    ).run({ folder: from, to });
  }

  /** Spares a row that has changed since `file` was read. */
  remove({ fileId, path, version }: IndexedFile): void {
    const query = 'DELETE FROM files WHERE id = ? AND path = ? AND version = ?';
    this.#sql(query).run(fileId, path, version);
  }

  /** The file keeps its id, and is hashed again before its row is believed. */
  distrust(fileId: string): void {
    this.database.transaction(() => {
      this.#sql('DELETE FROM file_blocks WHERE file_id = ?').run(fileId);
      this.#sql('UPDATE files SET size = -1 WHERE id = ?').run(fileId);
    })();
  }
}
