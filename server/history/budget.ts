import type { CoreDeps } from '../storage/core-deps';
import { spaceAt } from '../storage/free-space';
import { reserveFor } from '../storage/reserve';
import type { Setting } from '../storage/settings';
import type { EntryTable } from '../workspace/catalogue/entry-table';
import type { ChangeLog } from './change-log';
import type { Blob, BlobStore } from './blob-store';
import type { TurnLog } from './turn-log';

export interface BudgetDeps {
  entries: EntryTable;
  blobs: BlobStore;
  changes: ChangeLog;
  turns: TurnLog;
}

export function bytesOf(items: { size: number }[]): number {
  return items.reduce((sum, { size }) => sum + size, 0);
}

/**
 * How much the copies may take, and which of them go. A disk that fills up removes none by itself,
 * or one runaway program would cost all history. Removals must not run beside a scan.
 */
export class Budget {
  /** Null follows the disk. */
  readonly chosen: Setting<number | null>;

  constructor(
    private readonly core: CoreDeps,
    private readonly deps: BudgetDeps,
  ) {
    this.chosen = core.settings.define<number | null>('history-budget', null);
  }

  async limit(): Promise<number> {
    return this.#limitWith(await this.#usable());
  }

  /** What new copies may take without any other going. */
  async room(): Promise<number> {
    const usable = await this.#usable();
    return Math.max(0, Math.min(this.#limitWith(usable) - this.deps.blobs.bytes, usable));
  }

  /** What is free may be the reserve, just handed back. Evicting would feed whatever took the rest. */
  async isDiskFull(): Promise<boolean> {
    const { disk, layout } = this.core;
    return (await this.#usable()) <= reserveFor(await disk.statfs(layout.state));
  }

  /** The copies that are no present file's content. */
  earlier(): Blob[] {
    const present = new Set(this.deps.entries.hashes().map(([, hash]) => hash));
    return this.deps.blobs.all().filter(({ hash }) => !present.has(hash));
  }

  /** Earlier versions, oldest first, but for those of the latest turn and of any still at work. */
  expendable(): Blob[] {
    const { changes, turns } = this.deps;
    const lastUses = changes.lastUses();
    const needed = changes.hashesOf(turns.spared());
    const useOf = ({ hash }: Blob): number => lastUses.get(hash) ?? 0;
    const others = this.earlier().filter(({ hash }) => !needed.has(hash));
    return others.sort((a, b) => useOf(a) - useOf(b));
  }

  /** Removes the first of `candidates`, until `bytes` are free. */
  evict(candidates: Blob[], bytes: number): Promise<void> {
    return this.deps.blobs.remove(firstOf(candidates, bytes));
  }

  /** After the owner has lowered it. Copies of present files go last, the largest first. */
  async enforce(): Promise<void> {
    const { blobs } = this.deps;
    const limit = this.chosen.get() ?? Infinity;
    await this.evict(this.expendable(), blobs.bytes - limit);
    if (blobs.bytes <= limit || this.deps.turns.atWork().length > 0) return;
    await this.evict(this.earlier(), blobs.bytes - limit);
    const going = firstOf(blobs.all(), blobs.bytes - limit);
    await blobs.remove(going);
    blobs.lost.emit();
  }

  /** Removes the copies that neither a file nor a change refers to. */
  async sweep(): Promise<void> {
    const { blobs, changes } = this.deps;
    const earlier = this.earlier();
    if (earlier.length === 0) return;
    const lastUses = changes.lastUses();
    await blobs.remove(earlier.filter(({ hash }) => !lastUses.has(hash)));
  }

  /** Removes every earlier version that no turn at work may need. */
  async clear(): Promise<void> {
    const { blobs, changes, turns } = this.deps;
    const needed = changes.hashesOf(turns.atWork());
    await blobs.remove(this.earlier().filter(({ hash }) => !needed.has(hash)));
  }

  #limitWith(usable: number): number {
    return this.chosen.get() ?? Math.floor((usable + this.deps.blobs.bytes) / 2);
  }

  async #usable(): Promise<number> {
    return Math.max(0, (await spaceAt(this.core.disk, this.core.layout.state)).usable);
  }
}

function firstOf(copies: Blob[], bytes: number): Blob[] {
  let left = bytes;
  return copies.filter(({ size }) => (left -= size) + size > 0);
}
