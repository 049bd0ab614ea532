import * as fs from 'node:fs';
import { errnoOf } from '../storage/disk';
import { openSqlite, statementsOf, type Statements } from '../storage/sqlite';
import { fromDisk, toDisk } from '../workspace/disk/raw-names';
import { REMOVED } from './archive';
import type { ArchiveWriter } from './archive-writer';

const NO_LINKS = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;
const VANISHED = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL'];

export type Source = [path: string, name: string];

export interface Progress {
  files: number;
  bytes: number;
  /** What could not be read. */
  leftOut: Set<string>;
}

/** Brings an archive up to date with folders that are in use. What it has seen is on disk, not in memory. */
export class FileCopier {
  readonly #sql: Statements;
  #pass = 0;
  #isCalm = true;

  constructor(
    private readonly archive: ArchiveWriter,
    notes: string,
    private readonly progress: Progress,
    /** The archive itself may lie in the workspace. */
    private readonly skipped: string[],
  ) {
    const database = openSqlite(notes);
    database.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;
      CREATE TABLE seen (name TEXT PRIMARY KEY, stamp TEXT, pass INTEGER) WITHOUT ROWID`);
    this.#sql = statementsOf(database);
  }

  /** Adds what is new or changed. False if something went or was rewritten since the last time. */
  async catchUp(sources: Source[]): Promise<boolean> {
    this.#pass++;
    this.#isCalm = true;
    for (const [path, name] of sources) {
      if (fs.existsSync(path)) await this.#visit(fs.realpathSync(path), name);
    }
    // What has gone may have moved to where this pass had already been.
    const hasGone = this.#sql('SELECT 1 FROM seen WHERE pass = ?').get(this.#pass - 1);
    return this.#isCalm && !hasGone;
  }

  async dropRemoved(): Promise<void> {
    const gone = this.#sql<string>('DELETE FROM seen WHERE pass < ? RETURNING name').pluck();
    for (const name of gone.all(this.#pass)) await this.archive.addText(REMOVED, name);
  }

  async copy(path: string, name: string): Promise<void> {
    const file = fs.openSync(toDisk(path), NO_LINKS);
    try {
      const { size, mode, mtime, ctimeMs } = fs.fstatSync(file);
      await this.archive.add({ name, type: 'file', mode: mode & 0o777, size }, mtime, file);
      const now = fs.fstatSync(file);
      // A log that only grew was right as far as it was read.
      if (now.ctimeMs !== ctimeMs && now.size <= size) this.#isCalm = false;
      this.progress.files++;
    } finally {
      fs.closeSync(file);
    }
  }

  async #visit(path: string, name: string): Promise<void> {
    if (this.skipped.includes(path)) return;
    let children: Buffer[] = [];
    try {
      const stats = fs.lstatSync(toDisk(path));
      const { ino, size, mode, ctimeMs } = stats;
      const stamp = (stats.isDirectory() ? [mode] : [mode, ino, size, ctimeMs]).join();
      const seen = this.#sql('SELECT stamp FROM seen WHERE name = ?').pluck().get(name);
      if (seen !== stamp) await this.#add(path, name, stats);
      this.#sql('REPLACE INTO seen VALUES (?, ?, ?)').run(name, stamp, this.#pass);
      if (stats.isDirectory()) children = fs.readdirSync(toDisk(path), 'buffer');
    } catch (error) {
      if (errnoOf(error) === 'EACCES') this.progress.leftOut.add(path);
      else if (VANISHED.includes(errnoOf(error) ?? '')) this.#isCalm = false;
      else throw error;
    }
    for (const child of children.map(fromDisk)) {
      await this.#visit(`${path}/${child}`, `${name}/${child}`);
    }
  }

  async #add(path: string, name: string, stats: fs.Stats): Promise<void> {
    const entry = { name, mode: stats.mode & 0o777, size: 0 };
    if (stats.isFile()) await this.copy(path, name);
    else if (stats.isDirectory())
      await this.archive.add({ ...entry, type: 'directory' }, stats.mtime);
    else if (stats.isSymbolicLink()) {
      const linkname = fromDisk(fs.readlinkSync(toDisk(path), 'buffer'));
      await this.archive.add({ ...entry, type: 'symlink', linkname }, stats.mtime);
    }
  }
}
