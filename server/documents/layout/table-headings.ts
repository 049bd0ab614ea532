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
import { unwrapped } from './table-rows';

interface HeadingLine {
  cells: Cell[];
  /** Those between it and the next line. */
  rules: Box[];
}

/** A row for each tier of headings. One that stands over several columns is repeated in each. */
export function headingOf(lines: HeadingLine[], columns: Box[]): string[][] {
  const stacks = columns.map((): { text: string; span: string }[] => []);
  const lowest = lines.at(-1)?.cells.map(textOf) ?? [];
  // Headings that come again need one above each time, to tell them apart.
  const times = Math.max(...lowest.map((text) => lowest.filter((other) => other === text).length));
  const groups = lines.find(({ cells }) => {
    const count = cells.filter(({ left }) => left > columns[0]!.right).length;
    return times > 1 && count > 1 && Math.abs(count - times) < 2 && 2 * count < columns.length;
  });
  for (const [at, line] of lines.entries()) {
    const isLast = at === lines.length - 1;
    const cells = line.cells.flatMap((whole) => {
      const parts = splitAtColumns(whole, columns);
      const areApart = parts
        .slice(1)
        .every((part, n) => part.left - parts[n]!.right > 0.4 * heightOf(part));
      return isLast || areApart ? parts : whole;
    });
    for (const cell of cells) {
      const [from, to] = isLast
        ? spanOf(cell, columns)
        : spanUnder(cell, { ...line, cells }, columns, line === groups);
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

/** The columns that a heading's own rule covers, or else the most that it is centred over. */
function spanUnder(
  cell: Cell,
  { cells, rules }: HeadingLine,
  columns: Box[],
  isGroup: boolean,
): [number, number] {
  const own = spanOf(cell, columns);
  const rule = rules.find((each) => overlaps(each, cell));
  const isAlone = own[0] === own[1] && overlaps(cell, columns[own[0]]!);
  if (own[0] === 0 && (isAlone || !rule)) return [0, 0];
  const isUnderlined = rule && widthOf(rule) < 0.85 * widthOf(boxAround(columns));
  if (isAlone && !isUnderlined && !isGroup) return own;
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
    (isGroup ? 0 : 1);
  let [best, least] = [own, Infinity];
  for (let from = own[0]; free.includes(from); from--) {
    for (let to = own[1]; free.includes(to) && to - from < most; to++) {
      // A wider span wins, unless it is clearly further off centre.
      const offCentre = Math.abs(
        centreOf(boxAround([columns[from]!, columns[to]!])) - centreOf(cell),
      );
      const cost = offCentre / heightOf(cell) - (rule || isGroup ? 0.5 : -0.1) * (to - from);
      if (cost < least) [best, least] = [[from, to], cost];
    }
  }
  return best;
}
