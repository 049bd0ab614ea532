// The columns of a table that has no lines between them.
import {
  boxAround,
  cellOf,
  grow,
  heightOf,
  isFigure,
  overlaps,
  textOf,
  widthOf,
  type Box,
  type Cell,
  type Row,
} from './rows';

interface Column extends Box {
  /** The rows that have a cell in it. */
  rows: Set<Row>;
}

/** Narrow cells first, so that a cell across several columns finds them made already. */
export function columnsOf(rows: Row[], headings: Row[]): Box[] {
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
  return underHeadings(columns, headings).map((column) => boxAround([column]));
}

/** Columns that never share a row are one, with its cells aligned in different ways. */
function areOne(columns: Column[]): boolean {
  const rows = columns.flatMap((column) => [...column.rows]);
  return new Set(rows).size === rows.length;
}

function merged(columns: Column[]): Column {
  return { ...boxAround(columns), rows: new Set(columns.flatMap(({ rows }) => [...rows])) };
}

/** Numbers set to the right may reach neither their heading nor their total, if those are not. */
function underHeadings(columns: Column[], headings: Row[]): Column[] {
  // Where no heading names the columns, a last figure may be the only one paid in.
  const areNamed = !isFigure(textOf(headings.at(-1)!.cells.at(-1)!));
  const isTotal = ({ cells }: Row): boolean => /tota|sum|gesamt/i.test(textOf(cells[0]!));
  const belongsTo = (column: Column, other: Column): boolean => {
    const rest = [...other.rows].filter((row) => !headings.includes(row));
    const isFoot = 2 * rest.length <= column.rows.size && (areNamed || rest.some(isTotal));
    return (
      rest.length === 0 ||
      (isFoot && rest.every(({ top }) => [...column.rows].every((row) => row.top < top)))
    );
  };
  const isHeaded = (column: Column): boolean => headings.some((row) => column.rows.has(row));
  const isSpanned = (column: Column): boolean =>
    !isHeaded(column) && headings.some(({ cells }) => cells.some((cell) => overlaps(cell, column)));
  for (const side of [-1, 1]) {
    for (let at = 0; at < columns.length; at++) {
      const [column, other] = [columns[at]!, columns[at + side]];
      if (!other || (isHeaded(column) && isHeaded(other)) || isSpanned(other)) continue;
      if (!belongsTo(column, other)) continue;
      columns.splice(Math.min(at, at + side), 2, merged([column, other]));
      if (side < 0) at--;
    }
  }
  return columns;
}

/** Parts two cells that stand too close to tell apart, where a word lines up with a column. */
export function splitAtColumns(cell: Cell, columns: Box[]): Cell[] {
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

/** The first and last column that a cell touches, or else the nearest. */
export function spanOf(cell: Box, columns: Box[]): [number, number] {
  const distances = columns.map(({ left, right }) =>
    Math.max(0, left - cell.right, cell.left - right),
  );
  const least = Math.min(...distances);
  return [distances.indexOf(least), distances.lastIndexOf(least)];
}
