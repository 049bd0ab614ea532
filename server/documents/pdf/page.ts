import { joined, layOut } from '../layout/layout';
import {
  boxAround,
  centreOf,
  isLevel,
  middleOf,
  padded,
  rowsOf,
  textOf,
  heightOf,
  holdsMiddleOf,
  median,
  widthOf,
  type Box,
  type Word,
} from '../layout/rows';
import { unwrapped } from '../layout/table-rows';
import type { Draft } from '../layout/tables';
import type { Addition } from './annotations';
import type { Graphics } from './graphics';
import { turned, turnedBack, type Turn } from './letters';
import { INVISIBLE, pdfium } from './pdfium';
import { withTickBoxes } from './tick-boxes';
import { runsThrough, type PageText } from './words';
import { hasWrongLetters } from './wrong-letters';

export interface Page {
  area: number;
  text: PageText;
  graphics: Graphics;
  additions: Addition[];
}

/**
 * `scan`: its words are in a picture, or drawn as shapes, but for a stamp or a page number.
 * `layered`: a scan that has been given invisible text. `garbled`: its fonts hide their letters.
 */
export type PageKind = 'text' | 'scan' | 'layered' | 'garbled' | 'mirrored';

/** Whether the text that such a page stores is of no use, so that OCR reads all of it. */
export const isMisstored = (kind: PageKind): boolean => kind === 'garbled' || kind === 'mirrored';

const UNKNOWN_LETTERS = '[Some letters or signs on this page cannot be copied: see its picture]';
/** In points. Anything smaller is a dot or a line. */
const SMALLEST_PICTURE = 6;
const MOST_PICTURE_MARKS = 20;

const areaOf = (box: Box): number => widthOf(box) * heightOf(box);

export function kindOf({ area, text, graphics }: Page): PageKind {
  const { letters, unknown, mirrored } = text;
  if (unknown > 0.3 * letters && letters > 10) return 'garbled';
  if (mirrored > 0.5 * letters) return 'mirrored';
  if (hasWrongLetters(([] as Word[]).concat(...text.words.values()))) return 'garbled';
  const covered = graphics.pictures.reduce((sum, box) => sum + areaOf(box), 0) / area;
  if (covered > 0.4) {
    const isHidden = (object: number): boolean =>
      pdfium.FPDFTextObj_GetTextRenderMode(object) === INVISIBLE;
    if (letters > 20 && graphics.texts.some(isHidden)) return 'layered';
    if (letters < (covered > 0.8 ? 800 : 400)) return 'scan';
  }
  if (letters < 150 && (covered > 0.1 || graphics.shapes.length > 50)) return 'scan';
  return letters === 0 && covered + graphics.shapes.length > 0 ? 'scan' : 'text';
}

export function bodyOf(page: Page, kind: PageKind): Draft {
  const groups = [...(isMisstored(kind) ? [] : page.text.words)];
  const upright = groups.filter(([turn]) => turn !== 'slanted');
  const length = (words: Word[]): number => words.reduce((sum, { text }) => sum + text.length, 0);
  if (upright.length > 1) upright.sort((a, b) => length(b[1]) - length(a[1]));
  const [turn, typed]: [Turn, Word[]] = upright.shift() ?? [0, []];
  const fields = page.additions.flatMap((each) => (each.kind === 'text' ? each.box : []));
  const small = page.graphics.small
    .filter((path) => !fields.some((box) => holdsMiddleOf(box, path)))
    .map((path) => ({ ...path, ...turned(path, turn) }));
  const { words, boxes: ticks } = withTickBoxes(typed, small);
  const isTick = (box: Box): boolean =>
    ticks.some(
      (tick) =>
        widthOf(box) + heightOf(box) < 4 * widthOf(tick) && holdsMiddleOf(padded(tick, 1), box),
    );
  const turnAll = (boxes: Box[]): Box[] => boxes.map((box) => turned(box, turn));
  const drawn = (boxes: Box[]): Box[] => turnAll(boxes).filter((box) => !isTick(box));
  const under = (boxes: Box[]): Word[] =>
    turnAll(boxes).flatMap((box) => words.filter((word) => holdsMiddleOf(box, word)));

  const rules = drawn(page.graphics.rules);
  const { shapes, blocks, pictures } = page.graphics;
  const notes: string[] = [];
  const drawings = kind === 'text' ? drawingsOf(drawn(shapes), drawn(blocks), words) : [];
  const marks = kind === 'text' ? figuresOf(turnAll(pictures), drawings, words) : [];
  const sideways = upright.map(([other, all]) => takeFromCells(all, other, turn, rules, marks));
  const struck = new Set(rules.flatMap((rule) => struckBy(rule, words)));
  for (const addition of page.additions) {
    if (addition.kind === 'text')
      marks.push({ ...turned(addition.box, turn), text: addition.text });
    else if (addition.kind === 'strike') for (const word of under(addition.boxes)) struck.add(word);
    else if (addition.kind === 'link') {
      const linked = under([addition.box]);
      const bare = addition.address.replace(/^\w+:(\/\/)?|\/$/g, '');
      if (linked.some(({ text }) => text.includes(bare))) continue;
      if (linked.length > 0) linked.at(-1)!.text += ` <${addition.address}>`;
      else notes.push(`[Link: ${addition.address}]`);
    } else {
      const quoted = under(addition.boxes).map(({ text }) => text);
      const about = quoted.length > 0 ? ` on "${quoted.join(' ')}"` : '';
      notes.push(`[${addition.label}${about}${addition.text && `: ${addition.text}`}]`);
    }
  }
  for (const word of struck) word.text = `~~${word.text}~~`;

  if (kind === 'text' && page.text.unknown > 3) notes.push(UNKNOWN_LETTERS);
  const slanted = groups.find(([each]) => each === 'slanted')?.[1];
  if (slanted) notes.unshift(`[At a slant: ${slanted.map(({ text }) => text).join(' ')}]`);
  return joined(
    [
      layOut([...words, ...asWords(marks, words)], rules, drawings),
      ...sideways.map((others) => layOut(others)),
      ...[...new Set(notes)].map((note) => [note]),
    ],
    '\n',
  );
}

