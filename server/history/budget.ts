import { Emitter } from '#protocol/emitter';
import { formatCount } from '#protocol/format';
import type { CoreDeps } from '../storage/core-deps';
import { spaceAt } from '../storage/free-space';
import { reserveFor } from '../storage/reserve';
import { lastRestore } from '../storage/restored';
import type { Setting } from '../storage/settings';
import type { Catalogue } from '../workspace/catalogue/catalogue';
import type { Blob, BlobStore } from './blob-store';
import type { ChangeLog } from './change-log';
import { deletedFiles } from './deleted-files';
import type { Trash } from './trash';
import type { TurnLog } from './turn-log';

export interface BudgetDeps {
  catalogue: Catalogue;
  blobs: BlobStore;
  changes: ChangeLog;
  turns: TurnLog;
  trash: Trash;
}

/** A copy by its hash, or an item of the trash by its id. */
interface Held {
  key: string;
  size: number;
  isInTrash?: boolean;
  /** The hash of the copy that holds an item of the trash. */
  copy?: string;
  /** The path of the deleted file or folder that this is all that is left of. */
  lastOf?: string;
  /** When it was last part of the workspace. */
  at: number;
}

const NOTICE_DAYS = 3;
const NOTICE_MS = NOTICE_DAYS * 24 * 60 * 60_000;
/** Added to every age, so that among recent versions size still counts. */
const YOUNGEST_MS = 60 * 60_000;
const NAMED = 3;

type Sized = { size: number };

export function bytesOf(items: Sized[]): number {
  return items.reduce((sum, { size }) => sum + size, 0);
}

/**
 * How much the copies and the trash may take together, and what goes. Things go only to make room
 * for copies of present files: if a full disk removed any, one runaway program would cost them all.
 */
export class Budget {
  /** Null follows the disk. */
  readonly chosen: Setting<number | null>;
  readonly warned = new Emitter();
  /** By key, the last copies that the owner has been told will go, and when they were told. */
  readonly #announced: Setting<Record<string, { path: string; at: number }>>;

  constructor(
    private readonly core: CoreDeps,
    private readonly deps: BudgetDeps,
  ) {
    this.chosen = core.settings.define<number | null>('history-budget', null);
    this.#announced = core.settings.define('history-announced', {});
  }

  get bytes(): number {
    const { blobs, trash } = this.deps;
    return blobs.bytes + trash.bytes - bytesOf([...trash.copies().values()]);
  }

