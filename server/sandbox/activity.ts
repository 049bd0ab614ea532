// What Linux tells of running programs. Elsewhere these find nothing.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { MARK_VARIABLE } from './process-tree';
import { orElse } from './usage';

/** Each stays the same for as long as no process runs at all, or makes a call that writes. */
export interface Counters {
  ran: string;
  wrote: number;
}

const OPEN_FOR_WRITING = 0o200;

/** The processes below one, which must be a sandbox's: no process can leave that. */
export class ProcessTree {
  #parents = new Map<string, string>();

  constructor(private readonly root: number) {}

  ids(): string[] {
    const all = new Set(processIds());
    const parentOf = (id: string): string => {
      const known = this.#parents.get(id);
      if (known && (known === '0' || all.has(known))) return known;
      return /^PPid:\s+(\d+)/m.exec(read(`${id}/status`))?.[1] ?? '0';
    };
    this.#parents = new Map([...all].map((id) => [id, parentOf(id)]));
    const tree = new Set([String(this.root)]);
    for (const above of tree)
      for (const [id, parent] of this.#parents) if (parent === above) tree.add(id);
    return [...tree].slice(1);
  }

  /** Nothing where the kernel keeps no count. */
  counters(): Counters | undefined {
    if (!/^[1-9]/.test(read(`${this.root}/schedstat`))) return undefined;
    const ids = this.ids();
    const threads = ids.flatMap((id) => list(`${id}/task`).map((task) => `${id}/task/${task}`));
    const writes = ids.map((id) => Number(/^syscw: (\d+)/m.exec(read(`${id}/io`))?.[1] ?? 0));
    // The page faults of the root's ended children: a whole command can fall between two readings.
    const ended = Number(read(`${this.root}/stat`).split(') ').at(-1)?.split(' ')[8]);
    return {
      ran: [ended, ...threads.map((thread) => read(`${thread}/schedstat`))].join(),
      wrote: writes.reduce((sum, count) => sum + count, ended),
    };
  }
}

/**
 * The files below `folder`, relative to it, that another program has open for writing. Given the
 * processes of `commands`, it passes over those and all others that a command started.
 */
export async function heldOpenBelow(folder: string, commands?: string[]): Promise<Set<string>> {
  const held = new Set<string>();
  for (const id of processIds()) {
    if (id === String(process.pid) || commands?.includes(id)) continue;
    const descriptors = list(`${id}/fd`).map((fd) => `/proc/${id}/fd/${fd}`);
    for (const link of descriptors) {
      const path = orElse(() => readlinkSync(link), '');
      if (!path.startsWith(`${folder}/`)) continue;
      if (!(orElse(() => lstatSync(link).mode, 0) & OPEN_FOR_WRITING)) continue;
      if (commands && read(`${id}/environ`).includes(`${MARK_VARIABLE}=`)) break;
      held.add(path.slice(folder.length + 1));
    }
    if (descriptors.length > 100) await nextTurn();
  }
  return held;
}

function processIds(): string[] {
  return list('').filter((name) => /^\d+$/.test(name));
}

function list(path: string): string[] {
  return orElse(() => readdirSync(`/proc/${path}`), []);
}

function read(path: string): string {
  return orElse(() => readFileSync(`/proc/${path}`, 'latin1'), '');
}
