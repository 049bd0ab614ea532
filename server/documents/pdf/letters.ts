// A page's letters as PDFium finds them, less those that are only a way of drawing another.
import { centreOf, heightOf, middleOf, widthOf, type Box } from '../layout/rows';
import { inFont } from '../office/symbols';
import { floatAt, heap, OUT, outDoubles, pdfium, raw, stringFrom } from './pdfium';

/** Quarter turns clockwise from upright. Watermarks are often at none of them. */
export type Turn = 0 | 1 | 2 | 3 | 'slanted';

/** Its box is the room that the font gives it, which unlike its ink reaches its neighbours'. */
export interface Letter extends Box {
  text: string;
  /** Its place in PDFium's text. */
  index: number;
  /** The space before it. PDFium guesses one from a gap. */
  space: 'none' | 'guessed' | 'typed';
  /** It is upright, in a line that runs down the page. */
  isVertical?: boolean;
}

export interface Setting {
  turn: Turn;
  size: number;
  /** Where the letter starts on its baseline. */
  origin: Box;
  isMirrored: boolean;
}

/** The share of the text's height that lies below its baseline. */
export const DESCENT = 0.2;
/** PDFium's stand-ins for a hyphen at the end of a line. */
const HYPHENS = [0x2, 0xfffe];
/** Word's and LibreOffice's, from the Symbol and Wingdings fonts. */
const BULLETS = [0xf0b7, 0xf0a7];
/** Ligatures, Arabic and vertical forms, and the radicals that some fonts give in place of kanji. */
const VARIANT = /[\u2e80-\u2fdf\ufb00-\ufdff\ufe10-\ufe19\ufe35-\ufe44\ufe70-\ufefc]/g;
const LOOSE_ACCENTS = '`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛';
const ACCENTS =
  '\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328';

export function turned(box: Box, turn: Turn): Box {
  const { left, top, right, bottom } = box;
  if (turn === 1) return { left: top, top: -right, right: bottom, bottom: -left };
  if (turn === 2) return { left: -right, top: -bottom, right: -left, bottom: -top };
  if (turn === 3) return { left: -bottom, top: left, right: -top, bottom: right };
  return box;
}

export function turnedBack(box: Box, turn: Turn): Box {
  return turned(box, turn === 1 ? 3 : turn === 3 ? 1 : turn);
}

export function lettersOf(text: number): Letter[] {
  let letters: Letter[] = [];
  const count = raw.FPDFText_CountChars(text);
  let space: Letter['space'] = 'none';
  let [hasAccents, goesBack, dots, soundRoom] = [false, false, 0, 0];
  for (let index = 0, spaceAt = 0, lastCode = 0, last: Letter | undefined; index < count; index++) {
    const code = raw.FPDFText_GetUnicode(text, index);
    // PDFium also ends a line before raised text, so only positions are trusted with that.
    if (code === 10 || code === 13) continue;
    if (code === 32 || code === 9 || code === 0xa0 || code === 0x3000) {
      if (space === 'none') spaceAt = index;
      space = 'guessed';
      continue;
    }
    // Asking takes time, and the answer matters only in scripts that need shaping.
    const mayBeTyped = space !== 'none' && Math.max(code, lastCode) >= 0x590;
    if (mayBeTyped && !raw.FPDFText_IsGenerated(text, spaceAt)) space = 'typed';
    lastCode = code;
    const shown = code > 32 && code < 127 ? String.fromCharCode(code) : letterOf(code, text, index);
    raw.FPDFText_GetLooseCharBox(text, index, OUT);
    const [left, top] = [floatAt(0), -floatAt(1)];
    hasAccents ||= (code > 122 || code === 94 || code === 96) && LOOSE_ACCENTS.includes(shown);
    if (dots <= 3) dots = code === 46 ? dots + 1 : code === 0x2026 ? dots + 3 : 0;
    const letter = { left, top, right: floatAt(2), bottom: -floatAt(3), text: shown, index, space };
    // The room is the same from letter to letter, until the font changes.
    const room = Math.max(heightOf(letter), widthOf(letter));
    if (Math.abs(room - soundRoom) > 0.01 && !trim(letter, text)) soundRoom = room;
    if (last)
      goesBack ||= letter.top < last.top + 2 && (left < last.left + 1 || letter.top < last.top - 4);
    letters.push((last = letter));
    space = 'none';
  }
  if (goesBack) letters = withGapsFilled(without(letters, overprinted(letters)));
  if (hasAccents) letters = without(letters, joinAccents(letters));
  return dots > 3 ? without(letters, leaders(letters)) : letters;
}

