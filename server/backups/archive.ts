// A backup is a gzipped tar of `.agents/`, between two entries of our own. What changed while it was
// made comes again further on, and replaces the earlier entry.
import type { Hash } from 'node:crypto';
import type { Header } from 'tar-stream';

export const FORMAT = 1;
/** The first entry: `Opening`, as JSON. */
export const OPENING = 'holdall-backup.json';
/** Its content is the name of an earlier entry that has gone since. */
export const REMOVED = 'holdall-removed';
/** The last entry: the SHA-256 of all before it. */
export const CLOSING = 'holdall-backup.sha256';

export interface Opening {
  format: number;
  /** The version of the server's database. */
  database: number;
  madeAt: number;
}

export type Entry = Pick<Header, 'name' | 'type' | 'mode' | 'size'> & { linkname?: string };

export function addToSum(sum: Hash, { name, type, mode, size, linkname }: Entry): void {
  sum.update(JSON.stringify([name, type, mode, size, linkname ?? null]));
}
