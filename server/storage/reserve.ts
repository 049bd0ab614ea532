import { randomBytes } from 'node:crypto';
import { statfsSync, statSync, truncateSync, type StatsFs } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MiB } from '#protocol/limits';

const LARGEST = 16 * MiB;
const SHARE_OF_DISK = 0.05;

export function reserveFor({ blocks, bsize }: StatsFs): number {
  return Math.floor(Math.min(LARGEST, blocks * bsize * SHARE_OF_DISK));
}

/**
 * Room that the server holds in a file, and gives back to itself bit by bit once something has
 * filled the disk. It is enough to start, to end a run, and to delete or undo.
 */
export class Reserve {
  readonly #path: string;

  constructor(private readonly folder: string) {
    this.#path = join(folder, 'reserve');
  }

  /** Keeps a quarter of the reserve's size free. True if the disk was too full for that. */
  draw(): boolean {
    const { free, size } = this.#measure();
    const lacking = size / 4 - free;
    if (lacking <= 0) return false;
    const held = this.#held();
    if (held > 0) truncateSync(this.#path, Math.max(0, Math.floor(held - lacking)));
    return true;
  }

  /** Takes back what was drawn, once the disk can spare it. */
  async refill(): Promise<void> {
    const { free, size } = this.#measure();
    const lacking = size - this.#held();
    if (lacking <= 0 || free < lacking + size) return;
    // Zeros would take no room on a file system that compresses.
    await appendFile(this.#path, Buffer.alloc(lacking, randomBytes(MiB)));
  }

  #held(): number {
    return statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
  }

  #measure(): { free: number; size: number } {
    const stats = statfsSync(this.folder);
    return { free: stats.bavail * stats.bsize, size: reserveFor(stats) };
  }
}
