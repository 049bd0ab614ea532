import type { FileHandle } from 'node:fs/promises';
import pLimit from 'p-limit';
import { Emitter } from '#protocol/emitter';
import { hasCode, HoldallError } from '#protocol/errors';
import type { TrashItem } from '#protocol/files';
import { numberedName } from '#protocol/names';
import { ancestorsOf, nameOf } from '#protocol/paths';
import { newId } from '#protocol/schema';
import { ignoring } from '../storage/disk';
import type { ReadableFile } from '../storage/durable';
import type { CoreDeps } from '../storage/core-deps';
import { statementsOf, type Statements } from '../storage/sqlite';
import { RESTORE, type Author } from '../workspace/authors';
import { mapConcurrently } from '../storage/concurrency';
import { entryOf, versionOf, type WorkspaceEntry } from '../workspace/entries';
import { Confinement, ifUnreadable } from '../workspace/disk/confinement';
import { Folder } from '../workspace/disk/folder';
import {
  childOf,
  folderOf,
  notFound,
  parsePath,
  ROOT,
  type WorkspacePath,
} from '../workspace/path';
import { failingAt } from '../workspace/reader';
import { copyWhole, needsCopy, putFile, relocate } from '../workspace/disk/transfer';
import type { Workspace } from '../workspace/workspace';
import { versionChanged } from '../workspace/writing';
import {
  fileStateOf,
  modifiedAt,
  type KnownFile,
  type RegularFile,
} from '../workspace/catalogue/file-state';
import type { BlobStore } from './blob-store';
import { SPLIT_ABOVE } from './large-blobs';
import type { Held, VersionReader } from './version-reader';

const DAY_MS = 24 * 60 * 60_000;
/** A deletion that is taken back at once should cost one rename. */
const SHARED_AFTER_MS = 60_000;
const ITEMS = 'SELECT id, path, kind, size, reason, deleted_at AS deletedAt FROM trash';

type Reason = TrashItem['reason'];
type Copy = RegularFile & { hash: string };

/**
 * Deleted and replaced files, each under its id in the state folder. An item's row is written
 * before it arrives and removed after it leaves, so a crash never strands content without a name.
 * A large file soon goes on into the history's store, to share blocks with its other versions.
 */
export class Trash {
  readonly removed = new Emitter();
  /** Keeps an item from being removed while it is on its way out, and the other way round. */
  readonly #departures = pLimit(1);
  readonly #arriving = new Set<string>();
  readonly #sql: Statements;

  constructor(
    private readonly core: CoreDeps,
    private readonly workspace: Workspace,
    private readonly store: { blobs: BlobStore; reader: VersionReader },
    /** Hears of what the owner has removed for good. */
    private readonly onDiscarded: (items: TrashItem[]) => Promise<void>,
    readonly maxDays = 30,
  ) {
    this.#sql = statementsOf(core.database);
  }

  get bytes(): number {
    return this.#sql<number>('SELECT total(size) FROM trash').pluck().get() ?? 0;
  }

  /** By id, the items that the history's store holds. */
  copies(): Map<string, Copy> {
    const rows = this.#sql<[string, string]>('SELECT id, copy FROM trash WHERE copy NOTNULL').raw();
    return new Map(rows.all().map(([id, json]) => [id, JSON.parse(json) as Copy]));
  }