/** Word's Cambria claims five lines' room, for its mathematical signs. Says whether it was cut. */
function trim(letter: Letter, text: number): boolean {
  const { turn, size, origin } = settingOf(text, letter.index);
  const box = turned(letter, turn);
  // The size means nothing in a font that is scaled within itself, whose letters are wider than it.
  if (turn === 'slanted' || heightOf(box) < 2.5 * size || widthOf(box) > 1.5 * size) return false;
  const bottom = turned(origin, turn).bottom + DESCENT * size;
  Object.assign(letter, turnedBack({ ...box, top: bottom - size, bottom }, turn));
  return true;
}

function letterOf(code: number, text: number, index: number): string {
  if (HYPHENS.includes(code)) return '-';
  if (BULLETS.includes(code)) return '•';
  if (code < 0xa0 || code > 0x10ffff) return '\ufffd';
  const letter = String.fromCodePoint(code);
  if (code < 0xf020 || code > 0xf0ff)
    return letter.replace(VARIANT, (form) => form.normalize('NFKC'));
  const font = stringFrom(
    (at, size) => pdfium.FPDFText_GetFontInfo(text, index, at, size, 0),
    'utf8',
  );
  return inFont(letter, /symbol|w[ie]\w+dings( ?2)?/i.exec(font)?.[0].replace(/ ?2/, ' 2'));
}

export function settingOf(text: number, index: number): Setting {
  raw.FPDFText_GetMatrix(text, index, OUT);
  const [a, b, c, d] = [floatAt(0), floatAt(1), floatAt(2), floatAt(3)];
  const quarters = b === 0 && a > 0 ? 0 : Math.atan2(-b, a) / (Math.PI / 2);
  const nearest = Math.round(quarters);
  const size = Math.sqrt(c * c + d * d) * raw.FPDFText_GetFontSize(text, index);
  raw.FPDFText_GetCharOrigin(text, index, OUT, OUT + 8);
  const [x, y] = outDoubles();
  return {
    turn: Math.abs(quarters - nearest) > 0.1 ? 'slanted' : (((nearest + 4) % 4) as Turn),
    size,
    origin: { left: x, top: -y, right: x, bottom: -y },
    isMirrored: a * d < b * c && standsUp(text, index, [x, y], [c, d]),
  };
}

/** A font may draw its glyphs upside down, which a second flip then puts right. */
function standsUp(text: number, index: number, [x, y]: number[], [upX, upY]: number[]): boolean {
  raw.FPDFText_GetCharBox(text, index, OUT, OUT + 8, OUT + 16, OUT + 24);
  const [left, right, bottom, top] = new Float64Array(heap.HEAPU8.buffer, OUT, 4);
  return ((left! + right!) / 2 - x!) * upX! + ((bottom! + top!) / 2 - y!) * upY! > 0;
}

/** The dots that lead from a title to its page number or its figure. */
function leaders(letters: Letter[]): Set<Letter> {
  const signs = letters.map(({ text }) => text[0]).join('');
  const runs = [...signs.matchAll(/[.…]{4,}|…{2,}/g)].map(({ 0: run, index }) =>
    letters.slice(index, index + run.length),
  );
  // Three dots stand for "none", also in cell after cell.
  const areThrees = (run: Letter[]): boolean =>
    run.length % 3 === 0 &&
    run.every(
      (dot, at) => at === 0 || dot.left - run[at - 1]!.right > heightOf(dot) === (at % 3 === 0),
    );
  return new Set(runs.filter((run) => !areThrees(run)).flat());
}

