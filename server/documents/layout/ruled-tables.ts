// Tables whose cells are drawn. Lines that meet make a grid, and a missing line makes a span.
import { MERGED_UP } from '../office/markdown';
import { flows } from './columns';
import {
  boxAround,
  centreOf,
  heightOf,
  holdsMiddleOf,
  isFigure,
  isLevel,
  meet,
  middleOf,
  padded,
  rowsOf,
  runsBy,
  textOf,
  widthOf,
  type Box,
  type Cell,
  type Row,
  type Word,
} from './rows';
import { areSeveralRows, rowsFrom, unwrapped, type Line } from './table-rows';

/** One cell of a grid. It is the same object in each place that it spans. */
interface Area {
  row: number;
  column: number;
  words: Word[];
  lines: Row[];
}

/** In heights of the text: how far lines may miss each other, and the least room for a letter. */
const SLACK = 0.3;
const NARROWEST_CELL = 0.6;
const MOST_RULES = 2000;
const LONGEST_REPEATED_LABEL = 80;

const across = ({ left, top, right, bottom }: Box): Box => ({
  left: top,
  top: left,
  right: bottom,
  bottom: right,
});

/** Many programs draw a line in pieces, one for each cell. */
export function wholeRules(rules: Box[], height: number): Box[] {
  const slack = SLACK * height;
  const join = (level: Box[]): Box[] =>
    runsOf(level, middleOf, slack / 2).flatMap((pieces) => {
      const whole: Box[] = [];
      for (const piece of pieces.sort((a, b) => a.left - b.left)) {
        const last = whole.at(-1);
        if (last && piece.left <= last.right + slack)
          last.right = Math.max(last.right, piece.right);
        else whole.push({ ...piece });
      }
      return whole.filter((rule) => widthOf(rule) > NARROWEST_CELL * height);
    });
  const upright = rules.filter((rule) => !isLevel(rule));
  return [...join(rules.filter(isLevel)), ...join(upright.map(across)).map(across)];
}

/** Sorted by `place`, and parted wherever that moves on by more than `step`. */
function runsOf<T>(items: T[], place: (item: T) => number, step: number): T[][] {
  const sorted = items.toSorted((a, b) => place(a) - place(b));
  return runsBy(sorted, (item, run) => place(item) - place(run[0]!) <= step);
}

/** Each with the words that it took. A table inside a frame or another table takes its own first. */
export function ruledTables(words: Word[], rules: Box[], height: number): Cell[] {
  if (rules.length > MOST_RULES) return [];
  const free = new Set(words);
  const grids = gridsOf(rules, SLACK * height).map((lines) => ({ lines, box: boxAround(lines) }));
  return grids
    .sort((a, b) => heightOf(a.box) - heightOf(b.box))
    .flatMap(({ lines, box }) => {
      const inside = [...free].filter((word) => holdsMiddleOf(box, word));
      const found = inside.length < 4 ? undefined : tableIn(lines, inside, height);
      for (const word of found?.words ?? []) free.delete(word);
      return found ?? [];
    });
}

function gridsOf(rules: Box[], slack: number): Box[][] {
  const free = new Set(rules);
  const grids: Box[][] = [];
  for (const first of free) {
    const grid = [first];
    free.delete(first);
    for (const rule of grid) {
      const reach = padded(rule, slack);
      for (const other of free) if (meet(reach, other) && free.delete(other)) grid.push(other);
    }
    if (grid.length > 2) grids.push(grid);
  }
  return grids;
}

function tableIn(rules: Box[], words: Word[], height: number): Cell | undefined {
  const box = boxAround(rules);
  const [floors, walls] = [rules.filter(isLevel), rules.filter((rule) => !isLevel(rule))];
  const edges = (places: number[]): number[] =>
    runsOf(places, (place) => place, NARROWEST_CELL * height).map(
      (run) => (run[0]! + run.at(-1)!) / 2,
    );
  // An underline may touch a wall, but does not reach the next.
  const xs = edges([box.left, box.right, ...walls.map(centreOf)]);
  const spansCell = (rule: Box): boolean =>
    xs.filter((x) => rule.left - height / 2 < x && x < rule.right + height / 2).length > 1;
  // Walls that start below a heading of several columns end its row, as a floor would.
  const starts = runsOf(walls, ({ top }) => top, SLACK * height).flatMap(
    (run) => run[1]?.top ?? [],
  );
  const ys = edges([box.top, box.bottom, ...floors.filter(spansCell).map(middleOf), ...starts]);
  if (xs.length < 3 || xs.length * ys.length > 20 * words.length) return undefined;

  const grid = areasOf(xs, ys, floors, walls, words, height);
  const isBanner = (row?: Area[]): boolean => row !== undefined && row[0] === row.at(-1);
  const filled = grid.filter((row) => row.some((area) => area.words.length > 0));
  // A title or a note in the frame is no part of the table.
  while (isBanner(filled[0])) filled.shift();
  while (isBanner(filled.at(-1))) filled.pop();
  const areas = [...new Set(filled.flat())];
  const used = areas.filter((area) => area.words.length > 0);
  if (used.length < Math.max(3, areas.length / 5) || hidesLayout(used)) return undefined;

  const kept = [...new Set(used.map(({ column }) => column))].sort((a, b) => a - b);
  const rows = textsOf(filled.map((row) => kept.map((at) => row[at]!)));
  if (rows.filter((row) => row.filter(Boolean).length > 1).length < 2) return undefined;
  const columns = kept.map((at) => ({
    ...box,
    left: xs[at]! + height / 4,
    right: xs[at + 1]! - height / 4,
  }));
  const taken = used.flatMap((area) => area.words);
  const isDoubtful = used.some(({ lines }) =>
    lines.some(({ cells }) => cells.map(textOf).filter(isFigure).length > 1),
  );
  return { ...boxAround(taken), words: taken, table: { columns, rows, isDoubtful } };
}

