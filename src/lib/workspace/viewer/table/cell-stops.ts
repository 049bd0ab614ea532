import { parseRow, type SheetRow, type SheetTable } from '#protocol/sheet-rows';
import type { Matcher } from '../matching';
import { MOST_MATCHES, type Stop } from '../office/stops';

type Cell = SheetRow['cells'][number];

export function cellsMatching(sheets: SheetTable[], matcher: Matcher): Stop[] {
  const holds = (text: string): boolean => matcher(text).length > 0;
  // A line spells these otherwise than its cells do.
  const mayHold = (line: string): boolean => holds(line) || /\\|<br>/.test(line);
  return stopsIn(sheets, mayHold, ({ text }) => holds(text) && { kind: 'match' });
}

export function cellsWithNotes(sheets: SheetTable[]): Stop[] {
  const stopOf = ({ remarks }: Cell): Omit<Stop, 'place'> | false => {
    const said = remarks.filter(({ kind }) => kind === 'Note');
    return said.length > 0 && { kind: 'comment', said };
  };
  return stopsIn(sheets, (line) => line.includes(' [Note: '), stopOf);
}

/** Only lines that pass `mayHold` are parsed, so that a long sheet is quick. */
function stopsIn(
  sheets: SheetTable[],
  mayHold: (line: string) => boolean,
  stopOf: (cell: Cell) => Omit<Stop, 'place'> | false,
): Stop[] {
  const stops: Stop[] = [];
  for (const { name, columns, rowLines } of sheets) {
    for (const line of rowLines) {
      if (stops.length >= MOST_MATCHES) return stops;
      if (!mayHold(line)) continue;
      const { number, cells } = parseRow(line);
      for (const [at, cell] of cells.entries()) {
        const stop = stopOf(cell);
        const place = { sheet: name, row: number, column: columns[at]?.letters };
        if (stop) stops.push({ ...stop, place });
      }
    }
  }
  return stops;
}
