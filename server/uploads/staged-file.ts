import type { Stats } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { HoldallError } from '#protocol/errors';
import type { Disk } from '../storage/disk';
import { writeAll, type WritableFile } from '../storage/durable';
import { Digest } from '../workspace/index/digest';
import type { Hashed } from '../workspace/index/hash-index';
import { versionOf } from '../workspace/entries';
import type { Progress } from './records';

/** What lets a closed file be taken up again without reading it through. */
export interface Bookmark {
  digest: Digest;
  version: string;
}

export function stagingDamaged(): HoldallError {
  return new HoldallError('staging-damaged', "The server's part of the file was damaged");
}

/** The start of an upload on disk, with the hashes of exactly those bytes. */
export class StagedFile {
  constructor(
    private readonly disk: Disk,
    private readonly handle: WritableFile,
    readonly digest: Digest,
    /** As our last write left the file. Any other means that something else has been at it. */
    private version?: string,
  ) {}

  /** Keeps as much of what was recorded as is still there and right. */
  static async resume(
    disk: Disk,
    path: string,
    recorded: Progress,
    blockBytes: number,
    bookmark?: Bookmark,
  ): Promise<StagedFile> {
    const handle = await disk.open(path, 'a+');
    try {
      const isAsLeft =
        bookmark?.digest.length === recorded.syncedBytes &&
        bookmark.version === versionOf(await handle.stat());
      if (isAsLeft) return new StagedFile(disk, handle, bookmark.digest, bookmark.version);
      const digest = await soundStart(handle, recorded, blockBytes);
      await handle.truncate(digest.length);
      return new StagedFile(disk, handle, digest, versionOf(await handle.stat()));
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  get bookmark(): Bookmark | undefined {
    return this.version === undefined ? undefined : { digest: this.digest, version: this.version };
  }

  /** After a failure the file is good only for closing. */
  async append(bytes: Uint8Array): Promise<void> {
    this.#assertUntouched();
    const written = writeAll(this.handle, bytes, this.digest.length);
    // The hashing runs while a thread does the writing.
    this.digest.update(bytes);
    await written;
    this.version = versionOf(this.#stat());
  }

  /** Its hashes, and the version that a link to it will have. */
  finish(): Hashed {
    this.#assertUntouched();
    return { ...this.digest.finish(), version: this.version ?? versionOf(this.#stat()) };
  }

  #assertUntouched(): void {
    if (this.version === undefined) return;
    const stats = this.#stat();
    const isAsLeft = stats.nlink === 1 && stats.size === this.digest.length;
    if (!isAsLeft || versionOf(stats) !== this.version) throw stagingDamaged();
  }

  sync(): Promise<void> {
    return this.handle.datasync();
  }

  async close(): Promise<void> {
    await this.handle.close();
  }

  /** An open file's details are in memory, and cost a tenth of asking a thread for them. */
  #stat(): Stats {
    return this.disk.fstatSync(this.handle.fd);
  }
}

/** An unfinished last block is taken on trust here, and checked once it is whole. */
async function soundStart(
  handle: FileHandle,
  { size, syncedBytes, blocks }: Progress,
  blockBytes: number,
): Promise<Digest> {
  const digest = await new Digest(blockBytes, size).read(handle, syncedBytes);
  const firstBad = digest.blocks.findIndex((hash, index) => hash !== blocks[index]);
  if (firstBad < 0) return digest;
  return soundStart(handle, { size, syncedBytes: firstBad * blockBytes, blocks }, blockBytes);
}
