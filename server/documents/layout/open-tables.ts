// Tables that are known by how their text lines up, with a few level rules at most.
import { isWordy } from './columns';
import {
  boxAround,
  heightOf,
  holdsMiddleOf,
  isFigure,
  LIST_MARKER,
  median,
  middleOf,
  overlaps,
  rowOf,
  runsBy,
  textOf,
  widthOf,
  type Box,
  type Cell,
  type Row,
  type Table,
} from './rows';
import { headingOf } from './table-headings';
import { columnsOf, spanOf, splitAtColumns } from './table-columns';
import { areSeveralRows, asOneRow, rowGapOf, rowsFrom, type Line } from './table-rows';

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
  if (first.cells.length < 2 || isCaption(first)) return start;
  let [widest, lastFull, end, usualGap] = [first, start, start + 1, 0];
  let firstColumnEnd = first.cells[0]!.right;
  for (let at = end; at < rows.length && at - lastFull <= MOST_WRAPPED_LINES; at++) {
    const row = rows[at]!;
    const gap = (row.top - rows[at - 1]!.bottom) / heightOf(row);
    if (gap > WIDEST_ROW_GAP || row.cells[0]!.table || isCaption(row)) break;
    const isInFirstColumn = row.left < firstColumnEnd;
    if (row.cells.length > 1) {
      // A letterhead's two blocks are not the top of the wider table below them.
      if (gap > 1.2 && row.cells.length > widest.cells.length + 1) break;
      if (isListItem(row) && widest.cells.length > 2 && crosses(row.cells[1]!, widest)) break;
      if (row.cells.length >= widest.cells.length) widest = row;
      firstColumnEnd = Math.min(firstColumnEnd, row.cells[0]!.right);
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

const isCaption = ({ cells }: Row): boolean =>
  cells.length < 4 &&
  /^(Tab(le|leau|elle|la)|Fig(ure|ura)?|Exhibit|Chart)\W+[A-Z]{0,2}\W?\d/i.test(
    textOf(cells[0]!),
  ) &&
  !isFigure(textOf(cells.at(-1)!));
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
  const isOver = row.left > edge && row.right < boxAround(all).right + heightOf(row);
  return isNear && isOver && !row.cells[0]!.table && !hasValues(next);
}

/** Nothing if the rows are a list, numbered lines or the labels of a chart. */
export function tableOf(rows: Row[], { floors, drawings }: Drawn): Table | undefined {
  const full = rows.filter(
    ({ cells }) => cells.filter(({ words }) => !words[0]!.isFigureMark).length > 1,
  );
  if (full.length < 2 && !(rows.length > 1 && (full[0]?.cells.length ?? 0) > 2)) return undefined;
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
  let [guesses, hasLostFigure] = [0, false];
  const lines = rows.map((row, index): Line => {
    const texts = columns.map(() => '');
    for (const cell of cellsOf(row)) {
      const [at, last] = spanOf(cell, columns);
      if (index >= depth && (texts[at] || last > at) && at > 0) guesses++;
      hasLostFigure ||=
        index >= depth &&
        at > 0 &&
        last > at &&
        cell.words.length > 1 &&
        cell.words.every(({ text }) => isFigure(text));
      texts[at] = `${texts[at]} ${textOf(cell)}`.trim();
    }
    return { ...boxAround([row]), texts };
  });
  const under = drawings.filter((each) => holdsMiddleOf(box, each) || holdsMiddleOf(each, box));
  if (isChart(lines, under)) return undefined;

  const bands = runsBy(lines.slice(depth), (_, __, at) => !isRuled[depth + at - 1]);
  const isOneRow = (band: Line[]): boolean =>
    bands.length > 2 &&
    band.length <= MOST_WRAPPED_LINES &&
    !areSeveralRows(band) &&
    band.filter(({ texts }) => /^[\p{Lu}☐☒]/u.test(texts[0]!)).length < 2;
  const body = bands.flatMap((band) => {
    if (isOneRow(band)) return [asOneRow(band)];
    const joined = rowsFrom(band);
    guesses += joined.guesses;
    return joined.rows;
  });
  const headings = rows
    .slice(0, depth)
    .map((row, at) => ({ cells: row.cells, rules: rulesUnder(at) }));
  const heading = headingOf(headings, columns, rowGapOf(lines.slice(depth)));
  const all = [...heading.rows, ...body];
  // Sentences side by side, under no heading, may be columns of text.
  const mayBeText = !rules[0] && rows[0]!.cells.every((cell) => isWordy([rowOf([cell])]));
  const isGuessed = hasLostFigure || guesses > Math.max(1, all.length / 8);
  const isDoubtful = heading.isDoubtful || isGuessed || (mayBeText && !rows.some(hasValues));
  return all.length > 1 ? { columns, rows: all, isDoubtful } : undefined;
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
  const isForm = (row: Row): boolean => row.cells.map(textOf).some((text) => /:$|[☐☒]/.test(text));
  if (rows.slice(0, 2).some(isForm)) return 0;
  const most = Math.min(MOST_HEADING_LINES, values < 0 ? rows.length / 2 : values + 1);
  const ruled =
    isRuled.findIndex(
      (has, at) =>
        has &&
        (values < 0 || !isRuled.slice(at + 1, values).includes(true) || isNamed(rows[at + 1]!)),
    ) + 1;
  if (ruled > 0 && ruled <= most) return ruled;
  if (values < 0 || values > MOST_HEADING_LINES) return 0;
  // A line with only a name heads the rows below it, and a second name is a row.
  const names = rows.slice(0, values).flatMap((row, at) => (isNamed(row) ? at : []));
  const end = names.find(
    (at, count) =>
      rows[at]!.cells.length === 1 ||
      (count > 0 &&
        rows[at]!.cells.slice(1).some((cell) => /^[^\p{L}\d]+$|^n\W?a\W?$/iu.test(textOf(cell)))),
  );
  // A cell that is centred in the first row starts above that row's figures.
  const startsBody = (row: Row, at: number): boolean =>
    at > 0 &&
    row.top - rows[at - 1]!.bottom > 0.5 * heightOf(row) &&
    rows.slice(at, values).every(({ cells }) => cells.length === 1);
  const body = rows.slice(0, values).findIndex(startsBody);
  return Math.min(end ?? values, body < 0 ? values : body);
}

/** Bullets, clause numbers, footnotes or line numbers, each with its text and nothing more. */
function isList(rows: Row[]): boolean {
  const isNumbered = ({ cells }: Row): boolean => {
    // A court's caption has a column of signs between the parties and the case's number.
    const [mark, ...rest] = cells.map(textOf).filter((text, at) => at === 0 || text !== ':');
    if (rest.some((text) => /^[)§]$/.test(text))) return true;
    const isMark =
      LIST_MARKER.test(mark!) || /^(\d{1,4}|\d{1,2}(\.\d{1,2})+|\*+|\p{Ll})$/u.test(mark!);
    return (
      isMark &&
      !rest.some(isFigure) &&
      (rest.length <= 1 || (rest.length === 2 && /[.:]$|^[QA]$/.test(rest[0]!)))
    );
  };
  const count = rows.filter(isNumbered).length;
  const numbers = rows.map(({ cells }) => Number(textOf(cells[0]!)));
  const areLineNumbers = numbers.every((number, at) => number === numbers[0]! + at);
  return (
    count >= (areLineNumbers ? 0.5 : 0.7) * rows.length &&
    (isNumbered(rows[0]!) || rows.length > 12)
  );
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
  const isRegular = median(lines.map((line) => line.texts.filter(Boolean).length)) > 3;
  return share < (hasAxis ? 0.7 : 0) + (isDrawnOn && !isRegular ? 0.6 : 0);
}
