// Finds the one place in a document that a quote from ReadFile means.
import { HoldallError } from '#protocol/errors';
import { readOffice } from '../office/read-office';
import type { Parts } from './parts';
import { piecesOf, type Passage } from './passages';
import { setText } from './runs';
import { LINE_MARK, rangesOf, withoutEmphasis, withoutLabels, withoutLooseMarks } from './wording';

export interface Replacement {
  oldText: string;
  newText: string;
}

/** What is quoted of one paragraph. */
export interface Segment {
  /** Of the paragraph in its passage. */
  index: number;
  from: number;
  to: number;
  hasLabel: boolean;
}

interface Place {
  passage: Passage;
  /** Divided where the quote has a table's `|`. */
  cells: Segment[][];
}

/** One way to take the two texts. */
interface Reading extends Replacement {
  /** Gives the words of a line of either. */
  plain: (line: string) => string;
  /** oldText is the document's own text, and no Markdown. */
  isLiteral?: boolean;
  /** Some of the quote was set aside, so a match counts only where ReadFile shows all of it. */
  isPartial?: boolean;
}

export type Match = Place & Reading;

const MOST_LISTED = 3;
/** Noncharacters, which no document holds. */
const FLAG = /\ufdd0(\d+)\ufdd1/g;

export async function findMatch(
  parts: Parts,
  passages: Passage[],
  asked: Replacement,
): Promise<Match> {
  for (const reading of readingsOf(asked)) {
    const lines = reading.oldText.split('\n').map((line) => line.replace(LINE_MARK, ''));
    const wanted = reading.plain(reading.isLiteral ? reading.oldText : lines.join('\n'));
    let places = placesOf(passages, wanted, true);
    if (places.length === 0) places = placesOf(passages, wanted, false);
    if (places.length > (reading.isPartial ? 0 : 1) && wanted !== asked.oldText) {
      const shown = await shownAs(asked.oldText, places, parts);
      if (shown.length > 0 || reading.isPartial) places = shown;
    }
    if (places.length > 1) throw ambiguous(places);
    if (places[0]) return { ...reading, ...places[0] };
  }
  const { markdown } = await readOffice(parts.save(), '');
  throw new HoldallError(
    'not-found',
    rangesOf(markdown, asked.oldText).length > 0
      ? 'oldText is in what EditFile cannot change: a comment, deleted text, a chart, a diagram, an equation, an embedded file or an automatic number. Or it runs from one kind of text into another: then edit each by itself.'
      : 'oldText was not found. Read the file and copy it exactly.',
  );
}

function readingsOf({ oldText, newText }: Replacement): Reading[] {
  const asMarkdown = (texts: string[], isPartial: boolean): Reading[] => {
    const [oldText, newText] = texts.map(withoutLabels) as [string, string];
    return [withoutEmphasis, withoutLooseMarks].map((plain) => ({
      oldText,
      newText,
      plain,
      isPartial,
    }));
  };
  const differing = (boundary: RegExp): string[] => {
    const [before, after] = [oldText.split(boundary), newText.split(boundary)];
    const mayDrop = (at: number): boolean =>
      before.at(at) === after.at(at) && before.toSpliced(at, 1).some((part) => part.trim());
    for (const at of [-1, 0])
      while (mayDrop(at)) for (const all of [before, after]) all.splice(at, 1);
    return [before.join(''), after.join('')];
  };
  // Marks that stand in the document as text may stand in newText as text too.
  const hasMarks = withoutEmphasis(withoutLabels(oldText)) !== oldText;
  return [
    hasMarks
      ? { oldText, newText, plain: (line) => line, isLiteral: true }
      : { oldText, newText: withoutLabels(newText), plain: withoutEmphasis, isLiteral: true },
    ...asMarkdown([oldText, newText], false),
    // The lines that differ, and then the words, may lie beside a comment or an equation.
    ...asMarkdown(differing(/(?<=\n|<br>)|(?=\n|<br>)/), true),
    ...asMarkdown(differing(/(?<=\s)|(?=\s)/), true),
  ];
}

