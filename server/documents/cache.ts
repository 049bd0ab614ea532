import { rmSync } from 'node:fs';
import {
  mkdir,
  open,
  readdir,
  rename,
  rm,
  stat,
  writeFile,
  type FileHandle,
} from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { newId } from '#protocol/schema';
import { mapConcurrently } from '../storage/concurrency';
import { ignoring } from '../storage/disk';

const BLOCK_BYTES = 4096;

/** Results as files in a folder of bounded size. Those unused for longest are evicted first. */
export class Cache {
  /** Lengths by name. Read from the folder on first use. */
  #sizes?: Promise<LRUCache<string, number>>;

  constructor(
    private readonly folder: string,
    private readonly mostBytes: number,
    private readonly migrate?: (folder: string) => Promise<void>,
  ) {}

  /** The caller closes it. It stays readable if it is evicted meanwhile. */
  async open(key: string): Promise<FileHandle | undefined> {
    if ((await (this.#sizes ??= this.#load())).get(key) === undefined) return undefined;
    return open(join(this.folder, key)).catch(ignoring('ENOENT'));
  }

  async put(key: string, bytes: Buffer): Promise<void> {
    if (bytes.length >= this.mostBytes) return;
    const sizes = await (this.#sizes ??= this.#load());
    const partial = join(this.folder, `partial-${newId()}`);
    try {
      await mkdir(this.folder, { recursive: true });
      // Synced first, or a power cut could leave a document that has silently lost its end.
      await writeFile(partial, bytes, { flush: true });
      await rename(partial, join(this.folder, key));
    } catch (error) {
      await rm(partial, { force: true });
      throw error;
    }
    sizes.set(key, bytes.length);
  }

  async keepOnly(isWanted: (key: string) => boolean): Promise<void> {
    const sizes = await (this.#sizes ??= this.#load());
    for (const key of [...sizes.keys()].filter((key) => !isWanted(key))) {
      sizes.delete(key);
      await rm(join(this.folder, key), { force: true });
    }
  }

  /** What a crash or an older reader left is counted too, and so is evicted in its turn. */
  async #load(): Promise<LRUCache<string, number>> {
    const sizes = new LRUCache<string, number>({
      maxSize: this.mostBytes,
      sizeCalculation: (length) =>
        Math.min(this.mostBytes, Math.ceil((length + 1) / BLOCK_BYTES) * BLOCK_BYTES),
      dispose: (_, name, why) =>
        why === 'evict' && rmSync(join(this.folder, name), { force: true }),
    });
    await this.migrate?.(this.folder).catch(() => undefined);
    const names = await readdir(this.folder).catch(() => []);
    const found = await mapConcurrently(names, 16, async (name) => {
      const stats = await stat(join(this.folder, name)).catch(() => undefined);
      return stats ? [{ name, size: stats.size, usedAt: stats.atimeMs }] : [];
    });
    for (const { name, size } of found.flat().sort((a, b) => a.usedAt - b.usedAt)) {
      sizes.set(name, size);
    }
    return sizes;
  }
}