function areasOf(
  xs: number[],
  ys: number[],
  floors: Box[],
  walls: Box[],
  words: Word[],
  height: number,
): Area[][] {
  const placeOf = (edges: number[], at: number): number =>
    Math.max(
      0,
      edges.slice(0, -1).findLastIndex((edge) => edge <= at),
    );
  const held = ys.slice(1).map(() => xs.slice(1).map((): Word[] => []));
  for (const word of words)
    held[placeOf(ys, middleOf(word))]![placeOf(xs, centreOf(word))]!.push(word);
  const near = (level: Box[], edges: number[]): Box[][] =>
    edges.map((edge) =>
      level.filter((rule) => Math.abs(middleOf(rule) - edge) < NARROWEST_CELL * height),
    );
  const [floorsAt, wallsAt] = [near(floors, ys), near(walls.map(across), xs)];
  const covers = (level: Box[], edges: number[], at: number): boolean => {
    const middle = (edges[at]! + edges[at + 1]!) / 2;
    return level.some(({ left, right }) => left < middle && middle < right);
  };
  // Where a line is left out, texts that keep to their own sides of it are still two cells.
  const hasWall = (row: number, start: number, column: number): boolean => {
    if (covers(wallsAt[column]!, ys, row)) return true;
    const [before, after] = [held[row]!.slice(start, column).flat(), held[row]![column]!];
    return (
      after.length > 0 &&
      before.length > 0 &&
      boxAround(after).left - boxAround(before).right > height
    );
  };
  const hasFloor = (row: number, column: number): boolean => {
    if (covers(floorsAt[row]!, xs, column)) return true;
    const [above, below] = [held[row - 1]![column]!, held[row]![column]!];
    if (above.length === 0 || below.length === 0) return false;
    const areFigures = [...above, ...below].every(({ text }) => isFigure(text));
    return areFigures || boxAround(below).top - boxAround(above).bottom > 0.6 * height;
  };

  const grid: Area[][] = [];
  for (const [row, places] of held.entries()) {
    const areas: Area[] = [];
    for (let column = 0, end = 1; column < places.length; column = end++) {
      while (end < places.length && !hasWall(row, column, end)) end++;
      const over = grid[row - 1];
      const above = over?.[column];
      const goesOn =
        above?.column === column &&
        over!.lastIndexOf(above) === end - 1 &&
        places.slice(column, end).every((_, at) => !hasFloor(row, column + at));
      const area = goesOn ? above : { row, column, words: [], lines: [] };
      area.words.push(...places.slice(column, end).flat());
      while (areas.length < end) areas.push(area);
    }
    grid.push(areas);
  }
  for (const area of new Set(grid.flat())) area.lines = rowsOf(area.words);
  return grid;
}

/** Lines also frame a page's columns, or part only some of a table's. The text then says more. */
function hidesLayout(areas: Area[]): boolean {
  const hasColumns = ({ cells }: Row): boolean =>
    cells.slice(1).some((cell) => isFigure(textOf(cell)));
  const lines = areas.flatMap((area) => area.lines);
  const isPage = (area: Area): boolean =>
    area.lines.length > Math.max(20, lines.length / 4) && flows(area.lines);
  return lines.filter(hasColumns).length > Math.max(2, lines.length / 10) || areas.some(isPage);
}

/** A label is repeated in each row that it spans, and a heading over each of its columns. */
function textsOf(grid: Area[][]): string[][] {
  const spans = (row: Area[]): boolean =>
    row.some((area, at) => area === row[at + 1] && area.words.length > 0);
  const headings = grid.findIndex((row) => !spans(row));
  const lineCount = (row: Area[]): number => Math.max(...row.map(({ lines }) => lines.length));
  const allLines = grid.reduce((sum, row) => sum + lineCount(row), 0);
  return grid.flatMap((row, at) => {
    const texts = row.map((area, column) => {
      const text = unwrapped(area.lines.flatMap(({ cells }) => cells.map(textOf)));
      const isLabel = text.length <= LONGEST_REPEATED_LABEL;
      if (area === row[column - 1]) return at < headings && headings < 4 && isLabel ? text : '';
      if (area !== grid[at - 1]?.[column] || !text) return text;
      // A figure that was repeated would be counted twice.
      return isLabel && (column === 0 || at <= headings || !isFigure(text)) ? text : MERGED_UP;
    });
    if (lineCount(row) < 2) return [texts];
    const isOwn = (area: Area, column: number): boolean =>
      area !== row[column - 1] &&
      area !== grid[at - 1]?.[column] &&
      area !== grid[at + 1]?.[column];
    const own = row.map((area, column) => (isOwn(area, column) ? area.words : []));
    const lines = rowsOf(own.flat()).map((line): Line => {
      const words = line.cells.flatMap((cell) => cell.words);
      const textIn = (all: Word[]): string =>
        textOf({ ...line, words: words.filter((word) => all.includes(word)) });
      return { ...line, texts: own.map(textIn) };
    });
    const isBody =
      at > 0 &&
      row.every(({ lines }) => lines.length > Math.max(4, allLines / 2)) &&
      !flows(row[0]!.lines);
    if (lines.length < 2 || !(isBody || (areSeveralRows(lines) && (at > 0 || lines.length > 4))))
      return [texts];
    return rowsFrom(lines).rows.map((split) =>
      split.map((text, column) => (isOwn(row[column]!, column) ? text : texts[column]!)),
    );
  });
}
