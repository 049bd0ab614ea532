// Vertical lines have upright letters, each in a square, but read like text turned a quarter.
// PDFium shuffles their letters, so a line is gathered by where they stand.
import { boxAround, centreOf, runsBy, UNSPACED, widthOf, type Box } from '../layout/rows';
import { DESCENT, turned, turnedBack, type Cluster } from './letters';

/** One step of a line: a letter, a few digits side by side, or a letter that lies on its side. */
interface Square extends Box {
  clusters: Cluster[];
  size: number;
}

/** In sizes of the letters. A comma is set far to one side of its line. */
const WIDEST_SQUARE = 1.4;
const FURTHEST_ASIDE = 0.7;
const WIDEST_GAP = 1.3;

export function withVerticalLines(clusters: Cluster[]): Cluster[] {
  const squares = squaresOf(clusters);
  const lineAt = new Map<Cluster, Cluster[]>();
  const isTaken = (square?: Square): boolean => !!square && lineAt.has(square.clusters[0]!);
  for (const [at, square] of squares.entries()) {
    if (!square || isTaken(square) || !isUnspaced(square)) continue;
    const next = squares[at + 1];
    const isLoneLetter = isTaken(squares[at - 1]) && !(next && next.left > square.right);
    if (!isOver(square, next) && !isLoneLetter) continue;
    const free = squares.flatMap((each) => (each && !isTaken(each) ? each : []));
    const line = lineThrough(square, free);
    const placed = line.flatMap((each) => each.clusters.map((one) => inLine(one, each, square)));
    for (const cluster of line.flatMap((each) => each.clusters)) lineAt.set(cluster, []);
    lineAt.set(square.clusters[0]!, placed);
  }
  return clusters.flatMap((cluster) => lineAt.get(cluster) ?? cluster);
}

/** In the order of drawing, with a hole for each run of level text that is too wide to be one. */
function squaresOf(clusters: Cluster[]): (Square | undefined)[] {
  const runs = runsBy(clusters, ({ turn, origin, size, left }, run) => {
    const last = run.at(-1)!;
    const isLevel = Math.abs(origin.top - last.origin.top) < size / 3;
    return turn === 0 && last.turn === 0 && isLevel && Math.abs(left - last.right) < size / 2;
  });
  return runs.map((run) => {
    const { turn, origin, size } = run[0]!;
    const box = turnedBack(boxAround(run), turn);
    if (turn === 1) return { ...box, clusters: run, size };
    if (turn !== 0 || widthOf(box) > WIDEST_SQUARE * size) return undefined;
    const bottom = origin.top + DESCENT * size;
    return { ...box, top: bottom - size, bottom, clusters: run, size };
  });
}

function isUnspaced({ clusters: [first] }: Square): boolean {
  return first!.turn === 0 && first!.text > '\u3000' && UNSPACED.test(first!.text);
}

function isOver(upper: Square, lower?: Square): boolean {
  if (!lower || Math.abs(centreOf(lower) - centreOf(upper)) > upper.size / 4) return false;
  return Math.abs(lower.top - upper.bottom) < 0.25 * upper.size;
}

/** From the top down. The small letters of a reading aid stand beside the line. */
function lineThrough(start: Square, squares: Square[]): Square[] {
  const isIn = (square: Square): boolean =>
    Math.abs(centreOf(square) - centreOf(start)) <
    (square.size < 0.7 * start.size ? 0.4 : FURTHEST_ASIDE) * start.size;
  const column = squares.filter(isIn).sort((a, b) => a.top - b.top);
  const isJoined = ({ top }: Square, line: Square[]): boolean =>
    top - line.at(-1)!.bottom < WIDEST_GAP * start.size;
  return runsBy(column, isJoined).find((line) => line.includes(start)) ?? [];
}

function inLine(cluster: Cluster, { top, bottom }: Square, start: Square): Cluster {
  const left = centreOf(start) - start.size / 2;
  const box = turned({ left, right: left + start.size, top, bottom }, cluster.turn);
  const space = cluster.space === 'typed' ? 'typed' : 'none';
  return { ...cluster, ...box, space, isVertical: true };
}
