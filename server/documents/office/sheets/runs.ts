import { addressOf, type Position } from './sheet';

export interface Run<T> {
  first: Position;
  last: Position;
  kind: T;
}

/** Gathers like cells into rectangles, so that each is told of once. Cells come row after row. */
export class Runs<T> {
  readonly #columns: Run<T>[] = [];
  readonly #latest: (Run<T> | undefined)[] = [];

  add({ row, column }: Position, kind: T): void {
    const above = this.#latest[column];
    if (above?.kind === kind && above.last.row === row - 1) above.last.row = row;
    else {
      const run = { first: { row, column }, last: { row, column }, kind };
      this.#columns.push((this.#latest[column] = run));
    }
  }

  list(): Run<T>[] {
    const runs: Run<T>[] = [];
    for (const { first, last, kind } of this.#columns) {
      const left = runs.at(-1);
      const isBeside = left?.first.row === first.row && left.last.column === first.column - 1;
      if (isBeside && left.kind === kind && left.last.row === last.row) left.last = last;
      else runs.push({ first, last, kind });
    }
    return runs;
  }
}

export function rangeOf({ first, last }: Omit<Run<unknown>, 'kind'>): string {
  const [from, to] = [addressOf(first), addressOf(last)];
  return from === to ? from : `${from}:${to}`;
}
