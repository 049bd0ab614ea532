// What Linux tells of running programs. Elsewhere these find nothing.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** Every process of a command inherits this variable, whatever session it moves to. */
export const MARK_VARIABLE = 'HOLDALL_JOB';

const MOST_ROUNDS = 200;
const OPEN_FOR_WRITING = 0o200;

/** A process can end, and a file go, between any two looks at it. */
export function orElse<T>(look: () => T, fallback: T): T {
  try {
    return look();
  } catch {
    return fallback;
  }
}

export function processIds(): number[] {
  return listProc('').map(Number).filter(Boolean);
}

export function listProc(path: string): string[] {
  return orElse(() => readdirSync(`/proc/${path}`), []);
}

export function readProc(path: string): string {
  return orElse(() => readFileSync(`/proc/${path}`, 'latin1'), '');
}

/** A negative id is a process group. One that has already ended is no failure. */
export function kill(id: number): void {
  orElse(() => process.kill(id, 'SIGKILL'), false);
}

/** Ends a process group and all that left it. Resolves once they are gone. `others` are not asked. */
export async function endProcessTree(
  leader: number,
  mark: string,
  others = new Set<number>(),
): Promise<void> {
  kill(-leader);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const survivors = processIds().filter((id) => !others.has(id) && isMarked(id, `${mark}\0`));
    if (survivors.length === 0) return;
    survivors.forEach(kill);
    await sleep(5);
  }
}

/**
 * The files below `folder`, relative to it, that another program has open for writing. Given the
 * processes of `commands`, it passes over those and all others that a command started.
 */
export async function heldOpenBelow(folder: string, commands?: number[]): Promise<Set<string>> {
  const held = new Set<string>();
  for (const id of processIds()) {
    if (id === process.pid || commands?.includes(id)) continue;
    const descriptors = listProc(`${id}/fd`).map((fd) => `/proc/${id}/fd/${fd}`);
    for (const link of descriptors) {
      const path = orElse(() => readlinkSync(link), '');
      if (!path.startsWith(`${folder}/`)) continue;
      if (!(orElse(() => lstatSync(link).mode, 0) & OPEN_FOR_WRITING)) continue;
      if (commands && isMarked(id)) break;
      held.add(path.slice(folder.length + 1));
    }
    if (descriptors.length > 100) await nextTurn();
  }
  return held;
}

function isMarked(id: number, mark = ''): boolean {
  return readProc(`${id}/environ`).includes(`${MARK_VARIABLE}=${mark}`);
}