  /** Newest first. */
  items(): TrashItem[] {
    const all = this.#sql<TrashItem>(`${ITEMS} ORDER BY rowid DESC`).all();
    return all.filter(({ id }) => !this.#arriving.has(id));
  }

  /** The item that this version of `path` became when it was deleted. Null fits any folder. */
  idOfDeleted(path: WorkspacePath, version: string | null): string | undefined {
    const query = `SELECT id FROM trash WHERE path = ? AND reason = 'deleted'
      AND coalesce(version = ?, kind = 'folder') ORDER BY rowid DESC`;
    return this.#sql<string>(query).pluck().get(path, version);
  }

  /** The files that were at `path`, oldest first. */
  async holding(path: WorkspacePath): Promise<Held[]> {
    const bin = new Confinement(this.core.disk, this.core.layout.trash);
    const query = `${ITEMS} WHERE path IN (SELECT value FROM json_each(?)) ORDER BY rowid`;
    const items = this.#sql<TrashItem>(query).all(JSON.stringify([...ancestorsOf(path), path]));
    const copies = this.copies();
    const found = await mapConcurrently(
      items,
      8,
      async ({ id, path: top, deletedAt }): Promise<Held[]> => {
        const copy = top === path && copies.get(id);
        if (copy) return [{ state: copy, deletedAt, open: () => this.store.blobs.open(copy.hash) }];
        const place = (id + path.slice(top.length)) as WorkspacePath;
        const stats = await bin
          .atName(place, (folder, name) => folder.lstat(name))
          .catch(ifUnreadable);
        const open = (): Promise<ReadableFile> =>
          bin.atName(place, (folder, name) => folder.openFile(name));
        return stats?.isFile() ? [{ state: fileStateOf(stats), deletedAt, open }] : [];
      },
    );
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

  /** An item that is a file. The caller closes it. */
  async open(id: string): Promise<FileHandle> {
    const item = this.#item(id);
    return this.#departures(async () => {
      await this.#rebuild(item);
      return this.#inBin((bin) => bin.openFile(id));
    }).catch(failingAt(item.path));
  }

