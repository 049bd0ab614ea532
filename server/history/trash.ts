import type { FileHandle } from 'node:fs/promises';
import pLimit from 'p-limit';
import { Emitter } from '#protocol/emitter';
import { hasCode, HoldallError } from '#protocol/errors';
import type { TrashItem } from '#protocol/history';
import { numberedName } from '#protocol/names';
import { afterMove, ancestorsOf, isWithin, nameOf } from '#protocol/paths';
import { newId } from '#protocol/schema';
import { ignoring } from '../storage/disk';
import type { CoreDeps } from '../storage/core-deps';
import { statementsOf, type Statements } from '../storage/sqlite';
import { RESTORE, type Author } from '../workspace/authors';
import { mapConcurrently } from '../storage/concurrency';
import { entryOf, type WorkspaceEntry } from '../workspace/entries';
import { Folder, partialName } from '../workspace/disk/folder';
import {
  childOf,
  folderOf,
  notFound,
  parsePath,
  ROOT,
  type WorkspacePath,
} from '../workspace/path';
import { failingAt } from '../workspace/reader';
import { copyWhole, needsCopy, relocate } from '../workspace/disk/transfer';
import type { Workspace } from '../workspace/workspace';
import { versionChanged } from '../workspace/writing';
import { Bin, type Part } from './bin';
import { madeItem } from './change-log';
import { findDeleted, loggedDeletions, type Deleted, type LogDeps, type Logged } from './deleted';
import type { Held, VersionReader } from './version-reader';

const DAY_MS = 24 * 60 * 60_000;
const ITEMS = 'SELECT id, path, kind, size, reason, deleted_at AS deletedAt FROM trash';

type Reason = TrashItem['reason'];

interface TrashDeps extends LogDeps {
  reader: VersionReader;
  /** Removes the versions of what the owner has discarded, and of the logged deletions named. */
  forget(items: TrashItem[], isGoing: (logged: Deleted) => boolean): Promise<void>;
}

/**
 * The one list of what was deleted or replaced: the items that Holdall put here, and the files whose
 * deletion it only logged. An item's row is written before it arrives and removed after it leaves,
 * so a crash never strands content without a name.
 */
export class Trash {
  readonly removed = new Emitter();
  readonly bin: Bin;
  /** Keeps an item from being removed while it is on its way out, and the other way round. */
  readonly #departures = pLimit(1);
  readonly #arriving = new Set<string>();
  readonly #sql: Statements;
  /** Once an item is too old, its files are earlier versions like any other. */
  readonly #isKept = (one: Logged): boolean =>
    !madeItem(one.change) || Date.now() - one.deletedAt <= this.maxDays * DAY_MS;

  constructor(
    private readonly core: CoreDeps,
    private readonly workspace: Workspace,
    private readonly store: TrashDeps,
    readonly maxDays = 30,
  ) {
    this.#sql = statementsOf(core.database);
    this.bin = new Bin(core);
  }

  /** Those whose paths hold each word of `query`, newest first. */
  async list(query = ''): Promise<{ found: Deleted[]; truncated: boolean }> {
    await this.workspace.catalogue.catchUp();
    return findDeleted(this.store, this.items(), query, this.#isKept);
  }

  /** Newest first. */
  items(): TrashItem[] {
    const all = this.#sql<TrashItem>(`${ITEMS} ORDER BY rowid DESC`).all();
    return all.filter(({ id }) => !this.#arriving.has(id));
  }

  /** The files that are gone, have a copy, and are in no item. Newest first. */
  logged(isWanted = this.#isKept): Logged[] {
    return [...loggedDeletions(this.store, this.items(), (one) => !one.within && isWanted(one))];
  }

  /** The item that this version of `path` became when it was deleted. Null fits any folder. */
  idOfDeleted(path: WorkspacePath, version: string | null): string | undefined {
    const query = `SELECT id FROM trash WHERE path = ? AND reason = 'deleted'
      AND coalesce(version = ?, kind = 'folder') ORDER BY rowid DESC`;
    return this.#sql<string>(query).pluck().get(path, version);
  }

  /** The files that were at `path`, oldest first. */
  async holding(path: WorkspacePath): Promise<Held[]> {
    const query = `${ITEMS} WHERE path IN (SELECT value FROM json_each(?)) ORDER BY rowid`;
    const items = this.#sql<TrashItem>(query).all(JSON.stringify([...ancestorsOf(path), path]));
    const found = await mapConcurrently(items, 8, async ({ id, path: top, deletedAt }) => {
      const below = path.slice(top.length);
      const state = await this.bin.fileIn(id, below);
      const open: Held['open'] = () =>
        state?.hash
          ? this.store.blobs.open(state.hash)
          : this.bin.at(id, below, (folder, name) => folder.openFile(name));
      return state ? [{ state, deletedAt, open }] : [];
    });
    return found.flat();
  }

  /** Moves a file, link or folder here, and gives its id. With `version`, only that version. */
  async put(
    path: WorkspacePath,
    author: Author,
    reason: Reason,
    version?: string,
  ): Promise<string> {
    const { root } = this.workspace;
    const real = await root.resolveFolderOf(path).catch(failingAt(path));
    const take = async (folder: Folder, name: string): Promise<string> => {
      const entry = await this.workspace.describe(real);
      if (!entry) throw notFound(path);
      if (version && entry.version !== version) throw versionChanged(path);
      return this.#admit({ ...entry, path }, reason, (bin, id) => relocate(folder, name, bin, id));
    };
    const id = await this.workspace
      .change(author, [real], () => root.atName(real, take))
      .catch(failingAt(path));
    await this.#measure(id);
    return id;
  }

  /** For `WriteOptions.onReplace`: keeps the file without taking it from its place. */
  async keep(folder: Folder, path: WorkspacePath, reason: Reason): Promise<string> {
    const name = nameOf(path);
    const entry = entryOf(path, await folder.disk.lstat(folder.at(name)));
    return this.#admit(entry, reason, async (bin, id) => {
      await bin.disk.link(folder.at(name), bin.at(id)).catch((error: unknown) => {
        if (!needsCopy(error)) throw error;
        return copyWhole(folder, name, bin, id);
      });
      await bin.sync();
    });
  }

