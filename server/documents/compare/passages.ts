// The paragraphs or slides that differ between two documents, as plain text.
import { parseMark, placeOf } from '#protocol/document-marks';
import type { PassageChange } from '#protocol/history';
import { align } from './align';

interface Paragraph {
  text: string;
  /** Its page, or else the heading above it. */
  place?: string;
}

const WORDS = /[^\p{L}\p{N}]+/u;
/** A longer run of changes goes on in another. */
const LONGEST_PASSAGE = 20_000;
const EMPHASIS = /(?<!\\)(\*{1,3})([^\s*](?:[^*]|\\\*)*?)(?<![\s\\])\1/g;
/** The brackets by which a model tells these from the body's text. */
const ASIDE =
  /(?<!\\)\[((?:Comment|Header|Footer|Text box)(?: by | on |: )[^]*?)\](?=$| \||<br>)/gm;

/** `place` is for what lies above the first heading. */
export function compareProse(before: string, after: string, place?: string): PassageChange[] {
  const [old, now] = [paragraphsOf(before, place), paragraphsOf(after, place)];
  // A PDF has lines, and one word more moves words from each to the next.
  const isWrapped = parseMark(/.*/.exec(after || before)![0])?.kind === 'page';
  const passages: PassageChange[] = [];
  let open: PassageChange | undefined;
  const textsOf = (all: Paragraph[]): string[] => all.map(({ text }) => text);
  for (const [a = -1, b = -1] of align(textsOf(old), textsOf(now), WORDS)) {
    const [from, to] = [old[a], now[b]];
    const { place } = (to ?? from)!;
    const standsAlone = from && to && (!isWrapped || from.text === to.text);
    if (standsAlone || (to && place !== open?.place && !isWrapped)) open = undefined;
    if (from?.text === to?.text) continue;
    if (!open) passages.push((open = { place, before: '', after: '' }));
    if (from) open.before += (open.before && '\n') + from.text;
    if (to) open.after += (open.after && '\n') + to.text;
    if (standsAlone || open.before.length + open.after.length > LONGEST_PASSAGE) open = undefined;
  }
  return passages.filter(
    ({ before, after }) => before.replace(/\s+/g, ' ') !== after.replace(/\s+/g, ' '),
  );
}

/** `looks` tells apart slides with the same words, for each version. */
export function compareSlides(
  before: string,
  after: string,
  looks: string[][] = [],
): PassageChange[] {
  const [old, now] = [slidesOf(before), slidesOf(after)];
  const keysOf = (slides: string[], side: number): string[] =>
    slides.map((text, nth) => `${text}\n${looks[side]?.[nth] ?? ''}`);
  const [oldKeys, newKeys] = [keysOf(old, 0), keysOf(now, 1)];
  const pairs = align(oldKeys, newKeys, WORDS);
  const removed = new Set(pairs.flatMap(([a, b]) => (b === undefined ? a! : [])));
  const changed = pairs.filter(([a = -1, b = -1]) => oldKeys[a] !== newKeys[b]);
  for (const pair of changed.filter(([a]) => a === undefined)) {
    pair[0] = [...removed].find((a) => old[a] === now[pair[1]!]);
    removed.delete(pair[0]!);
  }
  return changed.flatMap(([a = -1, b = -1]): PassageChange | [] => {
    if (b < 0 && !removed.has(a)) return [];
    const what = a < 0 ? ', added' : b < 0 ? ', removed' : a === b ? '' : `, was slide ${a + 1}`;
    const place = `slide ${(b < 0 ? a : b) + 1}${what}`;
    const slides = { before: a + 1 || undefined, after: b + 1 || undefined };
    return { place, before: old[a] ?? '', after: now[b] ?? '', slides };
  });
}

function slidesOf(markdown: string): string[] {
  return markdown.split(/^(?=\[Slide \d+ of )/m).flatMap((part) => {
    const mark = parseMark(/.*/.exec(part)![0]);
    const texts = paragraphsOf(part).map(({ text }) => text);
    return mark ? [...(mark.note ? [`[${mark.note}]`] : []), ...texts].join('\n') : [];
  });
}

function paragraphsOf(markdown: string, place?: string): Paragraph[] {
  let hasPages = false;
  const lines = markdown.replace(ASIDE, '$1').split('\n');
  return lines.flatMap((line): Paragraph | [] => {
    const mark = parseMark(line);
    const text = mark ? '' : plainOf(line);
    if (mark) [place, hasPages] = [placeOf(mark), true];
    else if (!hasPages && line.startsWith('#')) place = text;
    return text ? { text, place } : [];
  });
}

/** Also without the numbers of pictures and notes, which all change when one is added. */
function plainOf(line: string): string {
  return line
    .replace(/^#+ |^\s*\|(-?\|| )+$|^\| | \|$|(?<=\[(Picture|Footnote|Endnote)) \d+|\[\^\d+\]/g, '')
    .replace(EMPHASIS, '$2')
    .replace(/\\([!-/:-@[-`{-~])/g, '$1')
    .replaceAll('<br>', ' ')
    .replace(/\s+/g, ' ')
    .trim();
}
