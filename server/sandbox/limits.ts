// The limits that the server itself watches: time and disk. The supervisor has the other two.
import { totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatBytes } from '#protocol/format';
import { MiB } from '#protocol/limits';
import type { Disk } from '../storage/disk';
import { spaceAt } from '../storage/free-space';
import type { CommandLimits } from './job';

const DEFAULT_PROCESSES = 512;
const DISK_INTERVAL_MS = 50;
/** What a command may write on a disk that is full already, so that it can still clear up. */
const GRACE_BYTES = 2 * MiB;

export function limitsOf({ memoryBytes, processes }: Partial<CommandLimits> = {}): CommandLimits {
  const available = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    memoryBytes: memoryBytes ?? Math.round(available / 2),
    processes: processes ?? DEFAULT_PROCESSES,
  };
}

export function describeLimits({ memoryBytes, processes }: CommandLimits): string {
  const sizes = `${formatBytes(memoryBytes)} of memory and ${processes} processes`;
  return `A command gets ${sizes}, a low priority, and the disk down to its reserve`;
}

/** Resolves when the reserve of a folder's disk is about to be eaten into. */
export async function reserveReached(
  disk: Disk,
  folders: string[],
  signal: AbortSignal,
): Promise<void> {
  await Promise.any(
    folders.map(async (folder) => {
      let before = (await spaceAt(disk, folder)).usable;
      const floor = Math.min(0, before - GRACE_BYTES);
      for (;;) {
        await sleep(DISK_INTERVAL_MS, undefined, { signal });
        const { usable } = await spaceAt(disk, folder);
        // A fast writer takes as much again before the next look.
        if (usable - Math.max(0, before - usable) < floor) return;
        before = usable;
      }
    }),
  );
}

/** A time limit that can be held while a command waits for the server. */
export class Countdown {
  #timer: NodeJS.Timeout | undefined;
  #startedAt = 0;

  constructor(
    private leftMs: number,
    private readonly onEnd: () => void,
  ) {}

  start(): void {
    this.#startedAt = performance.now();
    this.#timer = setTimeout(this.onEnd, this.leftMs);
  }

  hold(): void {
    clearTimeout(this.#timer);
    this.leftMs = Math.max(0, this.leftMs - (performance.now() - this.#startedAt));
  }
}
