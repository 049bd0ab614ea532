import { joined, layOut } from '../layout/layout';
import {
  boxAround,
  heightOf,
  holdsMiddleOf,
  median,
  widthOf,
  type Box,
  type Word,
} from '../layout/rows';
import type { Draft } from '../layout/tables';
import type { Addition } from './annotations';
import type { Graphics } from './graphics';
import { pdfium } from './pdfium';
import { runsThrough, turned, type PageText, type Turn } from './words';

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
export type PageKind = 'text' | 'scan' | 'layered' | 'garbled';

const INVISIBLE = 3;
/** In points. Anything smaller is a dot or a line. */
const SMALLEST_PICTURE = 6;
const MOST_PICTURE_MARKS = 20;

const areaOf = (box: Box): number => widthOf(box) * heightOf(box);

export function kindOf({ area, text, graphics }: Page): PageKind {
  const { letters, unknown } = text;
  if (unknown > 0.3 * letters && letters > 10) return 'garbled';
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
  const groups = [...(kind === 'garbled' ? [] : page.text.words)];
  const upright = groups.filter(([turn]) => turn !== 'slanted');
  const length = (words: Word[]): number => words.reduce((sum, { text }) => sum + text.length, 0);
  if (upright.length > 1) upright.sort((a, b) => length(b[1]) - length(a[1]));
  const [turn, words]: [Turn, Word[]] = upright.shift() ?? [0, []];
  const turnAll = (boxes: Box[]): Box[] => boxes.map((box) => turned(box, turn));
  const under = (boxes: Box[]): Word[] =>
    turnAll(boxes).flatMap((box) => words.filter((word) => holdsMiddleOf(box, word)));

  const rules = turnAll(page.graphics.rules);
  const notes: string[] = [];
  const drawings = kind === 'text' ? drawingsOf(page.graphics, turnAll, words) : [];
  const marks = kind === 'text' ? figuresOf(turnAll(page.graphics.pictures), drawings, words) : [];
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

  const slanted = groups.find(([each]) => each === 'slanted')?.[1];
  if (slanted) notes.unshift(`[At a slant: ${slanted.map(({ text }) => text).join(' ')}]`);
  return joined(
    [
      layOut([...words, ...asWords(marks, words)], rules, drawings),
      ...upright.map(([, others]) => layOut(others)),
      ...[...new Set(notes)].map((note) => [note]),
    ],
    '\n',
  );
}

type Mark = Box & { text: string };

/** Each takes one line, at the top of what it stands for, and is drawn with the nearest word. */
function asWords(marks: Mark[], words: Word[]): Word[] {
  const height = marks.length > 0 ? median(words.map(heightOf)) || 10 : 0;
  return marks.map(({ left, right, text, ...box }) => {
    const spare = box.bottom - box.top - height;
    const top = box.top + (spare < 2 * height ? spare / 2 : 0);
    const distance = (word: Word): number => Math.hypot(word.left - left, word.top - top);
    const nearest = words.reduce((a, b) => (distance(b) < distance(a!) ? b : a), words[0]);
    return { left, right, top, bottom: top + height, text, order: (nearest?.order ?? 0) + 1 };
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
  return marks;
}

function drawingsOf(graphics: Graphics, turnAll: (boxes: Box[]) => Box[], words: Word[]): Box[] {
  // Bars differ in size. A table's empty cells do not, or are as wide as its filled ones.
  const blocks = turnAll(graphics.blocks.slice(0, 500)).filter(isSeen);
  const sidesOf = ({ left, right }: Box): string => [left, right].map(Math.round).join();
  const filled = new Set(blocks.filter((block) => !isBare(block, words)).map(sidesOf));
  const bars = blocks.filter((block) => !filled.has(sidesOf(block)));
  const sizes = (measure: (box: Box) => number): number =>
    new Set(bars.map((bar) => Math.round(measure(bar)))).size;
  const [heights, widths] = [sizes(heightOf), sizes(widthOf)];
  const isChart = Math.max(heights, widths) >= Math.max(2, bars.length / 2);
  return [...turnAll(graphics.shapes).filter(isSeen), ...(isChart ? bars : [])];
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
