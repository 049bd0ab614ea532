// Finds which row, column, paragraph or slide of one version became which of the other.
import { diffArrays, type ChangeObject } from 'diff';
import { groupBy } from '#protocol/group-by';

/** Two indexes. What was added has no first, and what was removed has no second. */
export type Pair<A = number, B = number> = [before: A | undefined, after: B | undefined];
type Pass = (from: number[], to: number[]) => ChangeObject<unknown[]>[] | undefined;

const EXACT = { timeout: 5000 };
/** Each edit is weighed against each other one. Past this many, the next pass has a try. */
const MOST_EDITS = 400;
const LIKENESSES = [0.8, 0.5, 0.25];

/** Every index comes once, in order. Two texts are alike by the share of `separator`'s pieces in both. */
export function align(old: string[], now: string[], separator: RegExp | string): Pair[] {
  const [oldPieces, newPieces] = [piecesOf(old, separator), piecesOf(now, separator)];
  const likeness = (a?: number, b?: number): number => {
    if (a === undefined || b === undefined) return 0;
    if (old[a] === now[b]) return 1;
    const [some, others] = [oldPieces(a), newPieces(b)];
    let shared = 0;
    for (const piece of some) if (others.has(piece)) shared++;
    return (2 * shared) / (some.size + others.size + 0.01);
  };
  const score = (pairs: Pair[]): number => pairs.reduce((sum, [a, b]) => sum + likeness(a, b), 0);
  // Each works in the gaps that those before it left. An empty or repeated row is a poor landmark.
  const passes: Pass[] = [
    () => diffArrays(landmarksOf(old, 1), landmarksOf(now, -1), EXACT),
    (from, to) =>
      diffArrays(
        from.map((a) => old[a]),
        to.map((b) => now[b]),
        EXACT,
      ),
    ...LIKENESSES.map((least): Pass => (from, to) => {
      const comparator = (a: number, b: number): boolean => likeness(a, b) >= least - 0.01;
      return diffArrays(from, to, { comparator, maxEditLength: MOST_EDITS });
    }),
  ];

  function within(from: number[], to: number[], pass: number): Pair[] {
    const inPlace = from.length === to.length && from.map((a, nth): Pair => [a, to[nth]]);
    if (inPlace && (inPlace.length < 2 || !passes[pass])) return inPlace;
    if (from.length === 0 || to.length === 0 || !passes[pass]) return unpaired(from, to);
    const found = pairsOf(from, to, passes[pass](from, to), (a, b) => within(a, b, pass + 1));
    return inPlace && score(inPlace) >= score(found) ? inPlace : found;
  }

  return within([...old.keys()], [...now.keys()], 0);
}

/** Pairs what a diff found to be the same, and leaves each stretch between to `inGap`. */
export function pairsOf<A, B>(
  from: A[],
  to: B[],
  changes: ChangeObject<unknown[]>[] = [],
  inGap: (from: A[], to: B[]) => Pair<A, B>[],
): Pair<A, B>[] {
  const found: Pair<A, B>[] = [];
  let [a, b, gapA, gapB] = [0, 0, 0, 0];
  for (const { added, removed, count } of changes) {
    if (removed) a += count;
    else if (added) b += count;
    else {
      for (const pair of inGap(from.slice(gapA, a), to.slice(gapB, b))) found.push(pair);
      for (let nth = 0; nth < count; nth++) found.push([from[a++], to[b++]]);
      [gapA, gapB] = [a, b];
    }
  }
  return found.concat(inGap(from.slice(gapA), to.slice(gapB)));
}

export function unpaired<A, B>(from: A[], to: B[]): Pair<A, B>[] {
  const removed = from.map((a): Pair<A, B> => [a, undefined]);
  return removed.concat(to.map((b) => [undefined, b]));
}

/** As `align`, but what is the same out of its order is paired too. `moved` has their new indexes. */
export function alignWithMoves(
  old: string[],
  now: string[],
  separator: string,
): { pairs: Pair[]; moved: Set<number> } {
  const inOrder = align(old, now, separator);
  const loose = inOrder.filter(([a = -1, b = -1]) => old[a] !== now[b]);
  const gone = groupBy(loose.toReversed(), ([a = -1]) => old[a]);
  const moves = loose.flatMap(([, b = -1]): Pair[] => {
    const from = now[b] && gone.get(now[b])?.pop();
    return from ? [[from[0], b]] : [];
  });
  const [left, moved] = [0, 1].map((side) => new Set(moves.map((pair) => pair[side]!)));
  if (!moves[0]) return { pairs: inOrder, moved: moved! };
  const from = [...old.keys()].filter((a) => !left!.has(a));
  const to = [...now.keys()].filter((b) => !moved!.has(b));
  const others = align(
    from.map((a) => old[a]!),
    to.map((b) => now[b]!),
    separator,
  );
  const pairs: Pair[] = [];
  let next = 0;
  for (const [a = -1, b = -1] of others) {
    while ((moves[next]?.[1] ?? Infinity) < (to[b] ?? -1)) pairs.push(moves[next++]!);
    pairs.push([from[a], to[b]]);
  }
  return { pairs: pairs.concat(moves.slice(next)), moved: moved! };
}

function piecesOf(texts: string[], separator: RegExp | string): (index: number) => Set<string> {
  const known = new Map<number, Set<string>>();
  return (index) => {
    if (!known.has(index))
      known.set(index, new Set(texts[index]!.split(separator).filter(Boolean)));
    return known.get(index)!;
  };
}

/** A text that is not alone of its kind becomes a number that the other side lacks. */
function landmarksOf(texts: string[], sign: 1 | -1): (string | number)[] {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return texts.map((text, nth) => (text && counts.get(text) === 1 ? text : sign * (nth + 1)));
}
