import { HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import { MiB } from '#protocol/limits';
import type { Disk } from './disk';

/** Left free for the database, and for whatever else the machine does. */
const LARGEST_RESERVE = 256 * MiB;
const RESERVED_SHARE = 0.01;

/** What is free on the mount that holds `path`, and how much of that uploads may take (U8). */
export async function spaceAt(
  disk: Disk,
  path: Parameters<Disk['statfs']>[0],
): Promise<{ free: number; usable: number }> {
  const { blocks, bavail, bsize } = await disk.statfs(path);
  const free = bavail * bsize;
  return { free, usable: free - Math.min(LARGEST_RESERVE, blocks * bsize * RESERVED_SHARE) };
}

export function assertFits(bytes: number, usable: number, advice?: () => string): void {
  const room = Math.max(0, usable);
  if (bytes <= room) return;
  const figures = `${formatBytes(bytes)} needed, ${formatBytes(room)} free`;
  throw new HoldallError(
    'disk-full',
    `The server's disk is too full: ${figures}${advice?.() ?? ''}`,
  );
}
