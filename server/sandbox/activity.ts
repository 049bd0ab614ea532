import { listProc, processIds, readProc } from '../storage/processes';

/** Each stays the same for as long as no process runs at all, or makes a call that writes. */
export interface Counters {
  ran: string;
  wrote: number;
}

/** The processes below one, which must be a sandbox's: no process can leave that. */
export class ProcessTree {
  #parents: Map<number, number>;

  /** @param earlier Those that ran before the sandbox did. Asking each for its parent is slow. */
  constructor(
    private readonly root: number,
    earlier: number[] = [],
  ) {
    this.#parents = new Map(earlier.map((id) => [id, 0]));
  }

  ids(): number[] {
    const all = new Set(processIds());
    const parentOf = (id: number): number => {
      const known = this.#parents.get(id);
      if (known !== undefined && (known === 0 || all.has(known))) return known;
      return Number(/^PPid:\s+(\d+)/m.exec(readProc(`${id}/status`))?.[1] ?? 0);
    };
    this.#parents = new Map([...all].map((id) => [id, parentOf(id)]));
    const tree = new Set([this.root]);
    for (const above of tree)
      for (const [id, parent] of this.#parents) if (parent === above) tree.add(id);
    return [...tree].slice(1);
  }

  /** Nothing where the kernel keeps no count. */
  counters(): Counters | undefined {
    if (!/^[1-9]/.test(readProc(`${this.root}/schedstat`))) return undefined;
    const ids = this.ids();
    const threads = ids.flatMap((id) => listProc(`${id}/task`).map((task) => `${id}/task/${task}`));
    const writes = ids.map((id) => Number(/^syscw: (\d+)/m.exec(readProc(`${id}/io`))?.[1] ?? 0));
    // The page faults of the root's ended children: a whole command can fall between two readings.
    const ended = Number(readProc(`${this.root}/stat`).split(') ').at(-1)?.split(' ')[8]);
    return {
      ran: [ended, ...threads.map((thread) => readProc(`${thread}/schedstat`))].join(),
      wrote: writes.reduce((sum, count) => sum + count, ended),
    };
  }
}
