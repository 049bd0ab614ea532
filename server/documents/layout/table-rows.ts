// A row of a table may take several lines. Where no rule says so, the text has to.
import { grow, heightOf, isFigure, median, UNSPACED, type Box } from './rows';

/** One line of a table, with a text for each column. */
export interface Line extends Box {
  texts: string[];
}

const STARTS_MIDWAY = /^(\p{Ll}|[(&])/u;
const ENDS_MIDWAY = /(\p{L}[-,/]| (&|and|or|of|for|in|to|the|with|by|on|from))$/u;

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

/** Joins each line that only carries on the cells above it to those. */
export function rowsFrom(lines: Line[]): string[][] {
  const gaps = lines.slice(1).map((line, at) => line.top - lines[at]!.bottom);
  const isFull = ({ texts }: Line): boolean => texts[0] !== '' && texts.slice(1).some(Boolean);
  const rowGap = median(gaps.filter((_, at) => isFull(lines[at + 1]!)));
  const rows: Line[] = [];
  for (const line of lines) {
    const row = rows.at(-1);
    if (row && carriesOn(row, line, rowGap)) {
      row.texts = asOneRow([row, line]);
      grow(row, line);
    } else rows.push({ ...line });
  }
  return rows.map(({ texts }) => texts);
}

function carriesOn(row: Line, line: Line, rowGap: number): boolean {
  const [gap, height] = [line.top - row.bottom, heightOf(line)];
  const pairs = line.texts.map((text, at) => [row.texts[at]!, text] as const);
  const stacked = pairs.filter(([above, below]) => above && below);
  if (gap > 0.8 * height || stacked.some((pair) => pair.every(isFigure))) return false;
  // Cells of one line are centred beside a cell of two.
  if (stacked.length === 0) return gap < -0.2 * height;
  if (stacked.some(([above]) => isFigure(above))) return false;
  const runsOn = ([above, below]: readonly [string, string]): boolean =>
    ENDS_MIDWAY.test(above) || (STARTS_MIDWAY.test(below) && !/^\p{Ll}\S*$|:$/u.test(above));
  const isCloser = gap < rowGap - 0.25 * height;
  const [hasName, hasMore] = [line.texts[0] !== '', line.texts.slice(1).some(Boolean)];
  const isNew = pairs.some(([above, below]) => below && !above);
  if (!hasName) return !isNew && (isCloser || stacked.some(runsOn) || isSparse(pairs));
  if (hasMore && row.texts.slice(1).some(Boolean))
    return !isNew && (isCloser || stacked.every(runsOn)) && !/^\p{Lu}/u.test(line.texts[0]!);
  return runsOn(pairs[0]!) || (isCloser && !hasMore);
}

/** A line that fills under half of what the row above it does is no row of its own. */
function isSparse(pairs: (readonly [string, string])[]): boolean {
  const filled = (side: 0 | 1): number => pairs.filter((pair) => pair[side]).length;
  return 2 * filled(1) <= filled(0) && !pairs.some(([, below]) => isFigure(below));
}