  get warning(): string | undefined {
    const paths = Object.values(this.#announced.get()).map(({ path }) => path);
    if (paths.length === 0) return undefined;
    const more = paths.length > NAMED ? ` and ${formatCount(paths.length - NAMED, 'other')}` : '';
    return (
      `The history is out of room, so within ${NOTICE_DAYS} days these leave the trash for good: ` +
      `${paths.slice(0, NAMED).join(', ')}${more}. Restore them, or raise the budget in Settings > Files.`
    );
  }

  async limit(usable?: number): Promise<number> {
    return this.chosen.get() ?? Math.floor(((usable ?? (await this.spareDisk())) + this.bytes) / 2);
  }

  async spareDisk(): Promise<number> {
    return Math.max(0, (await spaceAt(this.core.disk, this.core.layout.state)).usable);
  }

  /** What new copies may take without anything going. */
  async room(): Promise<number> {
    const usable = await this.spareDisk();
    return Math.max(0, Math.min((await this.limit(usable)) - this.bytes, usable));
  }

  /** The copies that hold neither a present file nor an item of the trash. */
  earlier(): Blob[] {
    const present = new Set(this.deps.catalogue.entries.hashes().map(([, hash]) => hash));
    for (const { hash } of this.deps.trash.copies().values()) present.add(hash);
    return this.deps.blobs.all().filter(({ hash }) => !present.has(hash));
  }

  /** For as many of these files, from the first on, as it can. Gives the room that there is then. */
  async makeRoom(files: Sized[]): Promise<number> {
    const { catalogue, trash } = this.deps;
    const room = await this.room();
    if (!(await this.#isShort(files, room))) return room;
    const announced = this.#announced.get();
    const mayGo = ({ key, lastOf }: Held): boolean =>
      !lastOf || Date.now() > (announced[key]?.at ?? Infinity) + NOTICE_MS;
    const { freed, fromTrash } = await catalogue.exclusively(async () => {
      const going = this.#inTheWayOf(files, room, this.#held().filter(mayGo));
      const freed = this.#freedBy(going);
      await this.#remove(going.filter(({ isInTrash }) => !isInTrash));
      return { freed, fromTrash: going.filter(({ isInTrash }) => isInTrash) };
    });
    await trash.evict(fromTrash.map(({ key }) => key));
    const theirs = new Set(fromTrash.flatMap(({ copy }) => copy ?? []));
    if (theirs.size > 0) {
      await catalogue.exclusively(() =>
        this.deps.blobs.remove(this.earlier().filter(({ hash }) => theirs.has(hash))),
      );
    }
    return room + freed;
  }

  /** Tells the owner which last copies are to go for these files, which still lack one. */
  async announce(files: Sized[]): Promise<void> {
    const before = this.#announced.get();
    const room = await this.room();
    const isShort = await this.#isShort(files, room);
    const going = isShort ? this.#inTheWayOf(files, room, this.#held()) : [];
    const now = going.flatMap(({ key, lastOf: path }) => {
      return path ? [[key, before[key] ?? { path, at: Date.now() }] as const] : [];
    });
    if (now.length === Object.keys(before).length && now.every(([key]) => before[key])) return;
    this.#announced.set(Object.fromEntries(now));
    this.warned.emit();
  }

  /** After the owner has lowered it. What is in the trash stays, and last copies go last. */
  async enforce(): Promise<void> {
    const { blobs, turns } = this.deps;
    const evict = (among: Held[]): Promise<void> =>
      this.#remove(this.#enough(among, blobs.bytes - (this.chosen.get() ?? Infinity)));
    const versions = (spared?: Set<string>): Held[] =>
      this.#held(spared).filter(({ lastOf }) => !lastOf);
    await evict(versions());
    if (turns.atWork().length > 0 || blobs.bytes <= (this.chosen.get() ?? Infinity)) return;
    await evict(versions(new Set()));
    const last = this.#held(new Set()).filter(({ isInTrash }) => !isInTrash);
    const kept = new Set(last.map(({ key }) => key));
    for (const { hash } of this.deps.trash.copies().values()) kept.add(hash);
    const present = blobs.all().filter(({ hash }) => !kept.has(hash));
    blobs.completeAt = undefined;
    const all = [...present.map(({ hash, size }) => ({ key: hash, size, at: 0 })), ...last];
    await evict(all).finally(() => blobs.lost.emit());
  }

  /** Removes the copies that neither a file nor a change refers to. */
  async sweep(): Promise<void> {
    if (this.#hasStrays) return;
    const lastUses = this.deps.changes.lastUses();
    await this.deps.blobs.remove(this.earlier().filter(({ hash }) => !lastUses.has(hash)));
  }

  /** Removes every earlier version that no turn at work may need. */
  async clear(): Promise<void> {
    const { blobs, changes, turns } = this.deps;
    const needed = changes.hashesOf(turns.atWork());
    await blobs.remove(this.earlier().filter(({ hash }) => !needed.has(hash)));
  }

  /**
   * In the order to give them up: copies of what the trash holds too, then earlier versions, then
   * last copies. Within each, what is large and old frees the most for the least.
   */
  #held(spared = this.deps.changes.hashesOf(this.deps.turns.spared())): Held[] {
    const { catalogue, changes, trash } = this.deps;
    const lastUses = changes.lastUses();
    const hasStrays = this.#hasStrays;
    const [lastOf, doubled] = [new Map<string, string>(), new Set<string>()];
    for (const { path, before, isInTrash } of deletedFiles(this.deps)) {
      if (isInTrash) doubled.add(before.hash);
      else lastOf.set(before.hash, path);
    }
    const copies = this.earlier().flatMap(({ hash: key, size }): Held | [] => {
      return spared.has(key) || (hasStrays && !lastUses.has(key))
        ? []
        : { key, size, at: lastUses.get(key) ?? 0, lastOf: lastOf.get(key) };
    });
    const inStore = trash.copies();
    const items = trash.items().flatMap(({ id, size, path, deletedAt }): Held | [] => {
      const copy = inStore.get(id)?.hash;
      // To give it up would free nothing.
      if (copy && (spared.has(copy) || catalogue.entries.withHash(copy).length > 0)) return [];
      return { key: id, size, copy, at: deletedAt, lastOf: path, isInTrash: true };
    });
    const now = Date.now() + YOUNGEST_MS;
    const costOf = (held: Held): number => (held.lastOf ? 2 : doubled.has(held.key) ? 0 : 1);
    const worthOf = ({ size, at }: Held): number => size * (now - at);
    return [...copies, ...items].sort((a, b) => costOf(a) - costOf(b) || worthOf(b) - worthOf(a));
  }

  #inTheWayOf(files: Sized[], room: number, among: Held[]): Held[] {
    let left = room + this.#freedBy(among);
    const fitting = files.filter(({ size }) => (left -= size) >= 0);
    return this.#enough(among, bytesOf(fitting) - room);
  }

  /** The first of them that free `bytes`, less those that the last one makes needless. */
  #enough(among: Held[], bytes: number): Held[] {
    const { blobs } = this.deps;
    const frees = blobs.countFreed();
    const chosen = new Set<Held>();
    let lacking = bytes;
    for (const held of among) {
      if (lacking <= 0) break;
      lacking -= frees(held.copy ?? held.key, held.size);
      chosen.add(held);
    }
    for (const held of [...chosen].reverse()) {
      if (lacking + held.size > 0 || blobs.large.lists.has(held.copy ?? held.key)) continue;
      lacking += held.size;
      chosen.delete(held);
    }
    return [...chosen];
  }

  #freedBy(all: Held[]): number {
    const frees = this.deps.blobs.countFreed();
    return all.reduce((sum, { key, copy, size }) => sum + frees(copy ?? key, size), 0);
  }

  async #remove(copies: Held[]): Promise<void> {
    if (copies.length === 0) return;
    await this.deps.blobs.remove(copies.map(({ key, size }) => ({ hash: key, size })));
  }

  /** Not on a full disk, where what is free is the reserve: evicting would feed what took the rest. */
  async #isShort(files: Sized[], room: number): Promise<boolean> {
    const { disk, layout } = this.core;
    if (bytesOf(files) <= room) return false;
    return (await this.spareDisk()) > reserveFor(await disk.statfs(layout.state));
  }

  /** A copy without a record may then be the last of something. */
  get #hasStrays(): boolean {
    return !!lastRestore(this.core.settings).get()?.hasStrays;
  }
}
