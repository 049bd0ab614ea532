import type { CoreDeps } from '../storage/core-deps';
import { spaceAt } from '../storage/free-space';
import { reserveFor } from '../storage/reserve';
import type { Setting } from '../storage/settings';
import type { Baseline } from './baseline';
import type { ChangeLog } from './change-log';
import type { Copies, Copy } from './copies';
import type { TurnLog } from './turn-log';

export interface BudgetDeps {
  baseline: Baseline;
  copies: Copies;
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
    return Math.max(0, Math.min(this.#limitWith(usable) - this.deps.copies.bytes, usable));
  }

  /** What is free may be the reserve, just handed back. Evicting would feed whatever took the rest. */
  async isDiskFull(): Promise<boolean> {
    const { disk, layout } = this.core;
    return (await this.#usable()) <= reserveFor(await disk.statfs(layout.state));
  }

  /** Earlier versions, oldest first, but for those of the latest turn and of any still at work. */
  expendable(): Copy[] {
    const { copies, changes, turns } = this.deps;
    const lastUses = changes.lastUses();
    const needed = changes.hashesOf(turns.spared());
    const useOf = ({ hash }: Copy): number => lastUses.get(hash) ?? 0;
    const others = copies.earlier().filter(({ hash }) => !needed.has(hash));
    return others.sort((a, b) => useOf(a) - useOf(b));
  }

  /** Removes the first of `candidates`, until `bytes` are free. */
  evict(candidates: Copy[], bytes: number): Promise<void> {
    return this.deps.copies.remove(firstOf(candidates, bytes));
  }

  /** After the owner has lowered it. Copies of present files go last, the largest first. */
  async enforce(): Promise<void> {
    const { copies, baseline } = this.deps;
    const limit = this.chosen.get() ?? Infinity;
    await this.evict(this.expendable(), copies.bytes - limit);
    if (copies.bytes <= limit || this.deps.turns.atWork().length > 0) return;
    await this.evict(copies.earlier(), copies.bytes - limit);
    const going = firstOf(copies.present(), copies.bytes - limit);
    baseline.forgetCopies(going.map(({ hash }) => hash));
    await copies.remove(going);
  }

  /** Removes the copies that neither a file nor a change refers to. */
  async sweep(): Promise<void> {
    const { copies, changes } = this.deps;
    const earlier = copies.earlier();
    if (earlier.length === 0) return;
    const lastUses = changes.lastUses();
    await copies.remove(earlier.filter(({ hash }) => !lastUses.has(hash)));
  }

  /** Removes every earlier version that no turn at work may need. */
  async clear(): Promise<void> {
    const { copies, changes, turns } = this.deps;
    const needed = changes.hashesOf(turns.atWork());
    await copies.remove(copies.earlier().filter(({ hash }) => !needed.has(hash)));
  }

  #limitWith(usable: number): number {
    return this.chosen.get() ?? Math.floor((usable + this.deps.copies.bytes) / 2);
  }

  async #usable(): Promise<number> {
    return Math.max(0, (await spaceAt(this.core.disk, this.core.layout.state)).usable);
  }
}

function firstOf(copies: Copy[], bytes: number): Copy[] {
  let left = bytes;
  return copies.filter(({ size }) => (left -= size) + size > 0);
}
