// From a reference in a formula to the cells that it means.
import { MOST_COLUMNS, MOST_ROWS, type Position } from '../sheets/sheet';
import type { Book, Table } from './book';
import { Area, type Worksheet } from './cells';
import { treeOf, type Node } from './formula';
import { BAD_REFERENCE, BAD_VALUE, fail } from './values';

/** Where a formula is. `origin` is the cell that its text was written for. */
export interface Place {
  book: Book;
  cell: Position & { sheet: Worksheet };
  origin: Position;
}

/** A name's references are stored as seen from A1. */
export const A1: Position = { row: 0, column: 0 };

type Of<Kind> = Extract<Node, { kind: Kind }>;

/** Several for a range across sheets, such as `Jan:Dec!B2`. */
export function areasOf(
  { sheet: name, range }: Of<'range'>,
  { book, cell, origin }: Place,
): Area[] {
  const span = (ends: (number | null | undefined)[], fixed: unknown[], by: number, all: number) => {
    if (ends[0] === null) return [0, all] as const;
    const [a = 0, b = 0] = ends.map((end, at) => (fixed[at] ? end! : (end! + by + all) % all));
    return [Math.min(a, b), Math.abs(a - b) + 1] as const;
  };
  const { top, bottom, left, right, $top, $bottom, $left, $right } = range;
  const [down, across] = [cell.row - origin.row, cell.column - origin.column];
  const [row, height] = span([top, bottom], [$top, $bottom], down, MOST_ROWS);
  const [column, width] = span([left, right], [$left, $right], across, MOST_COLUMNS);
  const sheets = name ? sheetsOf(book, name) : [cell.sheet];
  return sheets.map((sheet) => new Area(sheet, row, column, height, width));
}

function sheetsOf({ sheets }: Book, name: string): Worksheet[] {
  const ends = name.split(':').map((each) => sheets.get(each) ?? fail(BAD_REFERENCE));
  if (ends.length === 1) return ends;
  const all = [...sheets.values()];
  const places = ends.map((end) => all.indexOf(end));
  return all.slice(Math.min(...places), Math.max(...places) + 1);
}

/** What a defined name or a table's name stands for. */
export function meaningOf(name: string, sheet: string | undefined, place: Place): Node | undefined {
  const { names, tables } = place.book;
  const owner = sheet ?? place.cell.sheet.name.toUpperCase();
  const defined = names.get(`${owner}!${name}`) ?? names.get(name);
  if (defined) return treeOf(defined);
  return tables.has(name) ? { kind: 'table', name, columns: [], sections: [] } : undefined;
}

export function tableAt({ book, cell }: Omit<Place, 'origin'>): Table | undefined {
  return [...book.tables.values()].find(({ area }) => area.holds(cell));
}

export function tableAreaOf({ name, columns, sections }: Of<'table'>, place: Place): Area {
  const table = (name ? place.book.tables.get(name) : tableAt(place)) ?? fail(BAD_REFERENCE);
  const { area, headerRows, totalRows } = table;
  const [first = 0, last = columns.length > 0 ? first : area.width - 1] = columns.map((column) => {
    const index = table.columns.findIndex((each) => each.toUpperCase() === column.toUpperCase());
    return index < 0 ? fail(BAD_REFERENCE) : index;
  });
  const [dataEnd, own] = [area.height - totalRows, place.cell.row - area.row];
  if (sections.includes('this row') && (own < headerRows || own >= dataEnd)) throw BAD_VALUE;
  const bounds: Record<string, number[]> = {
    all: [0, area.height],
    headers: [0, headerRows],
    data: [headerRows, dataEnd],
    totals: [dataEnd, area.height],
    'this row': [own, own + 1],
  };
  const ends = (sections.length > 0 ? sections : ['data']).flatMap((section) => bounds[section]!);
  const [top, height] = [Math.min(...ends), Math.max(...ends) - Math.min(...ends)];
  const [left, width] = [Math.min(first, last), Math.abs(last - first) + 1];
  if (height === 0) throw BAD_REFERENCE;
  return new Area(area.sheet, area.row + top, area.column + left, height, width);
}
