// Columns of text are read one after the other, and a table's are read across. This tells them apart.
import { isRightToLeft } from './direction';
import { heightOf, median, rowOf, textOf, UNSPACED, widthOf, type Cell, type Row } from './rows';

const MOST_GUTTERS_TRIED = 6;
/** In heights of the text. Columns do not go on across a wider band of empty page. */
const WIDEST_BAND = 3;

/** The page's rows as blocks in reading order, none of which has columns of text. */
export function blocksOf(rows: Row[], height: number): Row[][] {
  for (const edge of likelyEdges(rows, height)) {
    for (const [start, end] of runsAround(rows, edge, height)) {
      const run = rows.slice(start, end);
      const left = only(run, (cell) => cell.right <= edge);
      const right = only(run, (cell) => cell.right > edge);
      if (!areColumns(left, right, run.length)) continue;
      const sides = firstOrder(right) < firstOrder(left) && isRightToLeft(linesOf(right).join());
      const parts = [rows.slice(0, start), ...(sides ? [right, left] : [left, right])];
      return [...parts, rows.slice(end)].flatMap((part) =>
        part.length ? blocksOf(part, height) : [],
      );
    }
  }
  return [rows];
}

/** Just left of where many cells start, the most common first. */
function likelyEdges(rows: Row[], height: number): number[] {
  const margin = Math.min(...rows.map(({ left }) => left)) + 4 * height;
  const counts = new Map<number, number>();
  for (const { left } of rows.flatMap(({ cells }) => cells)) {
    const edge = (Math.round((4 * left) / height) - 1) * (height / 4);
    if (left > margin) counts.set(edge, (counts.get(edge) ?? 0) + 1);
  }
  const common = [...counts].filter(([, count]) => count > 1).sort((a, b) => b[1] - a[1]);
  return common.slice(0, MOST_GUTTERS_TRIED).map(([edge]) => edge);
}

/** The stretches of rows in which nothing crosses `edge`. */
function* runsAround(rows: Row[], edge: number, height: number): Generator<[number, number]> {
  let start = 0;
  for (const [index, row] of rows.entries()) {
    const crosses = row.cells.some(({ left, right }) => left < edge && edge < right);
    const isApart = index > 0 && row.top - rows[index - 1]!.bottom > WIDEST_BAND * height;
    if (!crosses && !isApart) continue;
    if (index - start > 1) yield [start, index];
    start = crosses ? index + 1 : index;
  }
  if (rows.length - start > 1) yield [start, rows.length];
}

function only(rows: Row[], isKept: (cell: Cell) => boolean): Row[] {
  return rows.flatMap(({ cells }) => (cells.some(isKept) ? rowOf(cells.filter(isKept)) : []));
}

/**
 * Nearly every program draws a table row by row and text column by column. For those that do
 * otherwise, sentences that run from line to line tell text from a table.
 */
function areColumns(left: Row[], right: Row[], rowCount: number): boolean {
  if (left.length < 2 || right.length < 2) return false;
  if (!areDrawnApart(left, right)) {
    // A figure or a listing may stand beside a column of prose.
    const isLong = Math.min(left.length, right.length) >= Math.max(10, rowCount / 2);
    const isProse = (rows: Row[]): boolean => isLong && flows(rows) && isJustified(rows);
    const isShortProse = left.length >= right.length && areOneParagraphEach(left, right);
    return (flows(left) && flows(right)) || isProse(left) || isProse(right) || isShortProse;
  }
  const shared = left.length + right.length - rowCount;
  const isAligned = shared >= 0.6 * Math.min(left.length, right.length);
  return !isAligned || flows(left) || flows(right) || (isWordy(left) && isWordy(right));
}

const orderOf = (row: Row): number => row.cells[0]!.words[0]!.order;
const firstOrder = (rows: Row[]): number => Math.min(...rows.map(orderOf));

function areDrawnApart(left: Row[], right: Row[]): boolean {
  const sides = new Set(left);
  const drawn = [...left, ...right].sort((a, b) => orderOf(a) - orderOf(b));
  const turns = drawn.filter((row, at) => at > 0 && sides.has(row) !== sides.has(drawn[at - 1]!));
  return turns.length <= Math.max(1, Math.min(left.length, right.length) / 4);
}

function linesOf(rows: Row[]): string[] {
  return rows.flatMap(({ cells }) => cells.filter(({ table }) => !table).map(textOf));
}

export function isWordy(rows: Row[]): boolean {
  const wordsIn = (line: string): number =>
    UNSPACED.test(line) ? line.length / 3 : (line.match(/\p{L}{2,}/gu)?.length ?? 0);
  return median(linesOf(rows).map(wordsIn)) >= 3;
}

/** Whether sentences run on from line to line. */
export function flows(rows: Row[]): boolean {
  const lines = linesOf(rows);
  const carried = lines.filter((line) => /^\p{Ll}/u.test(line)).length;
  return lines.length >= 3 && carried >= 0.4 * lines.length && (isWordy(rows) || isJustified(rows));
}

/** Without the help of small letters: lines are filled and have no full stop, until the text ends. */
function areOneParagraphEach(left: Row[], right: Row[]): boolean {
  const ends = ({ cells }: Row): boolean => /[.!?。؟।]\W?$/.test(textOf(cells.at(-1)!));
  const wraps = (rows: Row[]): boolean => {
    const widest = Math.max(...rows.map(widthOf));
    const open = rows.slice(0, -1).filter((row) => !ends(row) && widthOf(row) > 0.65 * widest);
    return open[0] === rows[0] && open.length >= 0.75 * (rows.length - 1) && isWordy(rows);
  };
  return ends(right.at(-1)!) && wraps(left) && wraps(right);
}

function isJustified(rows: Row[]): boolean {
  const full = rows.filter(({ cells }) => cells[0]!.words.length > 1).map(({ cells }) => cells[0]!);
  const edge = median(full.map(({ right }) => right));
  const flush = full.filter((cell) => Math.abs(cell.right - edge) < heightOf(cell) / 8);
  return flush.length >= Math.max(3, 0.6 * rows.length);
}
