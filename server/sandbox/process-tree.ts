import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Every process of a command inherits this variable, whatever session it moves to. */
export const MARK_VARIABLE = 'HOLDALL_JOB';

const MOST_ROUNDS = 200;

/** A negative id is a process group. One that has already ended is no failure. */
export function kill(id: number): void {
  try {
    process.kill(id, 'SIGKILL');
  } catch {
    return;
  }
}

/** Ends a process group and, on Linux, all that left it. Resolves once they are gone. */
export async function endProcessTree(leader: number, mark: string): Promise<void> {
  kill(-leader);
  if (process.platform !== 'linux') return;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const survivors = readdirSync('/proc').filter((id) => /^\d+$/.test(id) && isMarked(id, mark));
    if (survivors.length === 0) return;
    for (const id of survivors) kill(Number(id));
    await sleep(5);
  }
}

function isMarked(id: string, mark: string): boolean {
  try {
    return readFileSync(`/proc/${id}/environ`).includes(`${MARK_VARIABLE}=${mark}\0`);
  } catch {
    return false;
  }
}
