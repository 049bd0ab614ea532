import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { hasCode } from '#protocol/errors';
import { GiB, MiB } from '#protocol/limits';
import { nameOf } from '#protocol/paths';
import type { CoreDeps } from '../storage/core-deps';
import { mapConcurrently } from '../storage/concurrency';
import { ifUnreadable, type Confinement } from '../workspace/disk/confinement';
import { versionOf } from '../workspace/entries';
import type { Folder } from '../workspace/disk/folder';
import { byFolder } from '../workspace/path';
import type { Baseline, KnownFile } from './baseline';
import type { Copies, Copy } from './copies';
import type { TurnLog } from './turn-log';

export interface CopyLimits {
  maxBytes: number;
  maxFileBytes: number;
  /** Copies never take the disk's last bytes, which uploads need more. */
  reserveBytes: number;
}

export const COPY_LIMITS: CopyLimits = {
  maxBytes: 2 * GiB,
  maxFileBytes: 256 * MiB,
  reserveBytes: GiB,
};

/** Present content may not fill the cap: history needs room, and so does the next small file. */
const LIVE_SHARE = { small: 0.85, large: 0.7 };
const FILES_AT_ONCE = 250;
/** File times move in ticks, so two writes this close together can leave the same ones. */
const TICK_MS = 15;

/** Decides which files get a copy, makes the copies, and keeps them within the cap. */
export class Copier {
  readonly #fills = pLimit(1);
  #stopped = false;

  constructor(
    private readonly core: CoreDeps,
    private readonly root: Confinement,
    private readonly stores: { baseline: Baseline; copies: Copies; turns: TurnLog },
    private readonly limits: CopyLimits,
  ) {}

  /** Copies whatever in the baseline has no copy yet. */
  fill(): Promise<void> {
    const { baseline } = this.stores;
    return this.#fills(async () => {
      if (this.#stopped) return;
      const files = baseline.uncopied(this.limits.maxFileBytes);
      await this.copy(files, (batch) => baseline.noteCopies(batch));
    });
  }

  /** Sets the hash of each file that there is room for and that holds still. */
  async copy(files: KnownFile[], onBatch?: (batch: KnownFile[]) => void): Promise<void> {
    const admitted = await this.#admit(files);
    // After this wait, whatever the copies miss will show as a new time.
    if (admitted.some(({ state }) => Date.now() - state.changedAt < TICK_MS)) await sleep(TICK_MS);
    admitted.sort((a, b) => (a.path < b.path ? -1 : 1));
    for (let start = 0; start < admitted.length && !this.#stopped; start += FILES_AT_ONCE) {
      const batch = admitted.slice(start, start + FILES_AT_ONCE);
      await this.#copyBatch(batch);
      onBatch?.(batch);
    }
  }

  /** Removes the copies that neither a file nor a turn refers to. */
  async sweep(): Promise<void> {
    const { copies, turns } = this.stores;
    await copies.discardStrays();
    // A turn makes its copies before it refers to them.
    const history = turns.isAnyOpen() ? [] : copies.history();
    if (history.length === 0) return;
    const lastUse = turns.lastUses();
    await copies.remove(history.filter(({ hash }) => !lastUse.has(hash)));
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#fills(() => undefined);
  }

  /** Smallest first, since that protects the most files. */
  async #admit(files: KnownFile[]): Promise<KnownFile[]> {
    const { maxBytes, maxFileBytes, reserveBytes } = this.limits;
    const { copies } = this.stores;
    const wanted = files.filter(({ state }) => state.size <= maxFileBytes);
    if (wanted.length === 0) return [];
    wanted.sort((a, b) => a.state.size - b.state.size);

    const isRoomy = copies.bytes + bytesOf(wanted) <= maxBytes * LIVE_SHARE.large;
    let live = isRoomy ? 0 : copies.liveBytes();
    const chosen = wanted.filter(({ state: { size } }) => {
      return (live += size) <= maxBytes * LIVE_SHARE[size <= MiB ? 'small' : 'large'];
    });
    await this.#evict(copies.bytes + bytesOf(chosen) - maxBytes);

    const { bavail, bsize } = await this.core.disk.statfs(this.core.layout.state);
    let room = Math.min(maxBytes - copies.bytes, bavail * bsize - reserveBytes);
    return chosen.filter(({ state }) => (room -= state.size) >= 0);
  }

  /** Gives up the history of the oldest turns first, and never that of the latest. */
  async #evict(bytes: number): Promise<void> {
    if (bytes <= 0) return;
    const { copies, turns } = this.stores;
    const lastUse = turns.lastUses();
    const useOf = ({ hash }: Copy): number => lastUse.get(hash) ?? 0;
    const spared = turns.oldestSpared();
    const oldestFirst = copies.history().sort((a, b) => useOf(a) - useOf(b));
    let excess = bytes;
    await copies.remove(
      oldestFirst.filter((copy) => useOf(copy) < spared && (excess -= copy.size) + copy.size > 0),
    );
  }

  async #copyBatch(batch: KnownFile[]): Promise<void> {
    const groups = byFolder(batch, ({ path }) => path);
    const made: Copy[] = [];
    await mapConcurrently(groups, 4, ([path, files]) =>
      this.root
        .inFolder(path, (folder) =>
          mapConcurrently(files, 8, (file) => this.#copyOne(folder, file, made)),
        )
        .catch(ifUnreadable),
    );
    this.stores.copies.register(made);
  }

  async #copyOne(folder: Folder, { path, state }: KnownFile, made: Copy[]): Promise<void> {
    const file = await folder
      .openFile(nameOf(path))
      .catch((error: unknown) => (hasCode(error, 'not-a-file') ? undefined : ifUnreadable(error)));
    if (!file) return;
    try {
      const copy = await this.stores.copies.make(file, state.size);
      made.push(copy);
      if (versionOf(await file.stat()) === state.version) state.hash = copy.hash;
    } finally {
      await file.close();
    }
  }
}

function bytesOf(files: KnownFile[]): number {
  return files.reduce((sum, { state }) => sum + state.size, 0);
}