function placesOf(passages: Passage[], wanted: string, withLabels: boolean): Place[] {
  const lineCount = wanted.split(/[\n|]/).filter((line) => line.trim()).length;
  return passages.flatMap((passage) => {
    const { text, starts, bars } = layOut(passage, withLabels);
    return rangesOf(text, wanted.replace(/^\s*\n|\n\s*$/g, '')).flatMap(([start, end]) => {
      const dividers = bars.filter((at) => at >= start && at < end);
      const cells = [...dividers, end].map((): Segment[] => []);
      let filled = 0;
      for (const [index, { label, text }] of passage.paragraphs.entries()) {
        const at = starts[index]!;
        if (at >= end) break;
        if (at + text.length < start) continue;
        const [from, to] = [Math.max(start - at, 0), Math.min(end - at, text.length)];
        const cell = dividers.filter((bar) => bar < at).length;
        const isBlankCell = cell > 0 && cell < dividers.length && !text.trim();
        const hasLabel = withLabels && label !== '' && start < at - 1;
        if (hasLabel && to > 0 && start > at - label.length - 1) return [];
        const isFilled = text.slice(from, to).trim() !== '';
        if (isFilled) filled++;
        if (isFilled || isBlankCell) cells[cell]!.push({ index, from, to, hasLabel });
      }
      // A space does not stand for the end of a paragraph.
      return filled > 0 && filled <= lineCount ? { passage, cells } : [];
    });
  });
}

/** With the bars of tables, as in Markdown. Gives where each bar is, and each paragraph's text. */
function layOut({ paragraphs }: Passage, withLabels: boolean) {
  const [starts, bars]: [number[], number[]] = [[], []];
  const cells = paragraphs.map(({ tag }) =>
    tag.ancestors().find(({ name }) => /^(tc|txbxContent)$/.test(name)),
  );
  let text = '';
  const addBar = (): void => {
    bars.push(text.length);
    text += '| ';
  };
  for (const [index, paragraph] of paragraphs.entries()) {
    const cell = cells[index]?.name === 'tc' ? cells[index] : undefined;
    if (cell && cell !== cells[index - 1]) addBar();
    if (withLabels && paragraph.label && paragraph.text) text += `${paragraph.label} `;
    starts.push(text.length);
    text += `${paragraph.text}\n`;
    if (cell && cell.parent !== cells[index + 1]?.parent) addBar();
  }
  return { text, starts, bars };
}

/**
 * The places that ReadFile shows within `markdown`. Its marks tell a heading from the same words in
 * the body, so each place is flagged, and the document is read as ReadFile reads it.
 */
async function shownAs(markdown: string, places: Place[], parts: Parts): Promise<Place[]> {
  const undo = [...places.entries()].reverse().flatMap(([number, { passage, cells }]) => {
    const { index, from } = cells.flat().find(({ from, to }) => to > from)!;
    let at = 0;
    // After a letter, where it changes no mark.
    const piece = piecesOf(passage.paragraphs[index]!.tag).find(
      ({ tag, text }) => (at += text.length) > from && tag.name === 't' && text.trim(),
    );
    if (!piece) return [];
    const { tag, text } = piece;
    const { open, children } = tag;
    const first = Math.max(from - (at - text.length), text.search(/\S/));
    const cut = first + String.fromCodePoint(text.codePointAt(first)!).length;
    setText(tag, `${text.slice(0, cut)}\ufdd0${number}\ufdd1${text.slice(cut)}`);
    return () => Object.assign(tag, { open, children, text });
  });
  const flagged = parts.save();
  for (const restore of undo.reverse()) restore();

  const flags: { number: number; at: number }[] = [];
  let removed = 0;
  // A comment quotes the text that it is about.
  const read = (await readOffice(flagged, '')).markdown.replace(/ on “.*?”: /g, (quote) =>
    quote.replace(FLAG, ''),
  );
  const text = read.replace(FLAG, (flag, number: string, at: number) => {
    flags.push({ number: Number(number), at: at - removed });
    removed += flag.length;
    return '';
  });
  const ranges = rangesOf(text, markdown);
  const shown = flags.filter(({ at }) => ranges.some(([start, end]) => at > start && at <= end));
  return places.filter((_, number) => shown.some((flag) => flag.number === number));
}

function ambiguous(places: Place[]): HoldallError {
  const listed = places.slice(0, MOST_LISTED).map(({ passage, cells }) => {
    const { index, from } = cells.flat()[0]!;
    const around = passage.paragraphs[index]!.text.slice(Math.max(from - 30, 0), from + 50);
    return `in ${passage.where} at “${around}”`;
  });
  const message = `oldText occurs ${places.length} times, first ${listed.join('; ')}. Include more of the text around it.`;
  return new HoldallError('conflict', message);
}
