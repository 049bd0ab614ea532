// Headings of several lines, some of which stand over several columns.
import {
  boxAround,
  centreOf,
  heightOf,
  overlaps,
  textOf,
  widthOf,
  type Box,
  type Cell,
} from './rows';
import { spanOf, splitAtColumns } from './table-columns';
import { runsOn, unwrapped } from './table-rows';

interface HeadingLine {
  cells: Cell[];
  /** Those between it and the next line. */
  rules: Box[];
}

type Span = [from: number, to: number];

/**
 * A row for each tier of headings. One that stands over several columns is repeated in each.
 * `rowGap` is the usual space between the rows below them.
 */
export function headingOf(
  lines: HeadingLine[],
  columns: Box[],
  rowGap: number,
): { rows: string[][]; isDoubtful: boolean } {
  const stacks = columns.map((): { text: string; span: string }[] => []);
  const repeated = groupsOf(lines.at(-1)?.cells ?? [], columns);
  let isDoubtful = false;
  for (const [at, line] of lines.entries()) {
    const isLast = at === lines.length - 1;
    const cells = line.cells.flatMap((whole) => {
      const parts = splitAtColumns(whole, columns);
      const areApart = parts
        .slice(1)
        .every((part, n) => part.left - parts[n]!.right > 0.4 * heightOf(part));
      return isLast || areApart ? parts : whole;
    });
    const own = cells.map((cell) => spanOf(cell, columns));
    const tops = cells.filter((cell) => isLast || isWrapped(cell, lines[at + 1]!, rowGap));
    const groups = repeated[0] || tops[0] ? repeated : equalShares(cells, columns);
    const named = groups.map((group) => cells.filter((_, n) => holds(group, own[n]![0])));
    const namesGroups =
      named.every(({ length }) => length === 1) &&
      new Set(named.flat().map(textOf)).size === groups.length;
    const spans = cells.map((cell, n) => {
      const group = namesGroups ? groups[named.flat().indexOf(cell)] : undefined;
      return isLast ? own[n]! : (group ?? spanUnder(cell, { ...line, cells }, columns));
    });
    // Where no rule shows how far a heading reaches, a bare column beside it may belong to it.
    const isBare = (column: number): boolean =>
      column > 0 && column < columns.length && !spans.some((span) => holds(span, column));
    isDoubtful ||= spans.some((span, n) => {
      const [from, to] = span;
      if (isLast || groups.includes(span)) return false;
      if (to > from) return !line.rules[0] && isBare(to + 1);
      const isSure =
        from === 0 || tops.includes(cells[n]!) || isUnderlined(cells[n]!, line, columns);
      return !isSure && (isBare(from - 1) || isBare(to + 1));
    });
    for (const [n, [from, to]] of spans.entries()) {
      for (const stack of stacks.slice(from, to + 1)) {
        const [top, span, text] = [stack.at(-1), `${from}-${to}`, textOf(cells[n]!)];
        if (top?.span === span) top.text = unwrapped([top.text, text]);
        else stack.push({ text, span });
      }
    }
  }
  const tiers = Math.max(...stacks.map(({ length }) => length));
  const rows = Array.from({ length: tiers }, (_, tier) =>
    stacks.map((stack) => stack[tier - tiers + stack.length]?.text ?? ''),
  );
  return { rows, isDoubtful };
}

const holds = ([from, to]: Span, column: number): boolean => from <= column && column <= to;

/** Whether the line below has the rest of this heading, and not a heading of its own. */
function isWrapped(cell: Cell, { cells }: HeadingLine, rowGap: number): boolean {
  const below = cells.find((each) => overlaps(each, cell));
  if (!below) return true;
  const isCloser = below.top - cell.bottom < rowGap - heightOf(cell) / 4;
  return isCloser || runsOn([textOf(cell), textOf(below)]);
}

function isUnderlined(cell: Cell, { rules }: HeadingLine, columns: Box[]): boolean {
  const rule = rules.find((each) => overlaps(each, cell));
  return rule !== undefined && widthOf(rule) < 0.85 * widthOf(boxAround(columns));
}

/** As many columns for each heading, if each is centred over its own. The first names the rows. */
function equalShares(cells: Cell[], columns: Box[]): Span[] {
  const size = (columns.length - 1) / cells.length;
  if (cells.length < 2 || size < 2 || !Number.isInteger(size)) return [];
  const shares = cells.map((_, at): Span => [1 + at * size, (at + 1) * size]);
  const isCentred = ([from, to]: Span, at: number): boolean =>
    offCentre(cells[at]!, columns[from]!, columns[to]!) < 1;
  return shares.every(isCentred) ? shares : [];
}

/** In heights of the text. */
const offCentre = (cell: Cell, first: Box, last: Box): number =>
  Math.abs(centreOf(boxAround([first, last])) - centreOf(cell)) / heightOf(cell);

/** Headings that come again, as Plan, Actual, Plan, Actual, have one above them each time. */
function groupsOf(lowest: Cell[], columns: Box[]): Span[] {
  const texts = lowest.map(textOf);
  const start = texts.findIndex((text, at) => texts.includes(text, at + 1));
  const size = texts.indexOf(texts[start]!, start + 1) - start;
  const groupAt = (at: number): string => texts.slice(at, at + size).join('|');
  const groups: Span[] = [];
  for (let at = start; start >= 0 && size > 1 && groupAt(at) === groupAt(start); at += size) {
    groups.push(spanOf(boxAround(lowest.slice(at, at + size)), columns));
  }
  return groups.length > 1 && groups.length * size > texts.length / 2 ? groups : [];
}

/** The columns that a heading's own rule covers, or else the most that it is centred over. */
function spanUnder(cell: Cell, line: HeadingLine, columns: Box[]): Span {
  const { cells, rules } = line;
  const own = spanOf(cell, columns);
  const rule = rules.find((each) => overlaps(each, cell));
  const isAlone = own[0] === own[1] && overlaps(cell, columns[own[0]]!);
  if (own[0] === 0 && (isAlone || !rule)) return [0, 0];
  if (isAlone && !isUnderlined(cell, line, columns)) return own;
  const others = cells.filter((other) => other !== cell);
  const isFree = (column: Box, at: number): boolean =>
    at > 0 &&
    (!rule || (rule.left < centreOf(column) && centreOf(column) < rule.right)) &&
    !others.some((other) => overlaps(other, column));
  const free = columns.flatMap((column, at) => (isFree(column, at) ? at : []));
  if (rule && free.length > 0 && !others.some((other) => overlaps(rule, other)))
    return [free[0]!, free.at(-1)!];
  const most =
    Math.ceil((columns.length - 1) / cells.filter((each) => each.left > columns[0]!.right).length) +
    1;
  let [best, least] = [own, Infinity];
  for (let from = own[0]; free.includes(from); from--) {
    for (let to = own[1]; free.includes(to) && to - from < most; to++) {
      // A wider span wins, unless it is clearly further off centre.
      const cost =
        offCentre(cell, columns[from]!, columns[to]!) - (rule ? 0.5 : -0.1) * (to - from);
      if (cost < least) [best, least] = [[from, to], cost];
    }
  }
  return best;
}
