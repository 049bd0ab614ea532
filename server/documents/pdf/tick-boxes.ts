// A printed form has no fields: its boxes are drawn, and so is what was put in them.
import {
  boxAround,
  heightOf,
  holdsMiddleOf,
  isLevel,
  middleOf,
  widthOf,
  type Box,
  type Word,
} from '../layout/rows';
import { TICKED, UNTICKED } from '../office/markdown';
import type { SmallPath } from './graphics';

const TICK = /^[xX×✓✔✗✘✕✖√•●■]$/;
/** In points. */
const SMALLEST_BOX = 5.5;
const MOST_PATHS = 1500;

const isSquare = (box: Box): boolean =>
  widthOf(box) >= SMALLEST_BOX && Math.abs(widthOf(box) / heightOf(box) - 1) < 0.25;
const isAround = (outer: Box, inner: Box): boolean =>
  holdsMiddleOf(outer, inner) &&
  widthOf(inner) < 2 * widthOf(outer) &&
  heightOf(inner) < 2 * heightOf(outer);

/** The words with a sign for each box, and the boxes, whose lines mean nothing more. */
export function withTickBoxes(words: Word[], paths: SmallPath[]): { words: Word[]; boxes: Box[] } {
  const hasNone = paths.length === 0 && !words.some(({ text }) => text === UNTICKED);
  if (hasNone || paths.length > MOST_PATHS) return { words, boxes: [] };
  const outlines = [
    ...paths.filter((path) => path.form !== 'other' && isSquare(path)),
    ...fromFourLines(paths),
  ];
  const marksIn = (box: Box): SmallPath[] =>
    paths.filter((path) => {
      const share = Math.min(widthOf(path) / widthOf(box), heightOf(path) / heightOf(box));
      return (
        isAround(box, path) &&
        share > 0.2 &&
        (path.form === 'other' || (!path.isHollow && share < 0.85))
      );
    });
  /** Black from edge to edge, and in line with an empty box of its size. Alone it is a bullet. */
  const isBlackedOut = (box: Box): boolean => {
    const isLike = (other: Box): boolean => Math.abs(widthOf(other) / widthOf(box) - 1) < 0.15;
    const own = outlines.filter((other) => isAround(box, other));
    const isFrame = own.some((other) => other.isHollow && widthOf(other) < widthOf(box) - 0.5);
    if (isFrame || !own.some((other) => other.isBlack && isLike(other))) return false;
    const isInLine = (other: Box): boolean =>
      Math.min(Math.abs(other.left - box.left), Math.abs(other.top - box.top)) < 1;
    return outlines.some(
      (other) => other.isHollow && !own.includes(other) && isLike(other) && isInLine(other),
    );
  };
  const [boxes, signs, used] = [[] as SmallPath[], [] as Word[], new Set<Word>()];
  for (const box of outlines.sort((a, b) => widthOf(b) - widthOf(a))) {
    const isMarked = marksIn(box).length > 0 || isBlackedOut(box);
    const inside = words.filter((word) => holdsMiddleOf(box, word));
    const gapTo = (word: Word): number => Math.max(word.left - box.right, box.left - word.right);
    const beside = words.filter(
      (word) =>
        !inside.includes(word) && Math.abs(middleOf(word) - middleOf(box)) < 0.7 * heightOf(word),
    );
    const label = beside.sort((a, b) => gapTo(a) - gapTo(b))[0];
    const isFilledIn = inside.some(({ text }) => !TICK.test(text));
    // A coloured square is the key of a chart, and squares that touch are for the letters of a name.
    const isKey =
      !isMarked &&
      outlines.some(
        (other) => !other.isHollow && isAround(box, other) && widthOf(other) > 0.85 * widthOf(box),
      );
    const isComb = outlines.some(
      (other) =>
        Math.abs(other.top - box.top) < 1 &&
        Math.min(Math.abs(other.left - box.right), Math.abs(other.right - box.left)) < 2,
    );
    const reach = (box.form === 'round' ? 1 : 50) * widthOf(box);
    if (!label || gapTo(label) < -1 || gapTo(label) > reach) continue;
    if (isFilledIn || isKey || isComb || boxes.some((other) => holdsMiddleOf(other, box))) continue;
    for (const word of inside) used.add(word);
    boxes.push(box);
    const { top, bottom, order } = label;
    signs.push({
      left: box.left,
      right: box.right - 2,
      top,
      bottom,
      order,
      text: isMarked || inside.length > 0 ? TICKED : UNTICKED,
    });
  }
  // Rings are bullets, unless one of them has been chosen.
  const areChoices =
    new Set(signs.filter((_, at) => boxes[at]!.form === 'round').map(({ text }) => text)).size > 1;
  const kept = signs.filter((_, at) => areChoices || boxes[at]!.form !== 'round');
  for (const word of words.filter(({ text }) => text === UNTICKED)) {
    const tick = words.find((other) => TICK.test(other.text) && holdsMiddleOf(word, other));
    if (tick) used.add(tick);
    if (tick || marksIn(word).length > 0) word.text = TICKED;
  }
  return { words: [...words.filter((word) => !used.has(word)), ...kept], boxes };
}

function fromFourLines(paths: SmallPath[]): SmallPath[] {
  const lines = paths.filter((path) => Math.min(widthOf(path), heightOf(path)) < 2);
  return lines.filter(isLevel).flatMap((top): SmallPath[] => {
    const room = {
      left: top.left - 2,
      right: top.right + 2,
      top: top.top - 1,
      bottom: top.bottom + 1.25 * widthOf(top),
    };
    const sides = lines.filter(
      (line) =>
        holdsMiddleOf(room, line) && Math.max(widthOf(line), heightOf(line)) > 0.7 * widthOf(top),
    );
    const box = boxAround(sides);
    const isClosed = sides.length === 4 && sides.filter(isLevel).length === 2 && isSquare(box);
    return isClosed ? [{ ...box, form: 'square', isHollow: true }] : [];
  });
}
