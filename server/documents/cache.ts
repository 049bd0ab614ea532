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
import { newId } from '#protocol/schema';
import { mapConcurrently } from '../storage/concurrency';
import { ignoring } from '../storage/disk';

const BLOCK_BYTES = 4096;

/** Results as files in a folder of bounded size. Those unused for longest are evicted first. */
export class Cache {
  /** Bytes on disk by name, in order of use. Read from the folder on first use. */
  #sizes?: Promise<Map<string, number>>;
  #total = 0;

  constructor(
    private readonly folder: string,
    private readonly mostBytes: number,
  ) {}

  /** The caller closes it. It stays readable if it is evicted meanwhile. */
  async open(key: string): Promise<FileHandle | undefined> {
    const sizes = await this.#load();
    const size = sizes.get(key);
    if (size === undefined) return undefined;
    sizes.delete(key);
    sizes.set(key, size);
    return open(join(this.folder, key)).catch(ignoring('ENOENT'));
  }

  async put(key: string, bytes: Buffer): Promise<void> {
    const sizes = await this.#load();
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
    this.#forget(sizes, key);
    this.#note(sizes, key, bytes.length);
    for (const [oldest] of sizes) {
      if (this.#total <= this.mostBytes) break;
      this.#forget(sizes, oldest);
      await rm(join(this.folder, oldest), { force: true });
    }
  }

  #note(sizes: Map<string, number>, key: string, bytes: number): void {
    const size = Math.ceil((bytes + 1) / BLOCK_BYTES) * BLOCK_BYTES;
    sizes.set(key, size);
    this.#total += size;
  }

  #forget(sizes: Map<string, number>, key: string): void {
    this.#total -= sizes.get(key) ?? 0;
    sizes.delete(key);
  }

  /** What a crash or an older reader left is counted too, and so is evicted in its turn. */
  #load(): Promise<Map<string, number>> {
    return (this.#sizes ??= (async () => {
      const names = await readdir(this.folder).catch(() => []);
      const found = await mapConcurrently(names, 16, async (name) => {
        const stats = await stat(join(this.folder, name)).catch(() => undefined);
        return stats ? [{ name, size: stats.size, usedAt: stats.atimeMs }] : [];
      });
      const sizes = new Map<string, number>();
      for (const { name, size } of found.flat().sort((a, b) => a.usedAt - b.usedAt)) {
        this.#note(sizes, name, size);
      }
      return sizes;
    })());
  }
}
