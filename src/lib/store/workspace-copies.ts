import type { IDBPObjectStore } from 'idb';
import { HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import { afterMove, isWithin } from '#protocol/paths';
import type { Schema } from './schema';
import type { Store } from './store';
import { transact } from './transaction';
import { COPY_INDEX_KEY, readCopyIndex, toCopyIndex } from './workspace-cache';
import type { CachedFile, CopyIndex } from './workspace-records';

export const COPIES_CAP_BYTES = 250_000_000;

type Files = IDBPObjectStore<Schema, ('meta' | 'files')[], 'files', 'readwrite'>;

/** Offline copies of files, within a cap. The least recently opened are evicted, but never kept ones. */
export class CopyStore {
  constructor(
    private readonly store: Store,
    private readonly capBytes: number = COPIES_CAP_BYTES,
    private readonly now: () => number = Date.now,
  ) {}

  index(): Promise<CopyIndex> {
    return readCopyIndex(this.store);
  }

  /** Reads a copy and counts that as a use. */
  open(path: string): Promise<CachedFile | undefined> {
    return this.#change((index, files) => {
      const record = index.get(path);
      if (record) record.usedAt = this.now();
      return files.get(path);
    });
  }

  /** Throws, and changes nothing, if the kept files leave no room for it. */
  put(path: string, file: CachedFile, options: { keep?: boolean } = {}): Promise<void> {
    const storedBytes = sizeOf(file);
    return this.#change(async (index, files) => {
      const evicted = this.#toEvict(index, path, storedBytes);
      const kept = options.keep ?? index.get(path)?.kept ?? false;
      index.set(path, { version: file.version, storedBytes, usedAt: this.now(), kept });
      for (const other of evicted) index.delete(other);
      await Promise.all([...evicted.map((other) => files.delete(other)), files.put(file, path)]);
    });
  }

  async assertRoom(path: string, bytes: number): Promise<void> {
    this.#toEvict(await this.index(), path, bytes);
  }

  /** The copy stays until its room is needed. */
  stopKeeping(path: string): Promise<void> {
    return this.#change(async (index) => {
      const record = index.get(path);
      if (record) record.kept = false;
    });
  }

  move(from: string, to: string): Promise<void> {
    return this.#change(async (index, files) => {
      for (const [path, record] of [...index].filter(([path]) => isWithin(path, from))) {
        const file = await files.get(path);
        await files.delete(path);
        index.delete(path);
        if (!file) continue;
        await files.put(file, afterMove(path, from, to));
        index.set(afterMove(path, from, to), record);
      }
    });
  }

  drop(isGone: (path: string) => boolean): Promise<void> {
    return this.#change(async (index, files) => {
      const gone = [...index.keys()].filter(isGone);
      for (const path of gone) index.delete(path);
      await Promise.all(gone.map((path) => files.delete(path)));
    });
  }

  #toEvict(index: CopyIndex, path: string, bytes: number): string[] {
    const others = [...index].filter(([other]) => other !== path);
    let excess = others.reduce(
      (sum, [, record]) => sum + record.storedBytes,
      bytes - this.capBytes,
    );
    const evicted: string[] = [];
    for (const [other, record] of others.sort(([, a], [, b]) => a.usedAt - b.usedAt)) {
      if (excess <= 0 || record.kept) continue;
      excess -= record.storedBytes;
      evicted.push(other);
    }
    if (excess <= 0) return evicted;
    const cap = formatBytes(this.capBytes);
    const message = `Files kept offline can take ${cap} in all, and this one is ${formatBytes(excess)} over`;
    throw new HoldallError('too-large', message);
  }

  #change<T>(work: (index: CopyIndex, files: Files) => Promise<T>): Promise<T> {
    return transact(this.store, ['meta', 'files'], async (transaction) => {
      const meta = transaction.objectStore('meta');
      const index = toCopyIndex(await meta.get(COPY_INDEX_KEY));
      const result = await work(index, transaction.objectStore('files'));
      await meta.put(index, COPY_INDEX_KEY);
      return result;
    });
  }
}

function sizeOf({ bytes, text, preview }: CachedFile): number {
  const made =
    (preview?.bytes?.byteLength ?? 0) +
    (preview?.kind === 'picture' ? 0 : (preview?.content.length ?? 0));
  return (bytes?.byteLength ?? 0) + (text?.content.length ?? 0) + made;
}