/** Some programs leave room for a letter and draw it later, so that 1.9 would read "1 9." */
function withGapsFilled(letters: Letter[]): Letter[] {
  const meet = (a: Letter, b: Letter): boolean =>
    Math.abs(a.right - b.left) < 0.5 && Math.abs(a.top - b.top) < 1;
  for (const [at, letter] of letters.entries()) {
    if (at === 0 || letter.left >= letters[at - 1]!.left || widthOf(letter) < 1) continue;
    for (let gap = at - 1; gap > 0 && gap > at - 40; gap--) {
      if (!meet(letters[gap - 1]!, letter) || !meet(letter, letters[gap]!)) continue;
      letter.space = letters[gap]!.space = 'none';
      letters.copyWithin(gap + 1, gap, at)[gap] = letter;
      break;
    }
  }
  return letters;
}

/** A space that only the dropped letters made goes with them. */
function without(letters: Letter[], dropped: Set<Letter>): Letter[] {
  let kept: Letter | undefined;
  return letters.filter((letter, at) => {
    if (dropped.has(letter)) return false;
    if (kept && dropped.has(letters[at - 1]!)) {
      const isApart = Math.abs(letter.left - kept.right) > 0.12 * heightOf(letter);
      letter.space = isApart ? 'guessed' : 'none';
    }
    kept = letter;
    return true;
  });
}

/** Bold and shadows are also made by printing the same letters again, a little to one side. */
function overprinted(letters: Letter[]): Set<Letter> {
  const again = new Set<Letter>();
  const seen = new Map<number, Letter[]>();
  for (const letter of letters) {
    const reach = 0.12 * heightOf(letter);
    const isSame = (other: Letter): boolean =>
      other.text === letter.text &&
      Math.abs(widthOf(other) - widthOf(letter)) < reach &&
      Math.abs(other.top - letter.top) < Math.min(reach, 0.4 * widthOf(letter) + 0.5) &&
      Math.abs(other.left - letter.left) < Math.min(reach, 0.4 * widthOf(letter)) &&
      // The two letters of a ligature share one place.
      (other.index !== letter.index - 1 || other.left !== letter.left);
    const keyAt = (x: number): number => (x >> 3) * 256 + (letter.text.charCodeAt(0) & 255);
    const [low, high] = [keyAt(letter.left - reach), keyAt(letter.left + reach)];
    if (seen.get(low)?.some(isSame) || (high !== low && seen.get(high)?.some(isSame)))
      again.add(letter);
    else if (!seen.get(keyAt(letter.left))?.push(letter)) seen.set(keyAt(letter.left), [letter]);
  }
  return again;
}

/** TeX draws an accent as a sign of its own, before or after its letter. Gives those that it joined. */
function joinAccents(letters: Letter[]): Set<Letter> {
  const joined = new Set<Letter>();
  for (const [at, sign] of letters.entries()) {
    const accent = ACCENTS[LOOSE_ACCENTS.indexOf(sign.text)];
    const isUnder = (letter: Letter): boolean =>
      /^\p{L}$/u.test(letter.text) &&
      !LOOSE_ACCENTS.includes(letter.text) &&
      Math.abs(centreOf(letter) - centreOf(sign)) <
        Math.max(widthOf(letter), widthOf(sign)) / 2.5 &&
      Math.abs(middleOf(letter) - middleOf(sign)) < heightOf(letter) / 2;
    const base = accent && letters.slice(Math.max(0, at - 12), at + 12).find(isUnder);
    if (!base) continue;
    base.text = (base.text.replace('ı', 'i') + accent).normalize();
    joined.add(sign);
  }
  return joined;
}

/** The letters that are drawn as one, with their box turned upright. */
export type Cluster = Letter & Setting;
