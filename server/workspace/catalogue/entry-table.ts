import type { Usage } from '#protocol/files';
import { nameKey } from '#protocol/names';
import { nameOf } from '#protocol/paths';
import { newId } from '#protocol/schema';
import { statementsOf, type Database, type Statements } from '../../storage/sqlite';
import { folderOf, ROOT, type WorkspacePath } from '../path';
import type { FileState } from './file-state';

/** A file, folder or link as it was last seen. Its id lasts through edits and renames. */
export interface Catalogued {
  id: string;
  path: WorkspacePath;
  state: FileState;
}

// "0" follows "/", so this is one range over the index of folders.
const BELOW = `folder >= @path AND folder < @path || '0' AND (folder = @path OR folder > @path || '/')`;
const below = (path: WorkspacePath): string => (path === ROOT ? `@path = ''` : BELOW);
const AT = 'folder = ? AND name = ?';
const MOVED = `@to || substr(folder, length(@path) + 1)`;

/** The rows of the catalogue. It knows nothing of the disk. Only `Catalogue` changes them. */
export class EntryTable {
  readonly #sql: Statements;
  /** Ids rise, since random ones would have each commit of a first scan rewrite their whole index. */
  readonly #idStart = newId().slice(0, 16);
  #idsMade = 0;

  constructor(database: Database) {
    this.#sql = statementsOf(database);
  }

  get(path: WorkspacePath): Catalogued | undefined {
    return this.#all(AT, ...split(path))[0];
  }

  byId(id: string): Catalogued | undefined {
    return this.#all('id = ?', id)[0];
  }

  /** More than one only where there are hard links. */
  withVersion(version: string): Catalogued[] {
    return this.#all('version = ?', version);
  }

  withHash(hash: string): Catalogued[] {
    return this.#all('hash = ?', hash);
  }

  childrenOf(folder: WorkspacePath): Catalogued[] {
    return this.#all('folder = ?', folder);
  }

  /** At any depth, each folder before what it holds. */
  below(path: WorkspacePath): Catalogued[] {
    if (path === ROOT) return this.#all('1 ORDER BY folder');
    return this.#all(`${BELOW} ORDER BY folder`, { path });
  }

  /** The files that have a block with this BLAKE3, and its number in each. */
  withBlock(hash: string): [id: string, block: number][] {
    const query = 'SELECT file_id, block FROM catalogue_blocks WHERE hash = ?';
    return this.#sql<[string, number]>(query).raw().all(hash);
  }

  /** The BLAKE3 of each block, if the file was hashed that way since it last changed. */
  blocksOf(id: string): string[] {
    const query = 'SELECT hash FROM catalogue_blocks WHERE file_id = ? ORDER BY block';
    return this.#sql<string>(query).pluck().all(id);
  }

  /** Of every file. */
  hashes(): [id: string, hash: string | null][] {
    const query = `SELECT id, hash FROM catalogue WHERE state ->> 'kind' = 'file'`;
    return this.#sql<[string, string | null]>(query).raw().all();
  }

