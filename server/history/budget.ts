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
  /** What goes with it. An original in the trash counts as a copy, under its item's id. */
  copies: Blob[];
  isItem?: boolean;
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

function copiesOf(all: Held[]): Blob[] {
  return all.flatMap(({ copies }) => copies);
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
    return this.deps.blobs.bytes + this.deps.trash.bin.bytes;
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
    const needed = new Set([...this.#present(), ...this.#inTrash()]);
    return this.deps.blobs.all().filter(({ hash }) => !needed.has(hash));
  }

  /** Of every content that the workspace, the trash or a change refers to. */
  keptHashes(): string[] {
    const logged = this.deps.changes.lastUses().keys();
    return [...new Set([...logged, ...this.#present(), ...this.#inTrash()])];
  }

  /** For as many of these files, from the first on, as it can. Gives the room that there is then. */
  async makeRoom(files: Sized[]): Promise<number> {
    const { blobs, catalogue, trash } = this.deps;
    const room = await this.room();
    if (!(await this.#isShort(files, room))) return room;
    const announced = this.#announced.get();
    const mayGo = ({ key, lastOf }: Held): boolean =>
      !lastOf || Date.now() > (announced[key]?.at ?? Infinity) + NOTICE_MS;
    const { freed, items } = await catalogue.exclusively(async () => {
      const going = this.#inTheWayOf(files, room, this.#held().filter(mayGo));
      const freed = this.#freedBy(going);
      await blobs.remove(copiesOf(going.filter(({ isItem }) => !isItem)));
      return { freed, items: going.filter(({ isItem }) => isItem) };
    });
    if (items.length === 0) return room + freed;
    await trash.evict(new Set(items.map(({ key }) => key)));
    const theirs = new Set(copiesOf(items).map(({ hash }) => hash));
    await catalogue.exclusively(() =>
      blobs.remove(this.earlier().filter(({ hash }) => theirs.has(hash))),
    );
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
      blobs.remove(copiesOf(this.#enough(among, blobs.bytes - (this.chosen.get() ?? Infinity))));
    const versions = (spared?: Set<string>): Held[] =>
      this.#held(spared).filter(({ lastOf }) => !lastOf);
    await evict(versions());
    if (turns.atWork().length > 0 || blobs.bytes <= (this.chosen.get() ?? Infinity)) return;
    await evict(versions(new Set()));
    const last = this.#held(new Set()).filter(({ isItem }) => !isItem);
    const kept = new Set([...last.map(({ key }) => key), ...this.#inTrash()]);
    const present = blobs.all().filter(({ hash }) => !kept.has(hash));
    blobs.completeAt = undefined;
    const all = [...present.map((copy) => ({ key: copy.hash, copies: [copy], at: 0 })), ...last];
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

  /** In the order to give them up: last copies last, and first what frees the most for the least. */
  #held(spared = this.deps.changes.hashesOf(this.deps.turns.spared())): Held[] {
    const { changes, trash } = this.deps;
    const lastUses = changes.lastUses();
    const hasStrays = this.#hasStrays;
    const lastOf = new Map(trash.logged().map(({ change: c }) => [c.before.hash, c.path]));
    const versions = this.earlier().flatMap((copy): Held | [] => {
      const { hash: key } = copy;
      return spared.has(key) || (hasStrays && !lastUses.has(key))
        ? []
        : { key, copies: [copy], at: lastUses.get(key) ?? 0, lastOf: lastOf.get(key) };
    });
    const [stored, claimed] = [trash.bin.copies(), new Set([...spared, ...this.#present()])];
    const items = trash.items().flatMap(({ id, size, path, deletedAt }): Held | [] => {
      const own = stored.get(id)?.filter(({ hash }) => !claimed.has(hash) && claimed.add(hash));
      const copies = own ?? [{ hash: id, size }];
      return copies[0] ? { key: id, copies, at: deletedAt, lastOf: path, isItem: true } : [];
    });
    const now = Date.now() + YOUNGEST_MS;
    const worthOf = ({ copies, at }: Held): number => bytesOf(copies) * (now - at);
    return [...versions, ...items].sort(
      (a, b) => Number(!!a.lastOf) - Number(!!b.lastOf) || worthOf(b) - worthOf(a),
    );
  }

  #present(): string[] {
    return this.deps.catalogue.entries.hashes().flatMap(([, hash]) => hash ?? []);
  }

  #inTrash(): string[] {
    return [...this.deps.trash.bin.copies().values()].flat().map(({ hash }) => hash);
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
      lacking -= frees(held.copies);
      chosen.add(held);
    }
    for (const held of [...chosen].reverse()) {
      const isShared = held.copies.some(({ hash }) => blobs.large.lists.has(hash));
      if (isShared || lacking + bytesOf(held.copies) > 0) continue;
      lacking += bytesOf(held.copies);
      chosen.delete(held);
    }
    return [...chosen];
  }

  #freedBy(all: Held[]): number {
    return this.deps.blobs.countFreed()(copiesOf(all));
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
