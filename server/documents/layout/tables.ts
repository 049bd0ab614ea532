import { isRightToLeft } from './direction';
import { overlaps, type Box, type Table } from './rows';

/** A page's Markdown, with its tables still as cells: their columns may depend on the pages before. */
export type Draft = (string | Table)[];

const DOUBT = "[The cells of this table are unclear: check it against the page's picture]";

/** Writes one document's tables, in order, so that every value stays in its column. */
export class Tables {
  #previous: Box[] = [];

  finish(draft: Draft): string {
    return draft.map((part) => (typeof part === 'string' ? part : this.#markdown(part))).join('');
  }

  #markdown({ columns, rows, isDoubtful }: Table): string {
    // On a later page a column may be empty throughout, and have no heading to show it.
    const all = continues(columns, this.#previous) ? this.#previous : columns;
    const places = all.map((column, at) =>
      all === columns ? at : columns.findIndex((own) => overlaps(own, column)),
    );
    this.#previous = all;
    if (isRightToLeft(rows.join())) places.reverse();
    const lines = rows.map(
      (row) => `| ${places.map((at) => row[at]?.replaceAll('|', '\\|') ?? '').join(' | ')} |`,
    );
    if (isDoubtful) lines.push('', DOUBT);
    return lines.toSpliced(1, 0, `|${' --- |'.repeat(all.length)}`).join('\n');
  }
}

function continues(found: Box[], previous: Box[]): boolean {
  const places = found.map((column) => previous.filter((earlier) => overlaps(earlier, column)));
  const isFewer = found.length > 2 && found.length < previous.length;
  const fits = places.every(({ length }) => length === 1);
  return isFewer && fits && new Set(places.flat()).size === found.length;
}