  /** Each word must be in the path, and the last in the name. The closest names come first. */
  named(query: string, count: number, path = ROOT): WorkspacePath[] {
    const words = searchKey(query).split(/[ /]+/).filter(Boolean);
    const matches = this.#sql<WorkspacePath>(
      `SELECT path FROM entries WHERE ${below(path)} AND instr(key, @last)
       ORDER BY key != @phrase, instr(key, @phrase) != 1,
         length(path) - length(replace(path, '/', '')), length(name), path LIMIT @most`,
    )
      .pluck()
      .all({
        path,
        last: words.at(-1) ?? '',
        phrase: words.join(' '),
        most: words[1] ? -1 : count,
      });
    const hasAll = (key: string): boolean => words.every((word) => key.includes(word));
    return matches.filter((path) => hasAll(searchKey(path))).slice(0, count);
  }

  usage(): Usage {
    const query = `SELECT count(*) AS files, total(state ->> 'size') AS bytes FROM catalogue
      WHERE state ->> 'kind' = 'file'`;
    return this.#sql<Usage>(query).get() as Usage;
  }

  hasFewerThan(count: number, path: WorkspacePath): boolean {
    const query = `SELECT 1 FROM entries WHERE ${below(path)} LIMIT 1 OFFSET @skipped`;
    return !this.#sql(query).get({ path, skipped: Math.max(0, count - 1) });
  }

  /** The folders that have rows below them and none of their own, as an upload's at first. */
  unlistedFolders(): WorkspacePath[] {
    const query = `SELECT folder FROM folders WHERE folder != ''`;
    const folders = this.#sql<WorkspacePath>(query).pluck().all();
    return folders.filter((folder) => !this.get(folder));
  }

  /** Keeps the id of what is at that path. */
  put(path: WorkspacePath, state: FileState): string {
    const id = this.#idAt(path) ?? this.#newId();
    this.#sql(
      'INSERT INTO catalogue VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (id) DO UPDATE SET key = ?4, state = ?5',
    ).run(id, ...this.#placeFor(path), JSON.stringify(state));
    return id;
  }

  /** With all that is below it, and in place of what is at `to`. */
  move(path: WorkspacePath, to: WorkspacePath): string | undefined {
    this.remove(to);
    const id = this.#idAt(path);
    const rename = this.#sql('UPDATE catalogue SET folder = ?, name = ?, key = ? WHERE id = ?');
    if (id) rename.run(...this.#placeFor(to), id);
    // An upload may have landed below the new name already. It joins the folder that arrives there.
    this.#sql(
      `UPDATE OR REPLACE catalogue SET folder = arriving FROM (
         SELECT id AS arriving, ${MOVED} AS target FROM folders WHERE ${BELOW}
       ) JOIN folders ON folders.folder = target WHERE catalogue.folder = folders.id`,
    ).run({ path, to });
    this.#sql(`UPDATE OR REPLACE folders SET folder = ${MOVED} WHERE ${BELOW}`).run({ path, to });
    return id;
  }

  remove(path: WorkspacePath): string | undefined {
    const id = this.#idAt(path);
    if (id) this.#sql('DELETE FROM catalogue WHERE id = ?').run(id);
    return id;
  }

  setBlocks(id: string, blocks: string[]): void {
    this.#sql('DELETE FROM catalogue_blocks WHERE file_id = ?').run(id);
    const add = this.#sql('INSERT INTO catalogue_blocks VALUES (?, ?, ?)');
    blocks.forEach((hash, block) => add.run(id, block, hash));
  }

  /** The id of the upload that had this name, as long as nothing else has had it since (U6). */
  formerlyAt(path: WorkspacePath): string | undefined {
    return this.#sql<string>('SELECT file_id FROM old_names WHERE path = ?').pluck().get(path);
  }

  addOldName(path: WorkspacePath, id: string): void {
    this.#sql('INSERT OR REPLACE INTO old_names VALUES (?, ?)').run(path, id);
  }

  #newId(): string {
    return this.#idStart + (this.#idsMade++).toString(16).padStart(8, '0');
  }

  #placeFor(path: WorkspacePath): [folderId: string, name: string, key: string] {
    const [folder, name] = split(path);
    const known = this.#sql<string>('SELECT id FROM folders WHERE folder = ?').pluck().get(folder);
    const id = known ?? this.#newId();
    if (known === undefined) this.#sql('INSERT INTO folders VALUES (?, ?)').run(id, folder);
    return [id, name, searchKey(name)];
  }

  #idAt(path: WorkspacePath): string | undefined {
    return this.#sql<string>(`SELECT id FROM entries WHERE ${AT}`)
      .pluck()
      .get(...split(path));
  }

  #all(condition: string, ...values: unknown[]): Catalogued[] {
    const query = `SELECT id, path, state FROM entries WHERE ${condition}`;
    return this.#sql<[string, WorkspacePath, string]>(query)
      .raw()
      .all(...values)
      .map(([id, path, state]) => ({ id, path, state: JSON.parse(state) as FileState }));
  }
}

function split(path: WorkspacePath): [WorkspacePath, string] {
  return [folderOf(path), nameOf(path)];
}

/** Without case and accents. */
function searchKey(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  return nameKey(text)
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize();
}
