// A page is only words at positions. These are the steps from there to lines and their cells.
import { inReadingOrder, RIGHT_TO_LEFT } from './direction';

/** Measured from the top left, in any one unit. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface Word extends Box {
  text: string;
  /** Its place in the order that the page was drawn in. */
  order: number;
  /** The writer typed a space before it, in a script that needs none. */
  followsSpace?: boolean;
  /** It is the rest of the word on its left. */
  isAttached?: boolean;
  /** It stands for a picture, and so makes no table of the text beside it. */
  isFigureMark?: boolean;
}

/** Words of one row with no more than a space between them. */
export interface Cell extends Box {
  words: Word[];
  /** A whole ruled table, which has its place among the lines of the page. */
  table?: Table;
}

export interface Table {
  columns: Box[];
  rows: string[][];
  /** Some text was put in its cell by a guess. */
  isDoubtful?: boolean;
}

export interface Row extends Box {
  cells: Cell[];
}

/** Gaps, as shares of the text's height. */
const CELL_GAP = 0.9;
const WIDEST_SPACE = 0.5;
const WIDEST_JUSTIFIED_SPACE = 2.5;
const NO_SPACE = 0.12;
export const LIST_MARKER =
  /^([^\p{L}\p{N}\p{Sc}]|o|\(?(\d{1,3}(\.\d+)*[.)]|[a-z][.)]|[ivx]+[.)])|\[\d+\])$/u;
export const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\u3001-\u303f\uff01-\uff60ー・]/u;

export const heightOf = (box: Box): number => box.bottom - box.top;
export const widthOf = (box: Box): number => box.right - box.left;
export const overlaps = (a: Box, b: Box): boolean => a.left < b.right && b.left < a.right;
export const meet = (a: Box, b: Box): boolean =>
  overlaps(a, b) && a.top < b.bottom && b.top < a.bottom;
export const middleOf = (box: Box): number => (box.top + box.bottom) / 2;
export const centreOf = (box: Box): number => (box.left + box.right) / 2;
export const isLevel = (rule: Box): boolean => widthOf(rule) > heightOf(rule);

export function holdsMiddleOf(outer: Box, inner: Box): boolean {
  const [x, y] = [centreOf(inner), middleOf(inner)];
  return outer.left <= x && x <= outer.right && outer.top <= y && y <= outer.bottom;
}

export function median(numbers: number[]): number {
  return new Float64Array(numbers).sort()[numbers.length >> 1] ?? 0;
}

/** In their order, parted before each item that does not go on with the run so far. */
export function runsBy<T>(items: T[], goesOn: (item: T, run: T[], at: number) => boolean): T[][] {
  const runs: T[][] = [];
  items.forEach((item, at) => {
    if (at > 0 && goesOn(item, runs.at(-1)!, at)) runs.at(-1)!.push(item);
    else runs.push([item]);
  });
  return runs;
}

export function grow(box: Box, by: Box): void {
  box.left = Math.min(box.left, by.left);
  box.top = Math.min(box.top, by.top);
  box.right = Math.max(box.right, by.right);
  box.bottom = Math.max(box.bottom, by.bottom);
}

export function padded({ left, top, right, bottom }: Box, across: number, down = across): Box {
  return { left: left - across, top: top - down, right: right + across, bottom: bottom + down };
}

export function boxAround(boxes: Box[]): Box {
  const all = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const box of boxes) grow(all, box);
  return all;
}

export function cellOf(words: Word[]): Cell {
  const { left, top, right, bottom } = boxAround(words);
  return { left, top, right, bottom, words };
}

export function rowOf(cells: Cell[]): Row {
  const { left, top, right, bottom } = boxAround(cells);
  return { left, top, right, bottom, cells };
}

/**
 * From the top down. A word joins a row if their middles are close, so a large one bridges none.
 * `walls` are upright rules, which part cells however close they stand.
 */
export function rowsOf(words: Word[], walls: Box[] = []): Row[] {
  const isLevelWith = (word: Word, line: Word[]): boolean =>
    middleOf(word) - middleOf(line[0]!) <= Math.min(heightOf(line[0]!), heightOf(word)) / 2;
  const downwards = words.toSorted((a, b) => middleOf(a) - middleOf(b));
  const rows = runsBy(downwards, isLevelWith).map((line) => {
    const y = middleOf(line[0]!);
    const crossing = walls.filter(({ top, bottom }) => top < y && y < bottom);
    line.sort((a, b) => a.left - b.left);
    return rowOf(cellsOf(line, crossing));
  });
  for (const ordered of [rows, rows.toReversed()]) {
    for (const [at, row] of ordered.entries()) {
      if (row.cells.length > 1) joinJustified(row, ordered.slice(Math.max(0, at - 3), at));
      if (at > 0) splitLike(row, ordered[at - 1]!);
    }
  }
  return rows;
}

