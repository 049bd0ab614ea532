// Finds words in text that comes in pieces: a page's runs, a file's lines or an element's nodes.
import { parseMark } from '#protocol/document-marks';
import type { Place } from '#protocol/place';
import { withoutMarks } from '#protocol/plain-text';
import { fold, type Span } from '#protocol/search/query';
import { MOST_MATCHES, patternOf, type Slice, type Stop } from './office/stops';

export type Matcher = (text: string) => Span[];

export interface Sought extends Place {
  /** How often the same words come before the passage that is meant. */
  repeats?: number;
}

const LONGEST_PASSAGE = 2000;
const LETTER = /[\p{L}\p{N}]/gu;
/** In letters. Fewer in a row are found by chance, and a page's foot and head fit in the gap. */
const PIECE = { shortest: 6, widestGap: 200, enough: 80 };

export function literal(query: string): Matcher {
  const pattern = patternOf(query);
  return (text) =>
    Array.from(text.matchAll(pattern), ({ 0: { length }, index }) => [index, index + length]);
}

/** For each span that `matcher` finds in all the texts together, its parts in each of them. */
export function slicesOf(texts: string[], matcher: Matcher): Slice[][] {
  let [first, firstAt] = [0, 0];
  return matcher(texts.join(''))
    .slice(0, MOST_MATCHES)
    .map(([from, to]) => {
      while (firstAt + texts[first]!.length <= from) firstAt += texts[first++]!.length;
      const slices: Slice[] = [];
      for (let run = first, at = firstAt; at < to; at += texts[run++]!.length) {
        const [start, end] = [Math.max(from - at, 0), Math.min(to - at, texts[run]!.length)];
        if (start < end) slices.push({ run, start, end });
      }
      return slices;
    });
}

export function matchStops(texts: string[], matcher: Matcher): Stop[] {
  return slicesOf(texts, matcher).map((slices) => ({ kind: 'match', place: {}, slices }));
}

/** The passage, from the text `from` on if it is there. Without one, all of that text. */
export function passageStops(texts: string[], { text, repeats }: Sought, from?: number): Stop[] {
  const near = texts.slice(0, from ?? 0).join('').length;
  const slices = text
    ? slicesOf(texts, (whole) => findPassage(whole, text, near, repeats)).flat()
    : from !== undefined && [{ run: from, start: 0, end: texts[from]?.length ?? 0 }];
  return slices && slices.length > 0 ? [{ kind: 'passage', place: {}, slices }] : [];
}

/** Which of the texts the passage starts in, or -1. */
export function indexOfPassage(texts: string[], sought: Sought): number {
  return passageStops(texts, sought)[0]?.slices?.[0]?.run ?? -1;
}

/** Says in words, and by its page, what a line of Markdown is. */
export function inWords(place: Place | undefined, markdown: string): Sought | undefined {
  if (!place?.line) return place;
  const lines = markdown.split('\n');
  const at = lines.findIndex((line, nth) => nth + 1 >= place.line! && withoutMarks(line).trim());
  const start = lines.findLastIndex((line, nth) => nth <= at && parseMark(line));
  const mark = parseMark(lines[start] ?? '');
  const page = place.page ?? (mark && 'number' in mark ? mark.number : undefined);
  const text = place.text ?? (at > start ? withoutMarks(lines[at]!) : '').slice(0, LONGEST_PASSAGE);
  const before = withoutMarks(lines.slice(start + 1, at).join('\n'));
  return { ...place, page, text, repeats: occurrences(before, text).length };
}

/** Whole words where there are any, so that "rent" is not taken from "current". */
export function occurrences(text: string, passage: string): Span[] {
  const all = passage.trim() ? literal(passage)(text) : [];
  const isInWord = (at: number): boolean => /^[\p{L}\p{N}]{2}/u.test(text.slice(at - 1, at + 1));
  const whole = all.filter((span) => !span.some(isInWord));
  return whole.length > 0 ? whole : all;
}

/** A model misquotes, and a page has numbers, hyphens and struck words: most of it will do. */
export function findPassage(text: string, passage: string, near = 0, repeats = 0): Span[] {
  const exact = occurrences(text, passage.slice(0, LONGEST_PASSAGE));
  const later = exact.filter(([start]) => start >= near);
  const best = later[repeats] ?? later.at(-1) ?? exact.at(-1);
  if (best) return [best];

  const offsets: number[] = [];
  let letters = '';
  for (const { 0: letter, index } of text.matchAll(LETTER)) {
    letters += fold(letter);
    while (offsets.length < letters.length) offsets.push(index);
  }
  const words = passage
    .slice(0, LONGEST_PASSAGE)
    .split(/[^\p{L}\p{N}]+|(?=\p{Ideographic})/u)
    .map((word) => Array.from(word, fold).join(''));
  const lengthOf = (spans: Span[]): number => spans.reduce((sum, [a, b]) => sum + b - a, 0);
  const [pieces = []] = [offsets.findLastIndex((offset) => offset < near) + 1, 0]
    .map((from) => piecesOf(letters, words, from, letters.length))
    .sort((a, b) => lengthOf(b) - lengthOf(a));
  if (lengthOf(pieces) < Math.min(words.join('').length * 0.6, PIECE.enough)) return [];
  return pieces.map(([start, end]) => [offsets[start]!, offsets[end - 1]! + 1]);
}

/** The longest run of the words that stands between `from` and `to`, and those close around it. */
function piecesOf(letters: string, words: string[], from: number, to: number): Span[] {
  const window = letters.slice(from, to);
  let best = { first: 0, last: 0, run: '' };
  for (let first = 0, last = 1; last <= words.length; last++) {
    while (!window.includes(words.slice(first, last).join(''))) first++;
    const run = words.slice(first, last).join('');
    if (run.length > best.run.length) best = { first, last, run };
  }
  if (best.run.length < PIECE.shortest) return [];
  const start = from + window.indexOf(best.run);
  const end = start + best.run.length;
  const [before, after] = [words.slice(0, best.first), words.slice(best.last)];
  const reach = (rest: string[]): number => rest.join('').length + PIECE.widestGap;
  return [
    ...piecesOf(letters, before, Math.max(from, start - reach(before)), start),
    [start, end],
    ...piecesOf(letters, after, end, Math.min(to, end + reach(after))),
  ];
}
