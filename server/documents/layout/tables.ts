import {
  boxAround,
  cellOf,
  grow,
  heightOf,
  overlaps,
  textOf,
  widthOf,
  type Box,
  type Cell,
  type Row,
} from './rows';

/** A page's Markdown, with its tables still as rows: their columns may depend on the pages before. */
export type Draft = (string | Row[])[];

interface Column extends Box {
  /** The rows that have a cell in it. */
  rows: Set<Row>;
}

/** In heights of the text. */
const WIDEST_ROW_GAP = 3;
const MOST_WRAPPED_LINES = 6;

/** The rows of the table that starts at `start`, with the lines that its cells wrap onto. */
export function tableAt(rows: Row[], start: number): Row[] {
  const first = rows[start]!;
  if (first.cells.length < 2) return [];
  let [widest, lastFull, end, usualGap] = [first, start, start + 1, 0];
  for (let at = end; at < rows.length && at - lastFull <= MOST_WRAPPED_LINES; at++) {
    const row = rows[at]!;
    const gap = (row.top - rows[at - 1]!.bottom) / heightOf(row);
    if (gap > WIDEST_ROW_GAP) break;
    if (row.cells.length > 1) {
      // A letterhead's two blocks are not the top of the wider table below them.
      if (gap > 1.2 && row.cells.length > widest.cells.length + 1) break;
      if (row.cells.length > widest.cells.length) widest = row;
      [lastFull, end, usualGap] = [at, at + 1, Math.max(usualGap, gap)];
    } else if (row.left < widest.cells[0]!.right && gap > usualGap + 0.3) {
      // A caption, which may have another table below it.
      break;
    } else if (widest.cells.filter((cell) => overlaps(cell, row)).length > 1) break;
    else if (end === at && gap < Math.max(1, usualGap + 0.3) && row.left > widest.cells[0]!.right)
      end++;
  }
  return end - start > 1 ? rows.slice(start, end) : [];
}

/** Writes one document's tables, in order, so that every value stays in its column. */
export class Tables {
  #previous: Box[] = [];

  finish(draft: Draft): string {
    return draft.map((part) => (typeof part === 'string' ? part : this.#markdown(part))).join('');
  }

  #markdown(rows: Row[]): string {
    const found = columnsOf(rows);
    // On a later page a column may be empty throughout, and have no heading to show it.
    const columns = continues(found, this.#previous) ? this.#previous : found;
    this.#previous = columns;
    const lines = rows.map((row) => {
      const texts = columns.map(() => '');
      for (const cell of row.cells.flatMap((whole) => splitAtColumns(whole, columns))) {
        const at = placeOf(cell, columns);
        texts[at] = `${texts[at]} ${textOf(cell).replaceAll('|', '\\|')}`.trim();
      }
      return `| ${texts.join(' | ')} |`;
    });
    return lines.toSpliced(1, 0, `|${' --- |'.repeat(columns.length)}`).join('\n');
  }
}

/** Narrow cells first, so that a cell across several columns finds them made already. */
function columnsOf(rows: Row[]): Column[] {
  const cells = rows
    .filter((row) => row.cells.length > 1)
    .flatMap((row) => row.cells.map((cell) => ({ cell, row })))
    .sort((a, b) => widthOf(a.cell) - widthOf(b.cell));
  let columns: Column[] = [];
  for (let next = cells.shift(); next; next = cells.shift()) {
    const { cell, row } = next;
    const touched = columns.filter((column) => overlaps(column, cell));
    const parts = touched.length > 1 ? splitAtColumns(cell, touched) : [];
    const own = { ...boxAround([cell]), rows: new Set([row]) };
    if (parts.length > 1) cells.unshift(...parts.map((part) => ({ cell: part, row })));
    else if (touched.length === 1) {
      grow(touched[0]!, cell);
      touched[0]!.rows.add(row);
    } else if (areOne(touched)) {
      columns = [...columns.filter((each) => !touched.includes(each)), merged([own, ...touched])];
    }
  }
  columns.sort((a, b) => a.left - b.left);
  return underHeadings(columns, rows[0]!);
}

/** Columns that never share a row are one, with its cells aligned in different ways. */
function areOne(columns: Column[]): boolean {
  const rows = columns.flatMap((column) => [...column.rows]);
  return new Set(rows).size === rows.length;
}

function merged(columns: Column[]): Column {
  return { ...boxAround(columns), rows: new Set(columns.flatMap(({ rows }) => [...rows])) };
}

/** Numbers set to the right may not reach their heading, which is set to the left or centred. */
function underHeadings(columns: Column[], header: Row): Column[] {
  const isBare = (column?: Column): boolean => column?.rows.size === 1 && column.rows.has(header);
  for (const side of [-1, 1]) {
    for (let at = 0; at < columns.length; at++) {
      const [column, heading] = [columns[at]!, columns[at + side]];
      if (column.rows.has(header) || !heading || !isBare(heading)) continue;
      columns.splice(Math.min(at, at + side), 2, merged([column, heading]));
      if (side < 0) at--;
    }
  }
  return columns;
}

function continues(found: Box[], previous: Box[]): boolean {
  const places = found.map((column) => previous.filter((earlier) => overlaps(earlier, column)));
  const isFewer = found.length > 2 && found.length < previous.length;
  const fits = places.every(({ length }) => length === 1);
  return isFewer && fits && new Set(places.flat()).size === found.length;
}

/** Parts two cells that stand too close to tell apart, where a word lines up with a column. */
function splitAtColumns(cell: Cell, columns: Box[]): Cell[] {
  const near = heightOf(cell) / 8;
  const at = cell.words.findIndex(
    (word, index) =>
      index > 0 &&
      columns.some(
        (column) =>
          cell.words[index - 1]!.right < column.left &&
          (Math.abs(word.left - column.left) < near || Math.abs(word.right - column.right) < near),
      ),
  );
  if (at < 0) return [cell];
  return [
    cellOf(cell.words.slice(0, at)),
    ...splitAtColumns(cellOf(cell.words.slice(at)), columns),
  ];
}

/** The first column that the cell touches, or else the nearest. */
function placeOf(cell: Cell, columns: Box[]): number {
  const distances = columns.map(({ left, right }) =>
    Math.max(0, left - cell.right, cell.left - right),
  );
  return distances.indexOf(Math.min(...distances));
}
