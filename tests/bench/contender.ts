import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Link } from '../support/link';
import { sha256Of } from '../support/uploads';

export interface Contender {
  link?: Link;
  /** Gives the milliseconds taken, having checked what arrived. */
  upload(paths: string[]): Promise<number>;
  /** Removes what has arrived. */
  clear(): Promise<void>;
}

/** So that nobody pays for the writes and the clean-up that another has left behind. */
export async function settle() {
  execFileSync('sync');
  await sleep(500);
}

export async function assertSameContents(arrived: string[], sent: string[]) {
  const hashesOf = async (paths: string[]) => {
    const hashes = [];
    for (const path of paths) hashes.push(await sha256Of(path));
    return hashes.sort();
  };
  deepStrictEqual(await hashesOf(arrived), await hashesOf(sent), 'What arrived is not what left');
}