  /** Never replaces: if the old name is taken, the item comes back under a numbered one. */
  restore(id: string): Promise<WorkspaceEntry> {
    return this.#departures(async () => {
      const item = this.#item(id);
      const path = await this.#rebuild(item)
        .then(() => this.#bringBack(item))
        .catch(failingAt(item.path));
      this.#forget([item]);
      const entry = await this.workspace.describe(path);
      if (!entry) throw notFound(path);
      return entry;
    });
  }

  async remove(id: string): Promise<void> {
    await this.onDiscarded(await this.#destroy(() => [this.#item(id)]));
  }

  async empty(): Promise<void> {
    await this.onDiscarded(await this.#destroy(() => this.items()));
  }

  /** For room. Unlike what the owner removes, their earlier versions stay. */
  async evict(ids: string[]): Promise<void> {
    const going = new Set(ids);
    if (going.size > 0) await this.#destroy(() => this.items().filter(({ id }) => going.has(id)));
  }

  /** Removes what is too old. */
  prune(now = Date.now()): Promise<void> {
    const old = this.items().filter(({ deletedAt }) => now - deletedAt > this.maxDays * DAY_MS);
    return this.evict(old.map(({ id }) => id));
  }

  /**
   * Drops the rows that a crash left without content. Content is without a row after the database
   * has gone back in time, and gets one under `recovered/`.
   */
  reconcile(): Promise<void> {
    return this.#departures(async () => {
      const [items, copies] = [this.items(), this.copies()];
      const { disk, layout } = this.core;
      const bin = await Folder.open(disk, layout.trash).catch(ignoring('ENOENT'));
      const held = new Set((await bin?.use((bin) => bin.children()))?.map(({ name }) => name));
      for (const id of copies.keys()) if (held.has(id)) this.#setCopy(id, null);
      this.#forget(items.filter(({ id }) => !held.delete(id) && !copies.has(id)));
      for (const id of held) {
        const stats = await this.#inBin((bin) => bin.lstat(id));
        if (stats) this.#add(id, entryOf(parsePath(`recovered/${id}`), stats), 'deleted');
        await this.#measure(id);
        this.#announce();
      }
    });
  }

  /** Hands the large files that fit in `room` to the store. No copy may be removed meanwhile. */
  async shareBlocks(room: number, signal?: AbortSignal, now = Date.now()): Promise<void> {
    const { blobs, reader } = this.store;
    const copies = this.copies();
    for (const { id, path, kind, size, deletedAt } of this.items()) {
      const isDue = kind === 'file' && size > SPLIT_ABOVE && now - deletedAt > SHARED_AFTER_MS;
      if (!isDue || size > room || copies.has(id)) continue;
      const file = await this.#inBin((bin) => bin.openFile(id)).catch(ifUnreadable);
      if (!file) continue;
      try {
        const state = fileStateOf(await file.stat());
        const holdsStill = async (): Promise<boolean> =>
          !signal?.aborted && versionOf(await file.stat()) === state.version;
        const hash = await blobs.large.write(file, state, holdsStill);
        if (!hash) continue;
        blobs.register([{ hash, size: state.size }]);
        // A block that was there already may be damaged.
        await reader.verify({ path, state: { ...state, hash } } as KnownFile);
        await this.#departures(async () => {
          if (!(await holdsStill())) return;
          this.#setCopy(id, { ...state, hash });
          await this.#inBin((bin) => bin.remove(id));
        });
      } finally {
        await file.close();
      }
    }
  }

  /** Makes a file again of an item that the store holds. */
  async #rebuild({ id, path }: TrashItem): Promise<void> {
    const state = this.copies().get(id);
    if (!state) return;
    const content = this.store.reader.read({ path, state } as KnownFile);
    await this.#inBin(async (bin) => {
      await putFile(bin, id, content, { ...state, mtimeMs: modifiedAt(state) });
      await bin.sync();
    });
    this.#setCopy(id, null);
  }

  #setCopy(id: string, state: RegularFile | null): void {
    this.#sql('UPDATE trash SET copy = ? WHERE id = ?').run(state && JSON.stringify(state), id);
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
      await this.#inBin((bin) => bring(bin, id));
      return id;
    } finally {
      this.#arriving.delete(id);
      if (await this.#inBin((bin) => bin.lstat(id))) this.#announce();
      else this.#forget([{ id }]);
    }
  }

  #add(id: string, { path, kind, size, version }: WorkspaceEntry, reason: Reason): void {
    const add = this.#sql('INSERT OR IGNORE INTO trash VALUES (?, ?, ?, ?, ?, ?, ?, NULL)');
    add.run(id, path, kind, size, version, reason, Date.now());
  }

  async #measure(id: string): Promise<void> {
    const size = await this.#inBin((bin) => bin.sizeOf(id)).catch(ignoring('ENOENT', 'EACCES'));
    const update = this.#sql('UPDATE trash SET size = ?2 WHERE id = ?1 AND size <> ?2');
    if (update.run(id, size ?? 0).changes > 0) this.#announce();
  }

  async #bringBack({ id, path, kind }: TrashItem): Promise<WorkspacePath> {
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
          await this.#inBin((bin) => relocate(bin, id, folder, name));
          return true;
        }),
      );
      if (placed) return target;
    }
  }

  #destroy(choose: () => TrashItem[]): Promise<TrashItem[]> {
    return this.#departures(async () => {
      const items = choose();
      if (items.length === 0) return items;
      await this.#inBin((bin) => mapConcurrently(items, 8, ({ id }) => bin.remove(id)));
      // What a power cut brought back without its row would be listed again, as recovered.
      await this.#inBin((bin) => bin.sync());
      this.#forget(items);
      this.removed.emit();
      return items;
    });
  }

  #item(id: string): TrashItem {
    const item = this.#sql<TrashItem>(`${ITEMS} WHERE id = ?`).get(id);
    if (!item) throw new HoldallError('not-found', 'That is no longer in the trash');
    return item;
  }

  #forget(items: { id: string }[]): void {
    if (items.length === 0) return;
    const remove = this.#sql('DELETE FROM trash WHERE id IN (SELECT value FROM json_each(?))');
    remove.run(JSON.stringify(items.map(({ id }) => id)));
    this.#announce();
  }

  #announce(): void {
    this.core.notices.emit({ topic: 'trash' });
  }

  async #inBin<T>(work: (bin: Folder) => Promise<T>): Promise<T> {
    return (await Folder.make(this.core.disk, this.core.layout.trash)).use(work);
  }
}
