import { RIGHT_TO_LEFT } from '../layout/direction';
import { centreOf, heightOf, isLevel, middleOf, type Box, type Word } from '../layout/rows';
import type { Graphics } from './graphics';
import { DESCENT, lettersOf, settingOf, turned, type Letter, type Turn } from './letters';
import { raw } from './pdfium';
import { NEEDS_SHAPING, shaped } from './scripts';

export interface PageText {
  /** Each turn's words, with their boxes turned upright. */
  words: Map<Turn, Word[]>;
  letters: number;
  /** Letters whose font does not say which they are. */
  unknown: number;
  /** Letters that are drawn as in a mirror. */
  mirrored: number;
}

export function textOfPage(page: number, { rules, texts }: Graphics): PageText {
  const text = raw.FPDFText_LoadPage(page);
  try {
    const letters = lettersOf(text);
    const isPlain = !letters.some(
      (each) => each.text.charCodeAt(0) >= 0x590 && NEEDS_SHAPING.test(each.text),
    );
    return wordsOf(isPlain ? letters : shaped(letters, text, texts), text, rules.filter(isLevel));
  } finally {
    raw.FPDFText_ClosePage(text);
  }
}

/** A word is parted where one of `rules` starts or stops striking it out, or its direction changes. */
function wordsOf(letters: Letter[], text: number, rules: Box[]): PageText {
  const found: PageText = { words: new Map(), letters: letters.length, unknown: 0, mirrored: 0 };
  let word: Word | undefined;
  let turn: Turn = 0;
  let order = 0;
  let [wasRaised, wasLeftward, isMirrored] = [false, false, false];
  let strikes: Box[] = [];
  let first: Box = { left: 0, top: 0, right: 0, bottom: 0 };
  for (const letter of letters) {
    const code = letter.text.charCodeAt(0);
    if (code === 0xfffd || (code >= 0xe000 && code < 0xf900)) found.unknown++;
    const isLeftward = code >= 0x590 && RIGHT_TO_LEFT.test(letter.text);
    const box = turned(letter, turn);
    const goesOn = word !== undefined && letter.space === 'none' && touches(word, box);
    const isParted =
      isLeftward !== wasLeftward || (strikes.length > 0 && areStruckApart(strikes, first, box));
    if (word && goesOn && !isParted) {
      const isRaised: boolean = !isLeftward && isAbove(first, box);
      if (isLeftward) word.text = letter.text + word.text;
      else word.text += isRaised && !wasRaised ? `^${letter.text}` : letter.text;
      wasRaised = isRaised;
      if (box.left < word.left) word.left = box.left;
      if (box.right > word.right) word.right = box.right;
    } else {
      const setting = settingOf(text, letter.index);
      const { size, origin } = setting;
      turn = letter.isVertical ? 1 : setting.turn;
      isMirrored = setting.isMirrored;
      first = turned(letter, turn);
      const { left, right } = first;
      let { top, bottom } = first;
      // Fonts differ in the room that they claim, so a line's words agree only on their baseline.
      if (!letter.isVertical && size > (bottom - top) / 2.5 && size < (bottom - top) * 2.5) {
        bottom = turned(origin, turn).bottom + DESCENT * size;
        top = bottom - size;
      }
      bottom = Math.max(bottom, top + 1);
      word = { left, top, right, bottom, text: letter.text, order: order++ };
      if (goesOn) word.isAttached = true;
      if (code >= 0xe00 && letter.space === 'typed') word.followsSpace = true;
      if (!found.words.get(turn)?.push(word)) found.words.set(turn, [word]);
      wasRaised = false;
      if (rules.length > 0) strikes = turn === 0 ? rules.filter(runsThrough(word)) : [];
    }
    if (isMirrored) found.mirrored++;
    wasLeftward = isLeftward;
  }
  return found;
}

/** Whether a rule is at the height of a strike, and not that of an underline. */
export function runsThrough(word: Box): (rule: Box) => boolean {
  return (rule) => {
    const depth = (middleOf(rule) - word.top) / heightOf(word);
    return depth > 0.35 && depth < 0.7;
  };
}

function areStruckApart(strikes: Box[], one: Box, other: Box): boolean {
  return strikes.some((rule) => spans(rule, one) !== spans(rule, other));
}

function spans(rule: Box, letter: Box): boolean {
  return rule.left < centreOf(letter) && centreOf(letter) < rule.right;
}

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
