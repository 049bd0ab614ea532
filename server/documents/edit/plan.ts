// Works out the least that must change for the matched text to become the new text.
import { diffArrays } from 'diff';
import { HoldallError } from '#protocol/errors';
import { pairsOf, unpaired, type Pair } from '../compare/align';
import type { Match, Segment } from './find';
import { piecesOf, type Paragraph } from './passages';
import { fold, LINE_MARK, looksSame, withoutLabel } from './wording';

/** Puts `text` in place of a stretch of a paragraph, formatted as the character at `like`. */
export interface Splice {
  from: number;
  to: number;
  text: string;
  like: number;
}

/** Paragraphs go by their index in the passage. */
export type Step =
  | { kind: 'reword'; index: number; splices: Splice[] }
  | { kind: 'remove'; index: number }
  | { kind: 'add'; index: number; side: 'before' | 'after'; text: string; like: number };

interface Line {
  text: string;
  heading: number;
}

/** Words and numbers stay whole, so that a tracked change reads well. Chinese has no spaces. */
const TOKEN =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|(?:(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}])[\p{L}\p{N}\p{M}\u00ad]|(?<=\d)[.,](?=\d))+|\s+|./gsu;

export function planOf(match: Match): Step[] {
  const { cells, newText } = match;
  const texts = cells.length > 1 ? newText.split(/(?<!\\)\|/) : [newText];
  if (texts.length !== cells.length || texts.some((text, at) => text.trim() && !cells[at]![0])) {
    throw new HoldallError(
      'bad-request',
      'newText must have the same table cells as oldText. EditFile changes the text in cells: add or remove rows and columns with Python.',
    );
  }
  return cells.flatMap((segments, at) => (segments[0] ? stepsOf(match, segments, texts[at]!) : []));
}

function stepsOf(match: Match, all: Segment[], newText: string): Step[] {
  const { paragraphs } = match.passage;
  const quoted = ({ index, from, to }: Segment): string => paragraphs[index]!.text.slice(from, to);
  const filled = all.filter((segment) => quoted(segment).trim());
  const segments = filled[0] ? filled : all.slice(0, 1);
  const wordsFor = ({ index, hasLabel }: Segment, { text }: Line): string =>
    hasLabel ? withoutLabel(text, paragraphs[index]!.label) : text;
  const likeness = (segment: Segment, line: Line): number =>
    shared(quoted(segment), wordsFor(segment, line));
  const lines = linesOf(match, newText, segments.map(quoted));
  const pairs = align(segments, lines, likeness, [1, 0.5, 0]);

  const startsWithin = ({ index, from }: Segment): boolean =>
    paragraphs[index]!.text.slice(0, from).trim() !== '';
  const endsWithin = ({ index, to }: Segment): boolean =>
    paragraphs[index]!.text.slice(to).trim() !== '';
  const cutsStart = startsWithin(segments[0]!) && !pairs[0]!.every(Boolean);
  const cutsEnd = endsWithin(segments.at(-1)!) && !pairs.at(-1)!.every(Boolean);
  if (lines[0] && (cutsStart || cutsEnd)) {
    throw new HoldallError(
      'bad-request',
      'This would split or join paragraphs. To add or remove one, let oldText hold whole paragraphs.',
    );
  }

  let last: Segment | undefined;
  return pairs.flatMap(([segment, line]): Step | Step[] => {
    if (!segment) {
      const { index } = last ?? segments[0]!;
      const like = modelFor(line!, paragraphs, index);
      const text = withoutLabel(line!.text, paragraphs[like]!.label).trim();
      return { kind: 'add', index, side: last ? 'after' : 'before', text, like };
    }
    last = segment;
    const { index } = segment;
    const [keepsStart, keepsEnd] = [startsWithin(segment), endsWithin(segment)];
    if (!line && !keepsStart && !keepsEnd) return quoted(segment) ? { kind: 'remove', index } : [];
    let [{ from, to }, text] = [segment, line ? wordsFor(segment, line) : ''];
    // ReadFile shows no space at either end of a paragraph.
    if (!keepsStart) [from, text] = [to - quoted(segment).trimStart().length, text.trimStart()];
    if (!keepsEnd)
      [to, text] = [from + quoted({ ...segment, from }).trimEnd().length, text.trimEnd()];
    const splices = splicesOf(match, paragraphs[index]!, { from, to, text });
    return splices[0] ? { kind: 'reword', index, splices } : [];
  });
}

/** A lone line end starts a paragraph, unless the old text has line breaks within one. */
function paragraphsOf(text: string, quotes: string[]): string[] {
  if (!quotes.some((quote) => quote.includes('\n'))) return text.split('\n');
  const filled = (one: string): string[] => one.split('\n').filter((line) => line.trim());
  const lines = filled(text);
  // In a cell or a note, ReadFile shows both alike, so as many lines as before divide as before.
  if (lines.length !== quotes.flatMap(filled).length) return text.split(/\n\s*\n|\n(?=\s*- )/);
  return quotes.map((quote) => lines.splice(0, filled(quote).length).join('\n'));
}

