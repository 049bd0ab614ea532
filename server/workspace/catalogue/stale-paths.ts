import { afterMove, ancestorsOf, isWithin } from '#protocol/paths';
import { ROOT, type Region, type WorkspacePath } from '../path';
import type { Changes, FolderMove } from '../watch/watcher';
import type { EntryTable } from './entry-table';
import { isUntouched } from './file-state';

const MOST_PATHS = 20_000;

/** Where the catalogue may be behind the disk: at these paths, and below them. */
export class StalePaths {
  #paths = new Set([ROOT]);
  #moves: FolderMove[] = [];

  get isEmpty(): boolean {
    return this.#paths.size + this.#moves.length === 0;
  }

  mark(paths: WorkspacePath[]): void {
    for (const path of paths) this.#paths.add(path);
    if (this.#paths.size > MOST_PATHS) this.#paths = new Set([ROOT]);
  }

  hear({ paths, moves }: Changes): void {
    for (const move of moves) {
      if (ancestorsOf(move.from).some((above) => this.#paths.has(above))) this.mark([move.to]);
      this.#moves.push(move);
    }
    this.mark(paths);
  }

  /** A move that is recorded already needs no scan. One in the `held` paths is about to be. */
  take(entries: EntryTable, held?: Region): WorkspacePath[] {
    for (const move of this.#moves.splice(0)) {
      const { from, to, state } = move;
      const isRecorded = isUntouched(entries.get(to)?.state, state);
      const inside = [...this.#paths].filter((path) => isWithin(path, from));
      this.mark(inside.map((path) => afterMove(path, from, to) as WorkspacePath));
      if (held?.holds(to)) this.#moves.push(move);
      else if (!isRecorded) this.mark([from, to]);
    }
    const paths = [...this.#paths];
    this.#paths.clear();
    return paths;
  }
}
