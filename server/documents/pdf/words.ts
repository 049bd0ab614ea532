import { heightOf, UNSPACED, widthOf, type Box, type Word } from '../layout/rows';
import { floatAt, OUT, outDoubles, raw } from './pdfium';

/** Quarter turns clockwise from upright. Watermarks are often at none of them. */
export type Turn = 0 | 1 | 2 | 3 | 'slanted';

export interface PageText {
  /** Each turn's words, with their boxes turned upright. */
  words: Map<Turn, Word[]>;
  letters: number;
  /** Letters whose font does not say which they are. */
  unknown: number;
}

/** PDFium's stand-ins for a hyphen at the end of a line. */
const HYPHENS = [0x2, 0xfffe];
/** Word's and LibreOffice's, from the Symbol and Wingdings fonts. */
const BULLETS = [0xf0b7, 0xf0a7];
/** Ligatures, Arabic letter forms, and the radicals that some fonts give in place of kanji. */
const VARIANT = /[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]/g;
/** The share of the text's height that lies below its baseline. */
const DESCENT = 0.2;

export function turned(box: Box, turn: Turn): Box {
  const { left, top, right, bottom } = box;
  if (turn === 1) return { left: top, top: -right, right: bottom, bottom: -left };
  if (turn === 2) return { left: -right, top: -bottom, right: -left, bottom: -top };
  if (turn === 3) return { left: -bottom, top: left, right: -top, bottom: right };
  return box;
}

/** A word is parted where one of `rules` starts or stops striking it out. */
export function textOfPage(page: number, rules: Box[]): PageText {
  const text = raw.FPDFText_LoadPage(page);
  try {
    return wordsIn(
      text,
      rules.filter((rule) => widthOf(rule) > heightOf(rule)),
    );
  } finally {
    raw.FPDFText_ClosePage(text);
  }
}

function wordsIn(text: number, rules: Box[]): PageText {
  const found: PageText = { words: new Map(), letters: 0, unknown: 0 };
  const count = raw.FPDFText_CountChars(text);
  let word: Word | undefined;
  let turn: Turn = 0;
  let order = 0;
  let isSpaced = false;
  let wasRaised = false;
  let strikes: Box[] = [];
  let first: Box = { left: 0, top: 0, right: 0, bottom: 0 };
  for (let index = 0; index < count; index++) {
    const code = raw.FPDFText_GetUnicode(text, index);
    // PDFium also ends a line before raised text, so only positions are trusted with that.
    if (code === 10 || code === 13) continue;
    if (code === 32 || code === 9 || code === 0xa0 || code === 0x3000) {
      isSpaced = true;
      continue;
    }
    const letter = letterOf(code);
    found.letters++;
    if (letter === '\ufffd' || (letter >= '\ue000' && letter < '\uf900')) found.unknown++;
    const onPage = letterBox(text, index);
    const box = turned(onPage, turn);
    const goesOn = word !== undefined && !isSpaced && touches(word, box);
    const isParted = goesOn && strikes.length > 0 && areStruckApart(strikes, first, box);
    if (word && goesOn && !isParted) {
      const isRaised: boolean = isAbove(first, box);
      word.text += isRaised && !wasRaised ? `^${letter}` : letter;
      wasRaised = isRaised;
      if (box.left < word.left) word.left = box.left;
      if (box.right > word.right) word.right = box.right;
    } else {
      raw.FPDFText_GetMatrix(text, index, OUT);
      const angle = Math.atan2(-floatAt(1), floatAt(0));
      const size = Math.hypot(floatAt(2), floatAt(3)) * raw.FPDFText_GetFontSize(text, index);
      turn = turnOf(angle);
      const isVertical = turn === 0 && code > 0x3000 && isOverNext(text, index, onPage);
      if (isVertical) turn = 1;
      first = turned(onPage, turn);
      const { left, right } = first;
      let { top, bottom } = first;
      // Fonts differ in the room that they claim, so a line's words agree only on their baseline.
      if (!isVertical && size > (bottom - top) / 2.5 && size < (bottom - top) * 2.5) {
        bottom = baselineOf(text, index, turn) + DESCENT * size;
        top = bottom - size;
      }
      // A jump in the order joins the parts again, with no space.
      if (isParted) order++;
      word = { left, top, right, bottom: Math.max(bottom, top + 1), text: letter, order: order++ };
      if (!found.words.get(turn)?.push(word)) found.words.set(turn, [word]);
      wasRaised = false;
      if (rules.length > 0) strikes = turn === 0 ? rules.filter(runsThrough(word)) : [];
      if (isSpaced && code > 0x3000) word.followsSpace = !raw.FPDFText_IsGenerated(text, index - 1);
    }
    isSpaced = false;
  }
  return found;
}

