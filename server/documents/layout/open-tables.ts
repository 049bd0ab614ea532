// Tables that are known by how their text lines up, with a few level rules at most.
import {
  boxAround,
  centreOf,
  heightOf,
  holdsMiddleOf,
  isFigure,
  LIST_MARKER,
  middleOf,
  overlaps,
  textOf,
  widthOf,
  type Box,
  type Cell,
  type Row,
  type Table,
} from './rows';
import { columnsOf, spanOf, splitAtColumns } from './table-columns';
import { areSeveralRows, asOneRow, rowsFrom, unwrapped, type Line } from './table-rows';

/** What is drawn around the text. */
export interface Drawn {
  /** Level rules. */
  floors: Box[];
  /** The curves and bars of charts. */
  drawings: Box[];
}

/** In heights of the text. */
const WIDEST_ROW_GAP = 3;
const MOST_WRAPPED_LINES = 6;
const MOST_HEADING_LINES = 8;

/** Where the lines that might be a table end, if any start at `start`. */
export function endOfTable(rows: Row[], start: number): number {
  const first = rows[start]!;
  if (first.cells.length < 2) return start;
  let [widest, lastFull, end, usualGap] = [first, start, start + 1, 0];
  for (let at = end; at < rows.length && at - lastFull <= MOST_WRAPPED_LINES; at++) {
    const row = rows[at]!;
    const gap = (row.top - rows[at - 1]!.bottom) / heightOf(row);
    if (gap > WIDEST_ROW_GAP || row.cells[0]!.table) break;
    const isInFirstColumn = row.left < widest.cells[0]!.right;
    if (row.cells.length > 1) {
      // A letterhead's two blocks are not the top of the wider table below them.
      if (gap > 1.2 && row.cells.length > widest.cells.length + 1) break;
      if (isListItem(row) && widest.cells.length > 2 && crosses(row.cells[1]!, widest)) break;
      if (row.cells.length >= widest.cells.length) widest = row;
      [lastFull, end, usualGap] = [at, at + 1, Math.max(usualGap, gap)];
    } else if (isInFirstColumn && gap > usualGap + 0.3 && !linesUp(rows[at + 1], widest)) {
      // A caption, which may have another table below it.
      break;
    } else if (
      crosses(row, widest) &&
      (isInFirstColumn || !linesUp(rows[at + 1], widest)) &&
      at > start + 1
    )
      break;
    else if (end === at && gap < Math.max(1, usualGap + 0.3)) {
      if (!isInFirstColumn || (gap < 0.5 && /^\p{Ll}/u.test(textOf(row.cells[0]!)))) end++;
    }
  }
  return end;
}

const crosses = (box: Box, row: Row): boolean =>
  row.cells.filter((cell) => overlaps(cell, box)).length > 1;
const isListItem = ({ cells }: Row): boolean =>
  cells.length === 2 &&
  (LIST_MARKER.test(textOf(cells[0]!)) || /^\d{1,3}$/.test(textOf(cells[0]!)));

/** Whether a row goes on with figures in the columns of another. */
function linesUp(row: Row | undefined, other: Row): boolean {
  const fits = (cell: Cell, at: number): boolean => overlaps(cell, other.cells[at]!);
  return (
    row?.cells.length === other.cells.length &&
    row.cells.slice(1).every((cell, at) => fits(cell, at + 1)) &&
    isFigure(textOf(row.cells.at(-1)!))
  );
}

/** Whether a lone line just above a table is the top of its heading. */
export function headsTable(row: Row, next: Row, all: Row[]): boolean {
  const names = all.filter(({ cells }) => cells.length > 1).map(({ cells }) => cells[0]!);
  const margin = Math.min(...names.map(({ left }) => left));
  const edge = Math.max(
    ...names.filter(({ left }) => left < margin + heightOf(row)).map(({ right }) => right),
  );
  const isNear = next.top - row.bottom < heightOf(row);
  return (
    isNear &&
    !row.cells[0]!.table &&
    row.left > edge &&
    row.right < boxAround(all).right + heightOf(row) &&
    !hasValues(next)
  );
}

