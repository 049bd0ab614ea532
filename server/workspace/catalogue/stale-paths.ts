import { setTimeout as sleep } from 'node:timers/promises';
import { TimeSlices } from '../../storage/concurrency';
import type { Confinement } from '../disk/confinement';
import { Region, ROOT, type WorkspacePath } from '../path';
import type { EntryTable } from './entry-table';
import { Scan } from './scan';

const MOST_PATHS = 20_000;
/** A write takes dozens of turns of the event loop, so most of those must be free. */
const PACE = { workMs: 1, restMs: 10 };

/** Where the catalogue may be behind the disk: at these paths, and below them. */
export class StalePaths {
  /** With the number of each one's latest mark. */
  #paths = new Map([[ROOT, 0]]);
  #marks = 0;

  get isEmpty(): boolean {
    return this.#paths.size === 0;
  }

  mark(paths: WorkspacePath[]): void {
    for (const path of paths) this.#paths.set(path, ++this.#marks);
    if (this.#paths.size > MOST_PATHS) this.#paths = new Map([[ROOT, ++this.#marks]]);
  }

  take(): WorkspacePath[] {
    const paths = [...this.#paths.keys()];
    this.#paths.clear();
    return paths;
  }

  /**
   * Drops the known folders in which nothing differs, as after a rename that is recorded already.
   * It records nothing, so no change has to wait for it as for a scan.
   */
  async dropUnchanged(root: Confinement, entries: EntryTable, signal: AbortSignal): Promise<void> {
    const slices = new TimeSlices(PACE.workMs, () => sleep(PACE.restMs, undefined, { signal }));
    const scan = new Scan(root, entries, [], slices);
    const folders = [...this.#paths].filter(([path]) => scan.isKnownFolder(path));
    await scan.look(folders.map(([path]) => path));
    const changed = new Region(scan.found.map(({ path }) => path));
    for (const [path, mark] of folders) {
      if (this.#paths.get(path) === mark && !changed.overlaps(path)) this.#paths.delete(path);
    }
  }
}
