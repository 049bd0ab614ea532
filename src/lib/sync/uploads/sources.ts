import type { HoldallError } from '#protocol/errors';
import { readBlock } from '$lib/store/blocks';
import type { SavedBlock, FileBytes, UploadRecord } from '$lib/store/records';
import type { Platform } from '../platform';
import { bytesOf, sizeOf, type Bytes } from './content';
import { hashBlock } from './hasher';
import { closedEarly, lost } from './lost-files';

/** Blocks kept after reading, so that hashing and sending share one read. */
const CACHED_BLOCKS = 12;

interface Original {
  file: FileBytes;
  /** Each block is hashed once, so whatever is read later must be the same version. */
  hashes: (Promise<string> | undefined)[];
}

/** Gives an upload's blocks: from the original while this tab has it, else from the saved copy. */
export class Sources {
  readonly #originals = new Map<string, Original>();
  readonly #cache = new Map<string, { uploadId: string; bytes: Promise<Bytes>; length: number }>();
  #cachedBytes = 0;

  constructor(private readonly platform: Platform) {}

  add(uploadId: string, file: FileBytes): void {
    this.#originals.set(uploadId, { file, hashes: [] });
  }

  hasOriginal(uploadId: string): boolean {
    return this.#originals.has(uploadId);
  }

  /** Lets go of the originals, and their cached blocks, that are no longer needed. */
  keepOnly(isNeeded: (uploadId: string) => boolean): void {
    for (const id of this.#originals.keys()) if (!isNeeded(id)) this.#originals.delete(id);
    for (const [key, { uploadId }] of this.#cache)
      if (!this.hasOriginal(uploadId)) this.#evict(key);
  }

  blockCount({ size }: UploadRecord): number {
    return Math.ceil(size / this.platform.blockBytes);
  }

  /** True from the moment that the block is first asked for. */
  isHashed(upload: UploadRecord, block: number): boolean {
    return this.#originals.get(upload.id)?.hashes[block] !== undefined;
  }

  /** The block as it should be stored. Rejects if the original cannot be read. */
  async blockToSave(upload: UploadRecord, block: number, asSlice: boolean): Promise<SavedBlock> {
    const { file } = this.#originalOf(upload);
    const read = (): Promise<Bytes> => this.#readOriginal(upload, block);
    const data = asSlice ? this.#slice(file, block) : await read();
    // Past the cache, where it would push out the sender's blocks.
    let spent: Bytes | undefined;
    const hash = await this.#hashOnce(upload, block, async () =>
      ArrayBuffer.isView(data) ? data : (spent = await read()),
    );
    if (spent) this.platform.memory.recycle(spent);
    return { hash, data };
  }

  /** For the one sender of an upload, once it has no more use for a block's bytes. */
  release({ id }: UploadRecord, block: number): void {
    const key = `${id}/${block}`;
    const isCopy = !ArrayBuffer.isView(this.#originals.get(id)?.file);
    if (isCopy)
      this.#cache.get(key)?.bytes.then(
        (bytes) => this.platform.memory.recycle(bytes),
        () => undefined,
      );
    this.#evict(key);
  }

  async hash(upload: UploadRecord, block: number): Promise<string> {
    try {
      return await this.#hashOnce(upload, block, () => this.#readCached(upload, block));
    } catch {
      return (await this.#savedBlock(upload, block)).hash;
    }
  }

  /** `expectedHash` is for after a mismatch: it tells a bad source from a bad link. */
  async read(upload: UploadRecord, block: number, expectedHash?: string): Promise<Bytes> {
    const isRight = async (bytes: Bytes | undefined): Promise<boolean> =>
      bytes?.length === this.#lengthOf(upload, block) &&
      (!expectedHash || (await hashBlock(bytes)) === expectedHash);

    const fresh = await this.#readCached(upload, block).catch(() => undefined);
    if (fresh && (await isRight(fresh))) return fresh;
    const { data } = await this.#savedBlock(upload, block);
    const saved = await bytesOf(data).catch(() => undefined);
    if (saved && (await isRight(saved))) return saved;
    throw this.hasOriginal(upload.id)
      ? changed(upload)
      : lost(`This device's copy of ${upload.name} is damaged`);
  }

  async #savedBlock(upload: UploadRecord, block: number): Promise<SavedBlock> {
    if (upload.bytes) {
      const data = this.#slice(upload.bytes, block);
      return { data, hash: await hashBlock(await bytesOf(data)) };
    }
    const copy = await readBlock(this.platform.store, upload.id, block);
    if (copy) return copy;
    throw this.hasOriginal(upload.id) ? changed(upload) : closedEarly(upload);
  }

  async #hashOnce(
    upload: UploadRecord,
    block: number,
    read: () => Promise<Bytes>,
  ): Promise<string> {
    const { hashes } = this.#originalOf(upload);
    return (hashes[block] ??= read().then(hashBlock, (error) => {
      hashes[block] = undefined;
      throw error;
    }));
  }

  async #readOriginal(upload: UploadRecord, block: number): Promise<Bytes> {
    const part = this.#slice(this.#originalOf(upload).file, block);
    const bytes = ArrayBuffer.isView(part) ? part : await this.platform.memory.read(part);
    if (bytes.length === this.#lengthOf(upload, block)) return bytes;
    throw lost(`${upload.name} has changed in size`);
  }

  #readCached(upload: UploadRecord, block: number): Promise<Bytes> {
    const key = `${upload.id}/${block}`;
    const cached = this.#cache.get(key);
    if (cached) return cached.bytes;

    const length = this.#lengthOf(upload, block);
    const bytes = this.#readOriginal(upload, block);
    this.#cache.set(key, { uploadId: upload.id, bytes, length });
    this.#cachedBytes += length;
    // A drive or a network share may come back, and Retry must then read it again.
    bytes.catch(() => this.#evict(key));
    for (const oldest of this.#cache.keys()) {
      if (this.#cachedBytes <= CACHED_BLOCKS * this.platform.blockBytes) break;
      this.#evict(oldest);
    }
    return bytes;
  }

  #evict(key: string): void {
    this.#cachedBytes -= this.#cache.get(key)?.length ?? 0;
    this.#cache.delete(key);
  }

  #originalOf(upload: UploadRecord): Original {
    const original = this.#originals.get(upload.id);
    if (!original) throw lost(`${upload.name} is not open in this tab`);
    return original;
  }

  #slice(file: FileBytes, block: number): FileBytes {
    const { blockBytes } = this.platform;
    return sizeOf(file) <= blockBytes
      ? file
      : file.slice(block * blockBytes, (block + 1) * blockBytes);
  }

  #lengthOf({ size }: UploadRecord, block: number): number {
    return Math.min(this.platform.blockBytes, size - block * this.platform.blockBytes);
  }
}

function changed({ name }: UploadRecord): HoldallError {
  return lost(`${name} was changed, moved or deleted while it was being read`);
}
