import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { ignoring, type Disk } from '../storage/disk';
import { createSmall, readAt, syncFolder } from '../storage/durable';
import type { CoreDeps } from '../storage/core-deps';
import { SMALL_BYTES } from '../workspace/catalogue/file-state';
import { Digest } from '../workspace/index/digest';
import { Folder } from '../workspace/disk/folder';
import type { Progress } from './records';
import { StagedFile, type Bookmark } from './staged-file';

/** The folder of unfinished uploads, each a file named by its id. */
export class Staging {
  readonly #disk: Disk;
  readonly #folder: string;
  readonly #bookmarks = new LRUCache<string, Bookmark>({ max: 256 });

  constructor(
    { disk, layout }: CoreDeps,
    private readonly blockBytes: number,
  ) {
    this.#disk = disk;
    this.#folder = layout.staging;
  }

  pathOf(id: string): string {
    // Ids that differ in case alone must not meet where file names ignore it.
    return join(this.#folder, id.replace(/[A-Z]/g, '^$&'));
  }

  create(id: string, size?: number): Promise<StagedFile> {
    const [disk, path] = [this.#disk, this.pathOf(id)];
    return this.#inFolder(async () => {
      const handle = this.#isSmall(size) ? createSmall(disk, path) : await disk.open(path, 'w');
      return new StagedFile(disk, handle, new Digest(this.blockBytes, size));
    });
  }

  resume(id: string, recorded: Progress): Promise<StagedFile> {
    const bookmark = this.#bookmarks.get(id);
    this.#bookmarks.delete(id);
    return this.#inFolder(() =>
      StagedFile.resume(this.#disk, this.pathOf(id), recorded, this.blockBytes, bookmark),
    );
  }

  /** Spares a link that is cut every few seconds from hashing the file anew each time. */
  remember(id: string, { bookmark }: StagedFile): void {
    if (bookmark) this.#bookmarks.set(id, bookmark);
  }

  async readBlock(id: string, block: number): Promise<Uint8Array> {
    const file = await this.#disk.open(this.pathOf(id), 'r');
    return readAt(file, block * this.blockBytes, this.blockBytes).finally(() => file.close());
  }

  stat(id: string): Promise<Stats | undefined> {
    return this.#disk.lstat(this.pathOf(id)).catch(ignoring('ENOENT'));
  }

  async remove(id: string, size?: number): Promise<void> {
    this.#bookmarks.delete(id);
    try {
      await this.#disk[this.#isSmall(size) ? 'unlinkSync' : 'unlink'](this.pathOf(id));
    } catch (error) {
      ignoring('ENOENT')(error);
    }
  }

  async ids(): Promise<string[]> {
    const names = await this.#disk.readdir(this.#folder).catch(ignoring('ENOENT'));
    return names?.map((name) => name.replaceAll('^', '')) ?? [];
  }

  syncNames(): Promise<void> {
    return this.#inFolder(() => syncFolder(this.#disk, this.#folder));
  }

  #isSmall(size = Infinity): boolean {
    return size <= Math.min(SMALL_BYTES, this.blockBytes);
  }

  /** Makes the folder when it turns out to be missing. */
  async #inFolder<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      ignoring('ENOENT')(error);
      return (await Folder.make(this.#disk, this.#folder)).use(work);
    }
  }
}