/** Nothing if the rows are a list, numbered lines or the labels of a chart. */
export function tableOf(rows: Row[], { floors, drawings }: Drawn): Table | undefined {
  const full = rows.filter(({ cells }) => cells.length > 1);
  if (full.length < 2 && !(rows.length > 1 && full[0]!.cells.length > 2)) return undefined;
  if (isList(full)) return undefined;
  const box = boxAround(rows);
  const rules = floors.filter(
    (rule) => overlaps(rule, box) && rule.top > box.top && rule.top < box.bottom,
  );
  const rulesUnder = (at: number): Box[] =>
    rules.filter(
      (rule) => middleOf(rows[at]!) < rule.top && rule.top < middleOf(rows[at + 1] ?? rows[at]!),
    );
  const isRuled = rows.map((_, at) =>
    rulesUnder(at).some((rule) => widthOf(rule) > 0.85 * widthOf(box)),
  );
  const depth = headingDepth(rows, isRuled);
  const columns = columnsOf(
    rows.filter((row, at) => at >= depth - 1 || row.cells.length > 2),
    rows.slice(0, depth || 1),
  );
  if (columns.length < 2) return undefined;

  const cellsOf = (row: Row): Cell[] => row.cells.flatMap((cell) => splitAtColumns(cell, columns));
  const lines = rows.map((row): Line => {
    const texts = columns.map(() => '');
    for (const cell of cellsOf(row)) {
      const [at] = spanOf(cell, columns);
      texts[at] = `${texts[at]} ${textOf(cell)}`.trim();
    }
    return { ...boxAround([row]), texts };
  });
  if (
    isChart(
      lines,
      drawings.filter((each) => holdsMiddleOf(box, each) || holdsMiddleOf(each, box)),
    )
  )
    return undefined;

  const bands: Line[][] = [[]];
  for (let at = depth; at < rows.length; at++) {
    bands.at(-1)!.push(lines[at]!);
    if (isRuled[at]) bands.push([]);
  }
  const isOneRow = (band: Line[]): boolean =>
    bands.length > 2 &&
    band.length <= MOST_WRAPPED_LINES &&
    !areSeveralRows(band) &&
    band.filter(({ texts }) => /^\p{Lu}/u.test(texts[0]!)).length < 2;
  const body = bands.flatMap((band) =>
    band.length > 0 && isOneRow(band) ? [asOneRow(band)] : rowsFrom(band),
  );
  const headings = rows
    .slice(0, depth)
    .map((row, at) => ({ cells: row.cells, rules: rulesUnder(at) }));
  const all = [...headingOf(headings, columns), ...body];
  return all.length > 1 ? { columns, rows: all } : undefined;
}

