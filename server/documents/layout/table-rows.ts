// A row of a table may take several lines. Where no rule says so, the text has to.
import { grow, heightOf, isFigure, median, UNSPACED, type Box } from './rows';

/** One line of a table, with a text for each column. */
export interface Line extends Box {
  texts: string[];
}

type Pair = [above: string, below: string];

const [GUESSED, SURE] = [1, 2];
const STARTS_MIDWAY = /^(\p{Ll}|[(&])/u;
const ENDS_MIDWAY = /(\p{L}[-,/]| (&|and|or|of|for|in|to|the|with|by|on|from))$/u;

export const runsOn = ([above, below]: Pair): boolean =>
  ENDS_MIDWAY.test(above) || (STARTS_MIDWAY.test(below) && !/^\p{Ll}\S*$|:$/u.test(above));

/** The lines of one cell. */
export function unwrapped(lines: string[]): string {
  return lines.filter(Boolean).reduce((text, line) => {
    const isUnspaced = UNSPACED.test(text.slice(-1)) && UNSPACED.test(line[0]!);
    return !text || isUnspaced || /\p{L}-$/u.test(text) ? text + line : `${text} ${line}`;
  }, '');
}

export function asOneRow(lines: Line[]): string[] {
  return lines[0]!.texts.map((_, at) => unwrapped(lines.map(({ texts }) => texts[at]!)));
}

/** Whether the lines between two rules are several rows, each with a name and figures of its own. */
export function areSeveralRows(lines: Line[]): boolean {
  const isValue = (text: string): boolean => isFigure(text) && !/^[([]/.test(text);
  const named = lines.filter(({ texts }) => {
    const [name, ...rest] = texts.filter(Boolean);
    return rest.some(isValue) && (!STARTS_MIDWAY.test(name!) || lines.length > 4);
  });
  const isStacked = (at: number): boolean =>
    named.filter(({ texts }) => isValue(texts[at]!)).length > 1;
  return lines[0]!.texts.some((_, at) => at > 0 && isStacked(at));
}

const gapsOf = (lines: Line[]): number[] =>
  lines.slice(1).map((line, at) => line.top - lines[at]!.bottom);
export const rowGapOf = (lines: Line[]): number =>
  median(gapsOf(lines).filter((_, at) => isFull(lines[at + 1]!)));

/** Joins the lines of each row. */
export function rowsFrom(lines: Line[]): { rows: string[][]; guesses: number } {
  const [gaps, rowGap] = [gapsOf(lines), rowGapOf(lines)];
  const rows: Line[] = [];
  let [guesses, isAwaited] = [0, false];
  for (const [at, line] of lines.entries()) {
    const [row, next] = [rows.at(-1), lines[at + 1]];
    const up = row ? bondOf(row, line, rowGap) : 0;
    // A cell that is centred, or set at the foot of its row, starts above the row's other cells.
    const isNearer =
      next !== undefined && gaps[at]! < (gaps[at - 1] ?? Infinity) - heightOf(line) / 8;
    const down =
      next && !line.texts[0] && isFull(next)
        ? bondOf(line, next, isNearer && row ? Infinity : rowGap)
        : 0;
    const leadsOn = down === SURE && (up < SURE || isNearer) && !line.texts.some(isFigure);
    if (row && (isAwaited || (leadsOn ? up === SURE && !row.texts[0] : up > 0))) {
      if (!isAwaited && up === GUESSED) guesses++;
      row.texts = asOneRow([row, line]);
      grow(row, line);
    } else rows.push({ ...line });
    isAwaited = leadsOn;
  }
  return { rows: rows.map(({ texts }) => texts), guesses };
}

const isFull = ({ texts }: Line): boolean => texts[0] !== '' && texts.slice(1).some(Boolean);

/** How much speaks for `line` being the rest of `row`. Zero if nothing does. */
function bondOf(row: Line, line: Line, rowGap: number): number {
  const [gap, height] = [line.top - row.bottom, heightOf(line)];
  const stacked = line.texts
    .map((text, at): Pair => [row.texts[at]!, text])
    .filter(([above, below]) => above && below);
  const isItsOwn = ([above, below]: Pair): boolean =>
    (isFigure(above) && !/^\(.*\)$/.test(below)) || /^[☐☒]/.test(below);
  if (gap > 0.8 * height || stacked.some(isItsOwn) || stacked.some((pair) => pair.every(isFigure)))
    return 0;
  // Cells of one line are centred beside a cell of two.
  if (stacked.length === 0) return gap < -0.2 * height ? SURE : 0;
  const isCloser = gap < rowGap - 0.25 * height;
  const count = ({ texts }: Line): number => texts.filter(Boolean).length;
  const addsNothing = stacked.length === count(line);
  if (isFull(row) && isFull(line)) {
    const isNamed = /^[\p{Lu}\d]/u.test(line.texts[0]!) && !ENDS_MIDWAY.test(row.texts[0]!);
    return addsNothing && (isCloser ? count(line) < count(row) || !isNamed : stacked.every(runsOn))
      ? SURE
      : 0;
  }
  if (isFull(row) && !addsNothing) return 0;
  // A line with only a name may also head the rows below it.
  if (stacked.some(runsOn) || (isCloser && (isFull(row) || !row.texts[0]))) return SURE;
  const isSparse = !line.texts[0] && 2 * count(line) <= count(row) && !line.texts.some(isFigure);
  return isSparse ? GUESSED : 0;
}