function linesOf({ plain, isLiteral }: Match, text: string, quotes: string[]): Line[] {
  const hasTypedMarks = quotes.some((quote) => LINE_MARK.test(quote));
  const lines = paragraphsOf(text, quotes);
  return lines.flatMap((line, at) => {
    const mark = hasTypedMarks || (isLiteral && at === 0) ? '' : (LINE_MARK.exec(line)?.[0] ?? '');
    const words = plain(line.slice(mark.length)).replace(/ *\n */g, '\n');
    const isBlank = lines.length > 1 ? !words.trim() : !words;
    return isBlank ? [] : { text: words, heading: mark.split('#').length - 1 };
  });
}

/** Pairs old and new paragraphs in order: the most alike first, then those that lie between. */
function align(
  segments: Segment[],
  lines: Line[],
  likeness: (segment: Segment, line: Line) => number,
  [least, ...lower]: number[],
): Pair<Segment, Line>[] {
  if (least === undefined) return unpaired(segments, lines);
  const comparator = (segment: unknown, line: unknown): boolean =>
    likeness(segment as Segment, line as Line) >= least;
  // The diff would pair a line with the first of two that are the same, even where the last is its own.
  if (least === 1 && segments[0] && lines[0] && comparator(segments.at(-1), lines.at(-1))) {
    const rest = align(segments.slice(0, -1), lines.slice(0, -1), likeness, [least, ...lower]);
    return [...rest, [segments.at(-1), lines.at(-1)]];
  }
  const changes = diffArrays<unknown>(segments, lines, { comparator });
  return pairsOf(segments, lines, changes, (old, now) => align(old, now, likeness, lower));
}

/** The share of words that two texts have in common. */
function shared(a: string, b: string): number {
  const wordsOf = (text: string): Set<string> => new Set(fold(text).folded.trim().split(' '));
  const [first, second] = [wordsOf(a), wordsOf(b)];
  return (2 * [...first].filter((word) => second.has(word)).length) / (first.size + second.size);
}

/** The nearest paragraph of the kind that a new line asks for: by its heading level and its number. */
function modelFor({ text, heading }: Line, paragraphs: Paragraph[], index: number): number {
  const distance = (at: number): number => (at > index ? at - index : (index - at) * 1.5);
  const nearest = [...paragraphs.keys()]
    .filter((at) => paragraphs[at]!.text && paragraphs[at]!.heading === heading)
    .filter((at) => paragraphs[at]!.tag.parent === paragraphs[index]!.tag.parent)
    .sort((a, b) => distance(a) - distance(b));
  return (
    nearest.find((at) => withoutLabel(text, paragraphs[at]!.label) !== text) ?? nearest[0] ?? index
  );
}

function splicesOf(
  match: Match,
  paragraph: Paragraph,
  { from, to, text }: Omit<Splice, 'like'>,
): Splice[] {
  const old = paragraph.text.slice(from, to);
  // One who copied the text exactly means a change of quote mark or space. Others just type them so.
  const isExact = match.plain(match.oldText).includes(old);
  const options = isExact ? {} : { comparator: looksSame };
  const tokens: string[] = old.match(TOKEN) ?? [];
  const splices: Splice[] = [];
  let at = from;
  for (const { added, removed, count, value } of diffArrays(
    [...tokens],
    text.match(TOKEN) ?? [],
    options,
  )) {
    const end = added ? at : at + tokens.splice(0, count).join('').length;
    if (added || removed) {
      if (splices.at(-1)?.to !== at) splices.push({ from: at, to: at, text: '', like: at });
      Object.assign(splices.at(-1)!, added ? { text: value.join('') } : { to: end });
    }
    at = end;
  }
  const merged: Splice[] = [];
  const lookAt = (offset: number): string => looksAt(paragraph, offset);
  for (const splice of splices) {
    const last = merged.at(-1);
    const gap = paragraph.text.slice(last?.to, splice.from);
    // Words replaced in a row are one change, unless they are formatted differently.
    if (last && gap === ' ' && last.to > last.from && lookAt(last.from) === lookAt(splice.from)) {
      Object.assign(last, { to: splice.to, text: last.text + gap + splice.text });
      continue;
    }
    const isInsertion = splice.to === splice.from && splice.from > from;
    merged.push(isInsertion ? placed(splice, paragraph, match.newText, splice.from < to) : splice);
  }
  return merged;
}

/** Between two formats, new words take the plainer, unless newText has them within the marks. */
function placed(splice: Splice, paragraph: Paragraph, newText: string, hasNext: boolean): Splice {
  const { from: at, text } = splice;
  const words = text.trim();
  const endsEmphasis = newText.includes(`${words}*`);
  if (endsEmphasis && text === `${words} ` && at > 1 && paragraph.text[at - 1] === ' ') {
    return { from: at - 1, to: at - 1, text: ` ${words}`, like: at - 2 };
  }
  const isNextPlainer = looksAt(paragraph, at).length < looksAt(paragraph, at - 1).length;
  const takesNext = newText.includes(`*${words} `) || (isNextPlainer && !endsEmphasis);
  return { ...splice, like: hasNext && takesNext ? at : at - 1 };
}

/** The formatting of the character at `offset`, and the link that it is in. */
function looksAt({ tag }: Paragraph, offset: number): string {
  const { run } = piecesOf(tag).find(({ text }) => (offset -= text.length) < 0) ?? {};
  return `${run?.parent?.name === 'hyperlink' ? run.parent.open : ''}${String(run?.child('rPr') ?? '')}`;
}