function cellsOf(line: Word[], walls: Box[]): Cell[] {
  let end = -Infinity;
  return runsBy(line, (word, last, index) => {
    end = Math.max(end, line[index - 1]!.right);
    const gap = (word.left - end) / heightOf(word);
    const isDrawnNext = Math.abs(word.order - line[index - 1]!.order) <= 1;
    const isWide = isDrawnNext
      ? gap > CELL_GAP && !(gap < WIDEST_JUSTIFIED_SPACE && isStretched(line, index))
      : gap > WIDEST_SPACE;
    if (walls.some(({ left }) => left > end - 2 && left < word.left + 2)) return false;
    return !(isWide || areTwoFigures(last.at(-1)!, word, gap)) || leadsTo(last, word, gap);
  }).map(cellOf);
}

/** Closer than other cells, but not as close as the thousands of one figure. */
function areTwoFigures(before: Word, word: Word, gap: number): boolean {
  return gap > 0.45 && isFigure(before.text) && /^[-−(]?\p{Sc}?[\d.,]*(\d%?\)?)?$/u.test(word.text);
}

/** A bullet belongs to its item, and a currency sign to its amount however far off it is set. */
function leadsTo([sign, ...more]: Word[], word: Word, gap: number): boolean {
  if (more.length > 0) return false;
  if (/^\p{Sc}$/u.test(sign!.text)) return !/[\p{L}\p{Sc}]/u.test(word.text);
  return gap < 3 && /^[•◦▪■●·☐☒]$/.test(sign!.text) && /\p{L}/u.test(word.text);
}

/** A number, with its sign, unit or brackets. */
export function isFigure(text: string): boolean {
  return /^[^\p{L}\d]*\d[^\p{L}]*$/u.test(text);
}

/** Justified text stretches the spaces of a line alike. */
function isStretched(line: Word[], index: number): boolean {
  const gapBefore = (at: number): number => (line[at]?.left ?? NaN) - (line[at - 1]?.right ?? NaN);
  const isAlike = (at: number): boolean => Math.abs(gapBefore(at) / gapBefore(index) - 1) < 0.02;
  const [before, after] = [line[index - 1]!.text, line[index]!.text];
  const endsSentence = /\p{L}[.?!]$/u.test(before) && gapBefore(index) < 1.3 * heightOf(line[0]!);
  const hasLetters = /\p{Ll}/u.test(before + after) && /\p{L}{2}/u.test(before + after);
  return endsSentence || (hasLetters && (isAlike(index - 1) || isAlike(index + 1)));
}

/** Headings that set the width of their columns are evenly spaced too, but line up with a row. */
function splitLike(row: Row, { cells, ...other }: Row): void {
  if (cells.length < 3 || Math.abs(middleOf(other) - middleOf(row)) > 3.5 * heightOf(row)) return;
  row.cells = row.cells.flatMap((cell) => {
    const isNear = (word: Word, run: Word[]): boolean =>
      word.left - run.at(-1)!.right <= CELL_GAP * heightOf(word);
    const parts = runsBy(cell.words, isNear).map(cellOf);
    if (parts.length < 2) return cell;
    const below = parts.map((part) => cells.filter((each) => overlaps(each, part)));
    const met = below.flat();
    const isAligned = below.every(({ length }) => length < 2) && new Set(met).size === met.length;
    return isAligned && met.length > parts.length / 2 ? parts : cell;
  });
}

/** However far apart, evenly spaced words are one line if they end where the next line does. */
function joinJustified(row: Row, neighbours: Row[]): void {
  for (const line of neighbours.flatMap(({ cells }) => cells)) {
    const height = heightOf(line);
    if (line.words.length < 2 || Math.abs(middleOf(line) - middleOf(row)) > 2.2 * height) continue;
    const from = row.cells.findIndex(({ left }) => Math.abs(left - line.left) < height / 8);
    const to = row.cells.findIndex(({ right }) => Math.abs(right - line.right) < height / 8);
    if (from < 0 || to <= from) continue;
    const words = row.cells.slice(from, to + 1).flatMap((cell) => cell.words);
    const gaps = words.slice(1).map((word, at) => word.left - words[at]!.right);
    const isEven = Math.max(...gaps) < 1.5 * Math.min(...gaps);
    const isProse = words.filter(({ text }) => /\p{L}/u.test(text)).length > words.length / 2;
    if (isEven && isProse) row.cells.splice(from, to - from + 1, cellOf(words));
  }
}

export function textOf({ words }: Cell): string {
  let text = '';
  let before: Word | undefined;
  for (const word of words) {
    text += before && !areJoined(before, word) ? ` ${word.text}` : word.text;
    before = word;
  }
  if (!RIGHT_TO_LEFT.test(text)) return text;
  const isSpaced = (at: number): boolean => at > 0 && !areJoined(words[at - 1]!, words[at]!);
  return inReadingOrder(words.flatMap(({ text }, at) => (isSpaced(at) ? [' ', text] : text)));
}

function areJoined(before: Word, word: Word): boolean {
  if (word.isAttached) return true;
  const gap = (word.left - before.right) / heightOf(word);
  if (gap < NO_SPACE && gap > -NO_SPACE && Math.abs(word.order - before.order) > 1) return true;
  const mayBeUnspaced = gap < WIDEST_SPACE && word.text >= '\u0e00' && !word.followsSpace;
  return mayBeUnspaced && UNSPACED.test(word.text[0]!) && UNSPACED.test(before.text.at(-1)!);
}