  /** These items belong in a folder that has moved since, and are to come back where it is now. */
  follow(ids: string[], from: WorkspacePath, to: WorkspacePath): void {
    const [move, chosen] = [this.#sql('UPDATE trash SET path = ? WHERE id = ?'), new Set(ids)];
    const inside = this.items().filter(({ id, path }) => chosen.has(id) && isWithin(path, from));
    this.core.database.transaction(() => {
      for (const { id, path } of inside) move.run(afterMove(path, from, to), id);
    })();
  }

  /** An item that is a file. The caller closes it. */
  open(id: string): Promise<FileHandle> {
    return this.#departures(() => this.#asOriginal(this.#find(id), (bin, as) => bin.openFile(as)));
  }

  /** Never replaces: if the old name is taken, it comes back under a numbered one. */
  restore(id: string): Promise<WorkspaceEntry> {
    return this.#departures(async () => {
      const item = this.#find(id);
      const path = await this.#asOriginal(item, (bin, name) => this.#bringBack(item, bin, name));
      this.#drop([item]);
      const entry = await this.workspace.describe(path);
      if (!entry) throw notFound(path);
      return entry;
    });
  }

  async remove(id: string): Promise<void> {
    const { within } = this.#find(id);
    if (within) throw new HoldallError('conflict', `It goes only with its folder, ${within}`);
    const isIt = (one: Deleted): boolean => one.id === id;
    await this.store.forget(await this.#destroy(isIt), isIt);
  }

  async empty(): Promise<void> {
    await this.store.forget(await this.#destroy(() => true), () => true);
  }

  /** For room. Unlike what the owner removes, their earlier versions stay. */
  async evict(ids: Set<string>): Promise<void> {
    await this.#destroy(({ id }) => ids.has(id));
  }

  /** Removes what is too old. */
  async prune(now = Date.now()): Promise<void> {
    await this.#destroy(({ deletedAt }) => now - deletedAt > this.maxDays * DAY_MS);
  }

  /** The store has a copy of each file among these parts, so the original can go. */
  markStored(id: string, parts: Part[]): Promise<void> {
    return this.#departures(() => this.bin.replace(id, parts));
  }

  /**
   * Drops the rows that a crash left without content. Content is without a row after the database
   * has gone back in time, and gets one under `recovered/`.
   */
  reconcile(): Promise<void> {
    return this.#departures(async () => {
      const [items, copies] = [this.items(), this.bin.copies()];
      const { disk, layout } = this.core;
      const bin = await Folder.open(disk, layout.trash).catch(ignoring('ENOENT'));
      const held = new Set((await bin?.use((bin) => bin.children()))?.map(({ name }) => name));
      for (const id of copies.keys()) if (held.has(id)) await this.bin.keepOne(id);
      this.#drop(items.filter(({ id }) => !held.delete(id) && !copies.has(id)));
      for (const id of held) {
        const stats = await this.bin.use((bin) => bin.lstat(id));
        if (stats) this.#add(id, entryOf(parsePath(`recovered/${id}`), stats), 'deleted');
        await this.#measure(id);
        this.#announce();
      }
    });
  }

  /** What is in the store is made again under a hidden name, and stays there until `work` is done. */
  async #asOriginal<T>(item: Deleted, work: (bin: Folder, name: string) => Promise<T>): Promise<T> {
    const { id, change } = item;
    const path = item.path as WorkspacePath;
    const parts = change ? [{ below: '', state: change.before }] : this.bin.partsOf(id);
    const rebuilt = async (bin: Folder, parts: Part[], name = partialName()): Promise<T> => {
      try {
        const { reader } = this.store;
        const lacking = await this.bin.rebuild(name, parts, (state) =>
          reader.read({ path, state }),
        );
        const result = await work(bin, name);
        if (lacking.length === 0) return result;
        const names = `${path}${lacking[0]}${lacking[1] ? ` and ${lacking.length - 1} more` : ''}`;
        throw new HoldallError('hash-mismatch', `All is back but ${names}: the copy is damaged`);
      } finally {
        await bin.remove(name);
      }
    };
    return this.bin
      .use((bin) => (parts ? rebuilt(bin, parts) : work(bin, id)))
      .catch(failingAt(path));
  }

  async #admit(
    entry: WorkspaceEntry,
    reason: Reason,
    bring: (bin: Folder, id: string) => Promise<void>,
  ): Promise<string> {
    const id = newId();
    this.#add(id, entry, reason);
    this.#arriving.add(id);
    try {
      await this.bin.use((bin) => bring(bin, id));
      return id;
    } finally {
      this.#arriving.delete(id);
      if (await this.bin.use((bin) => bin.lstat(id))) this.#announce();
      else this.#drop([{ id }]);
    }
  }

  #add(id: string, { path, kind, size, version }: WorkspaceEntry, reason: Reason): void {
    const add = this.#sql('INSERT OR IGNORE INTO trash VALUES (?, ?, ?, ?, ?, ?, ?, NULL)');
    add.run(id, path, kind, size, version, reason, Date.now());
  }

  async #measure(id: string): Promise<void> {
    const size = await this.bin.use((bin) => bin.sizeOf(id)).catch(ignoring('ENOENT', 'EACCES'));
    const update = this.#sql('UPDATE trash SET size = ?2 WHERE id = ?1 AND size <> ?2');
    if (update.run(id, size ?? 0).changes > 0) this.#announce();
  }

  async #bringBack({ path, kind }: TrashItem, bin: Folder, from: string): Promise<WorkspacePath> {
    const { root } = this.workspace;
    const home = await this.workspace
      .makeFolder(folderOf(path as WorkspacePath), RESTORE, { restoring: true })
      .then((folder) => root.resolve(folder.path))
      .catch((error: unknown) => {
        const blocked = hasCode(error, 'name-taken', 'not-a-folder', 'outside-workspace');
        if (!blocked) throw error;
        return ROOT;
      });
    for (let nth = 1; ; nth++) {
      const target = childOf(
        home,
        numberedName(nameOf(path), nth, kind === 'folder' ? kind : 'file'),
      );
      const placed = await this.workspace.change(RESTORE, [target], () =>
        root.atName(target, async (folder, name) => {
          if (await folder.lstat(name)) return false;
          await relocate(bin, from, folder, name);
          return true;
        }),
      );
      if (placed) return target;
    }
  }

  #destroy(isGoing: (item: TrashItem) => boolean): Promise<TrashItem[]> {
    return this.#departures(async () => {
      const items = this.items().filter(isGoing);
      if (items.length === 0) return items;
      await this.bin.use((bin) => mapConcurrently(items, 8, ({ id }) => bin.remove(id)));
      // What a power cut brought back without its row would be listed again, as recovered.
      await this.bin.use((bin) => bin.sync());
      this.#drop(items);
      this.removed.emit();
      return items;
    });
  }

  #find(id: string): Deleted {
    const item = this.#sql<TrashItem>(`${ITEMS} WHERE id = ?`).get(id);
    if (item) return item;
    for (const one of loggedDeletions(this.store, this.items(), (one) => one.id === id)) return one;
    throw new HoldallError('not-found', 'That is no longer in the trash');
  }

  #drop(items: { id: string }[]): void {
    if (items.length === 0) return;
    const remove = this.#sql('DELETE FROM trash WHERE id IN (SELECT value FROM json_each(?))');
    remove.run(JSON.stringify(items.map(({ id }) => id)));
    this.#announce();
  }

  #announce(): void {
    for (const topic of ['trash', 'history'] as const) this.core.notices.emit({ topic });
  }
}
