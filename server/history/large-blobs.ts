import { createHash } from 'node:crypto';
import { constants, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { BLOCK_BYTES } from '#protocol/limits';
import { ignoring, type Disk } from '../storage/disk';
import { readAt, type ReadableFile } from '../storage/durable';
import type { RegularFile } from '../workspace/catalogue/file-state';
import { Folder } from '../workspace/disk/folder';
import type { DiskPath } from '../workspace/disk/raw-names';
import { putFile, withPartial } from '../workspace/disk/transfer';
import { hashBlock, hashOf } from '../workspace/index/digest';

/** The BLAKE3 and size of each block. */
export type BlockList = [hash: string, size: number][];
type HoldsStill = () => Promise<boolean>;

/** A smaller file has too few blocks to be worth a sync for each. */
const SPLIT_ABOVE = 4 * BLOCK_BYTES;
const LIST = '.blocks';
const PRIVATE = { mode: 0o600 };

/**
 * The copies that are files: `copies/SHA` whole, or `copies/SHA.blocks`, a list of files in
 * `blocks/` that versions share. Their names say what they are, so they outlast a lost index.
 */
export class LargeBlobs {
  readonly #copies: string;
  readonly #blocks: string;
  #lists?: Map<string, BlockList>;

  constructor(
    private readonly disk: Disk,
    location: string,
  ) {
    [this.#copies, this.#blocks] = [join(location, 'copies'), join(location, 'blocks')];
  }

  /** By the hash of each copy that is in blocks. */
  get lists(): Map<string, BlockList> {
    const listIn = (name: string): BlockList =>
      [...readFileSync(join(this.#copies, name), 'latin1').matchAll(/^(\w{64}) (\d+)$/gm)].map(
        ([, hash = '', size]) => [hash, Number(size)],
      );
    this.#lists ??= new Map(
      namesIn(this.#copies)
        .filter((name) => name.endsWith(LIST))
        .map((name) => [name.slice(0, -LIST.length), listIn(name)]),
    );
    return this.#lists;
  }

  hashes(): string[] {
    const whole = namesIn(this.#copies).filter((name) => /^[\da-f]{64}$/.test(name));
    return [...whole, ...this.lists.keys()];
  }

  sizeOf(hash: string): number {
    const inBlocks = this.lists.get(hash)?.reduce((sum, [, size]) => sum + size, 0);
    return inBlocks ?? statSync(join(this.#copies, hash)).size;
  }

  /** Gives its hash, or nothing if the file changes meanwhile. A hash that is known is believed. */
  async write(
    file: FileHandle,
    state: RegularFile,
    holdsStill: HoldsStill,
  ): Promise<string | undefined> {
    const { disk } = this;
    // A reflink shares blocks by itself, and with the file too.
    const mode =
      state.size > SPLIT_ABOVE ? constants.COPYFILE_FICLONE_FORCE : constants.COPYFILE_FICLONE;
    const copy = async (folder: Folder, partial: DiskPath): Promise<string | undefined> => {
      try {
        await disk.copyFile(`/dev/fd/${file.fd}`, partial, mode);
      } catch (error) {
        if (state.size <= SPLIT_ABOVE) throw error;
        return this.#writeBlocks(folder, file, state, holdsStill);
      }
      await disk.chmod(partial, PRIVATE.mode);
      const made = await disk.open(partial, 'r+');
      try {
        await made.truncate(state.size);
        if (!(await holdsStill())) return undefined;
        const hash = state.hash ?? (await hashOf(made, state.size));
        await made.sync();
        await disk.rename(partial, folder.at(hash));
        await folder.sync();
        return hash;
      } finally {
        await made.close();
      }
    };
    return this.#in(this.#copies, (folder) =>
      withPartial(folder, (partial) => copy(folder, partial)),
    );
  }

  async open(hash: string): Promise<ReadableFile | undefined> {
    const { disk } = this;
    const list = this.lists.get(hash);
    if (!list) return disk.open(join(this.#copies, hash), 'r').catch(ignoring('ENOENT'));
    return {
      read: async (into, offset, length, at) => {
        const [name] = list[Math.floor(at / BLOCK_BYTES)] ?? [];
        const block =
          name && (await disk.open(join(this.#blocks, name), 'r').catch(ignoring('ENOENT')));
        if (!block) return { bytesRead: 0 };
        return block.read(into, offset, length, at % BLOCK_BYTES).finally(() => block.close());
      },
      close: () => Promise.resolve(),
    };
  }

  /** Also removes the blocks that no list names, and unfinished copies. None may be under way. */
  async remove(hashes: string[]): Promise<void> {
    const { lists } = this;
    if (!existsSync(this.#copies)) return;
    await this.#in(this.#copies, async (folder) => {
      for (const hash of hashes) {
        for (const name of [hash, hash + LIST]) await folder.remove(name);
        lists.delete(hash);
      }
      await folder.children();
      await folder.sync();
    });
    if (!existsSync(this.#blocks)) return;
    const named = new Set([...lists.values()].flatMap((list) => list.map(([hash]) => hash)));
    await this.#in(this.#blocks, async (folder) => {
      for (const { name } of await folder.children())
        if (!named.has(name)) await folder.remove(name);
    });
  }

  async #writeBlocks(
    copies: Folder,
    file: FileHandle,
    { size, hash: known }: RegularFile,
    holdsStill: HoldsStill,
  ): Promise<string | undefined> {
    const whole = createHash('sha256');
    const space = Buffer.allocUnsafe(BLOCK_BYTES);
    const list: BlockList = [];
    const isWhole = await this.#in(this.#blocks, async (folder) => {
      for (let at = 0; at < size; at += BLOCK_BYTES) {
        const bytes = await readAt(file, at, Math.min(BLOCK_BYTES, size - at), space);
        if (!(await holdsStill())) return false;
        if (!known) whole.update(bytes);
        const name = hashBlock(bytes);
        list.push([name, bytes.length]);
        if ((await folder.lstat(name))?.size !== bytes.length)
          await putFile(folder, name, bytes, PRIVATE);
      }
      await folder.sync();
      return true;
    });
    if (!isWhole) return undefined;
    const hash = known ?? whole.digest('hex');
    const lines = list.map((block) => `${block.join(' ')}\n`);
    await putFile(copies, hash + LIST, Buffer.from(lines.join('')), PRIVATE);
    await copies.sync();
    this.lists.set(hash, list);
    return hash;
  }

  async #in<T>(location: string, work: (folder: Folder) => Promise<T>): Promise<T> {
    return (await Folder.make(this.disk, location)).use(work);
  }
}

function namesIn(location: string): string[] {
  return existsSync(location) ? readdirSync(location) : [];
}