/** Whether a rule is at the height of a strike, and not that of an underline. */
export function runsThrough(word: Box): (rule: Box) => boolean {
  return (rule) => {
    const depth = ((rule.top + rule.bottom) / 2 - word.top) / heightOf(word);
    return depth > 0.35 && depth < 0.7;
  };
}

function areStruckApart(strikes: Box[], one: Box, other: Box): boolean {
  return strikes.some((rule) => spans(rule, one) !== spans(rule, other));
}

function spans(rule: Box, letter: Box): boolean {
  const middle = (letter.left + letter.right) / 2;
  return rule.left < middle && middle < rule.right;
}

function letterOf(code: number): string {
  if (code > 32 && code < 127) return String.fromCharCode(code);
  if (HYPHENS.includes(code)) return '-';
  if (BULLETS.includes(code)) return '•';
  if (code < 0xa0 || code > 0x10ffff) return '\ufffd';
  return String.fromCodePoint(code).replace(VARIANT, (variant) => variant.normalize('NFKC'));
}

/** The room that the font gives the letter, which unlike its ink reaches its neighbours'. */
function letterBox(text: number, index: number): Box {
  raw.FPDFText_GetLooseCharBox(text, index, OUT);
  return { left: floatAt(0), top: -floatAt(1), right: floatAt(2), bottom: -floatAt(3) };
}

function baselineOf(text: number, index: number, turn: Turn): number {
  raw.FPDFText_GetCharOrigin(text, index, OUT, OUT + 8);
  const [x, y] = outDoubles();
  return turned({ left: x, top: -y, right: x, bottom: -y }, turn).bottom;
}

/** On either side, as some scripts run to the left. */
function touches(word: Box, box: Box): boolean {
  const height = word.bottom - word.top;
  const apart = Math.max(box.left - word.right, word.left - box.right);
  const shared = Math.min(word.bottom, box.bottom) - Math.max(word.top, box.top);
  return apart < 0.3 * height && shared > 0.4 * Math.min(height, box.bottom - box.top);
}

/** Raised text gets a `^`, so that 10⁶ does not read as 106. */
function isAbove(first: Box, box: Box): boolean {
  const height = first.bottom - first.top;
  return first.bottom - box.bottom > 0.25 * height && box.top - first.top < 0.15 * height;
}

function turnOf(angle: number): Turn {
  const quarters = angle / (Math.PI / 2);
  const nearest = Math.round(quarters);
  return Math.abs(quarters - nearest) > 0.1 ? 'slanted' : (((nearest + 4) % 4) as Turn);
}

/** Japanese in vertical lines has upright letters, but reads like text turned a quarter. */
function isOverNext(text: number, index: number, box: Box): boolean {
  let next = index + 1;
  while ([10, 13, 32].includes(raw.FPDFText_GetUnicode(text, next))) next++;
  const both = [index, next].map((at) => letterOf(raw.FPDFText_GetUnicode(text, at)));
  if (!both.every((letter) => UNSPACED.test(letter))) return false;
  const below = letterBox(text, next);
  const [width, step] = [box.right - box.left, below.top - box.top];
  return Math.abs(below.left - box.left) < width / 4 && step > width / 2 && step < 1.15 * width;
}
