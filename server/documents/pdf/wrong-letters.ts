// A font says which letter each of its glyphs is, and some say it wrongly. The page looks right,
// and its text reads "7KH UHSRUW" or "Äîãîâîð". What gives that away is that nobody could say it.
import type { Word } from '../layout/rows';

const FEWEST_WORDS = 5;
const MOST_WORDS = 60;
const VOWELS = /[aeiouyæøœıə]/g;
const UNSAYABLE =
  /^[^aeiouyæøœıər]{4,}$|[bcdfgjkmpqtvwx]{4}|[b-df-hj-np-tv-xz]{6}|q[^u]|[fjvx][bfhjqwxz]|[bcfhp][jqvx]/;
const SIGN_INSIDE = /\p{L}[^\p{L}\p{M}\d\-‐–—'’.,:/&@_^()·]+\p{L}|\p{Ll}\p{Lu}.*\p{Ll}\p{Lu}/u;

export function hasWrongLetters(words: Word[]): boolean {
  const step = Math.ceil(words.length / MOST_WORDS);
  const sample = new Set(words.filter((_, at) => at % step === 0).map(({ text }) => text));
  // Figures, codes, addresses and other scripts prove nothing.
  const texts = [...sample].filter(
    (text) =>
      text.length > 3 &&
      !/^[^\p{L}]*\d[\d\s.,:/%)+*-]*$|\d\d|[\u0370-\u1dff\u2e80-\u{10ffff}]|\w[./@]\w|(.)\1\1/u.test(
        text,
      ),
  );
  if (texts.length < FEWEST_WORDS) return false;
  const plain = texts.map((text) => text.normalize('NFD').toLowerCase().replace(/\P{L}/gu, ''));
  const share = (count: number): number => count / texts.length;
  const isSigns = (text: string, at: number): boolean =>
    SIGN_INSIDE.test(text) || plain[at]!.length < text.length / 2 || /^[À-ÿ¸¨]{4,}\W?$/.test(text);
  if (share(texts.filter(isSigns).length) > 0.6) return true;
  const letters = plain.join('');
  const vowels = (letters.match(VOWELS)?.length ?? 0) / letters.length;
  return vowels < 0.31 && share(plain.filter((text) => UNSAYABLE.test(text)).length) > 0.45;
}