/** Years and bracketed units are found in headings too. */
function hasValues({ cells }: Row): boolean {
  const isValue = (text: string): boolean =>
    isFigure(text) && !/^(19|20)\d\d(\W+\d+)?\W*$|^\(/.test(text);
  return cells.slice(1).map(textOf).some(isValue);
}

/** How many lines the heading takes: down to the first rule, or else to the first figures. */
function headingDepth(rows: Row[], isRuled: boolean[]): number {
  const margin = boxAround(rows).left;
  const isNamed = (row: Row): boolean => row.left < margin + 3 * heightOf(row);
  const values = rows.findIndex((row) => isNamed(row) && hasValues(row));
  const ruled = isRuled.indexOf(true) + 1;
  if (ruled > 0 && ruled <= MOST_HEADING_LINES && (values < 0 || ruled <= values + 1)) return ruled;
  if (values < 0 || values > MOST_HEADING_LINES) return 0;
  // A line with only a name heads the rows below it, and a second name is a row.
  const names = rows.slice(0, values).flatMap((row, at) => (isNamed(row) ? at : []));
  const end = names.find(
    (at, count) => rows[at]!.cells.length === 1 || (count > 0 && at > names[0]! + 1),
  );
  return end ?? values;
}

/** A row for each tier of headings. One that stands over several columns is repeated in each. */
function headingOf(lines: { cells: Cell[]; rules: Box[] }[], columns: Box[]): string[][] {
  const stacks = columns.map((): { text: string; span: string }[] => []);
  for (const [at, { cells, rules }] of lines.entries()) {
    const isLast = at === lines.length - 1;
    for (const cell of cells.flatMap((whole) =>
      isLast || whole.words.length > 1 ? splitAtColumns(whole, columns) : whole,
    )) {
      const isOwn = (rule: Box): boolean =>
        overlaps(rule, cell) && cells.filter((other) => overlaps(rule, other)).length === 1;
      const rule = isLast ? undefined : rules.find(isOwn);
      const under = columns.flatMap((column, place) =>
        rule && rule.left < centreOf(column) && centreOf(column) < rule.right ? place : [],
      );
      let [from, to] = under.length > 0 ? [under[0]!, under.at(-1)!] : spanOf(cell, columns);
      if (from === 0 && to > 0 && under.length > 0) from = 1;
      if (isLast) to = from;
      else if (from === to && !overlaps(cell, columns[from]!)) [from, to] = between(cell, columns);
      for (const stack of stacks.slice(from, to + 1)) {
        const [top, span] = [stack.at(-1), `${from}-${to}`];
        if (top?.span === span) top.text = unwrapped([top.text, textOf(cell)]);
        else stack.push({ text: textOf(cell), span });
      }
    }
  }
  const tiers = Math.max(...stacks.map(({ length }) => length));
  return Array.from({ length: tiers }, (_, tier) =>
    stacks.map((stack) => stack[tier - tiers + stack.length]?.text ?? ''),
  );
}

/** The columns on both sides of a heading that touches neither. */
function between(cell: Cell, columns: Box[]): [number, number] {
  const next = columns.findIndex(({ left }) => left > cell.left);
  return next < 0
    ? [columns.length - 1, columns.length - 1]
    : [Math.min(next, Math.max(1, next - 1)), next];
}

/** Bullets, clause numbers, footnotes or line numbers, each with its text and nothing more. */
function isList(rows: Row[]): boolean {
  const isNumbered = ({ cells }: Row): boolean => {
    const [mark, ...rest] = cells.map(textOf);
    const isMark =
      LIST_MARKER.test(mark!) || /^(\d{1,4}|\d{1,2}(\.\d{1,2})+|\*+|\p{Ll})$/u.test(mark!);
    return (
      isMark &&
      !rest.some(isFigure) &&
      (rest.length === 1 || (rest.length === 2 && /[.:]$/.test(rest[0]!)))
    );
  };
  const count = rows.filter(isNumbered).length;
  return count >= 0.7 * rows.length && (isNumbered(rows[0]!) || rows.length > 12);
}

/** Labels lie scattered over a drawing, or count evenly down its axis. */
function isChart(lines: Line[], drawings: Box[]): boolean {
  const texts = lines.flatMap((line) => line.texts);
  const share = texts.filter(Boolean).length / texts.length;
  const isAxis = (labels: string[]): boolean => {
    const numbers = labels.filter(isFigure).map((text) => Number(text.replace(/[^\d-]/g, '')));
    const steps = numbers.slice(1).map((number, at) => numbers[at]! - number);
    const isEven = (step: number, at: number): boolean =>
      step > 0 && step === steps[at + 1] && step === steps[at + 2];
    return steps.some(isEven) && !numbers.every((number) => number > 1900 && number < 2100);
  };
  const hasAxis = lines[0]!.texts.some((_, at) => isAxis(lines.map(({ texts }) => texts[at]!)));
  const isDrawnOn =
    drawings.some((box) => heightOf(box) > 2 * heightOf(lines[0]!)) || drawings.length > 2;
  return share < (hasAxis ? 0.7 : 0) + (isDrawnOn ? 0.6 : 0);
}