type Mark = Omit<Word, 'order'>;

/** Moves sideways headings that lie between two rules to `marks`, and gives the other words. */
function takeFromCells(words: Word[], own: Turn, turn: Turn, rules: Box[], marks: Mark[]): Word[] {
  const [placed, taken] = [[] as (Mark & { wall: number })[], new Set<Word>()];
  for (const cell of rowsOf(words).flatMap(({ cells }) => cells)) {
    const box = turned(turnedBack(cell, own), turn);
    const walls = rules
      .filter((rule) => !isLevel(rule) && rule.top < middleOf(box) && middleOf(box) < rule.bottom)
      .map(({ left }) => left);
    const wall = Math.max(...walls.filter((x) => x < centreOf(box)));
    if (Math.min(...walls.filter((x) => x > centreOf(box))) - wall > 12 * heightOf(cell)) continue;
    const same = placed.find(
      (mark) => mark.wall === wall && mark.top < box.bottom && box.top < mark.bottom,
    );
    if (same) same.text = unwrapped([same.text, textOf(cell)]);
    else placed.push({ ...box, text: textOf(cell), wall });
    for (const word of cell.words) taken.add(word);
  }
  marks.push(...placed.map((mark) => ({ ...mark, top: middleOf(mark), bottom: middleOf(mark) })));
  return words.filter((word) => !taken.has(word));
}

/** Each takes one line, at the top of what it stands for, and is drawn with the nearest word. */
function asWords(marks: Mark[], words: Word[]): Word[] {
  const height = marks.length > 0 ? median(words.map(heightOf)) || 10 : 0;
  return marks.map(({ left, right, text, isFigureMark, ...box }) => {
    const spare = box.bottom - box.top - height;
    const top = box.top + (spare < 2 * height ? spare / 2 : 0);
    const distance = (word: Word): number => Math.hypot(word.left - left, word.top - top);
    const nearest = words.reduce((a, b) => (distance(b) < distance(a!) ? b : a), words[0]);
    return {
      left,
      right,
      top,
      bottom: top + height,
      text,
      isFigureMark,
      order: (nearest?.order ?? 0) + 1,
    };
  });
}

const isSeen = (box: Box): boolean => Math.min(widthOf(box), heightOf(box)) >= SMALLEST_PICTURE;
const isBare = (box: Box, words: Word[]): boolean =>
  !words.some((word) => holdsMiddleOf(box, word));

function figuresOf(all: Box[], drawings: Box[], words: Word[]): Mark[] {
  // A mark that lay over words would join their cells.
  const markOf = (box: Box, text: string): Mark =>
    isBare(box, words)
      ? { ...box, text }
      : { ...box, right: box.left + 1, top: box.top - 10, text };
  const pictures = all.length > MOST_PICTURE_MARKS ? [boxAround(all)] : all.filter(isSeen);
  const marks = pictures.map((box) => markOf(box, '[Picture]'));
  const drawing = boxAround(drawings);
  if (drawings.length > 0 && areaOf(drawing) > 1500)
    marks.push(markOf(drawing, '[Chart or drawing]'));
  return marks.map((mark) => ({ ...mark, isFigureMark: true }));
}

function drawingsOf(shapes: Box[], rectangles: Box[], words: Word[]): Box[] {
  // Bars differ in size. A table's empty cells do not, or are as wide as its filled ones.
  const blocks = rectangles.slice(0, 500).filter(isSeen);
  const sidesOf = ({ left, right }: Box): string => [left, right].map(Math.round).join();
  const filled = new Set(blocks.filter((block) => !isBare(block, words)).map(sidesOf));
  const bars = blocks.filter((block) => !filled.has(sidesOf(block)));
  const sizes = (measure: (box: Box) => number): number =>
    new Set(bars.map((bar) => Math.round(measure(bar)))).size;
  const [heights, widths] = [sizes(heightOf), sizes(widthOf)];
  const isChart = Math.max(heights, widths) >= Math.max(2, bars.length / 2);
  return [...shapes.filter(isSeen), ...(isChart ? bars : [])];
}

/** A strike runs through the middle of its words, and ends where they do. */
function struckBy(rule: Box, words: Word[]): Word[] {
  if (heightOf(rule) > widthOf(rule)) return [];
  const crossed = words.filter((word) => {
    const shared = Math.min(word.right, rule.right) - Math.max(word.left, rule.left);
    return shared > 0.6 * widthOf(word) && runsThrough(word)(rule);
  });
  const span = boxAround(crossed);
  return widthOf(rule) < widthOf(span) + heightOf(span) ? crossed : [];
}
