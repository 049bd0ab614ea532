import { AS_TEXT } from '#protocol/sheet-rows';
import { addressOf, type Position, type Sheet } from './sheet';

const LIKE_A_VALUE = /^(?:[-(\p{Sc} ]*\d[-\d.,:%) \p{Sc}]*|TRUE|FALSE)$/u;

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

/** Cells of text that would pass for a number, a date or a truth value, though no sum counts them. */
export class ValuesAsText {
  readonly #runs = new Runs<string>();

  add(at: Position, text: string): void {
    if (LIKE_A_VALUE.test(text)) this.#runs.add(at, AS_TEXT);
  }

  remarkOn(sheet: Sheet): void {
    for (const run of this.#runs.list()) remarkOnStyle(sheet, run, AS_TEXT);
  }
}

export function remarkOnStyle(sheet: Sheet, run: Run<unknown>, style: string): void {
  const range = rangeOf(run);
  sheet.remark(run.first, 'Style', range.includes(':') ? `${style} in ${range}` : style);
}

export function rangeOf({ first, last }: Omit<Run<unknown>, 'kind'>): string {
  const [from, to] = [addressOf(first), addressOf(last)];
  return from === to ? from : `${from}:${to}`;
}
