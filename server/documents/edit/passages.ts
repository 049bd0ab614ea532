// The text of a Word file or a deck that can be edited, with the XML that holds each piece of it.
import { textBlocks } from '../office/drawing';
import { Pictures } from '../office/pictures';
import { inFont } from '../office/symbols';
import { Numbering } from '../office/word/numbering';
import { CHARACTERS } from '../office/word/story';
import { Styles, withSettings } from '../office/word/styles';
import { childOf, elementsOf, isTrue, valueOf } from '../office/xml';
import type { Tag } from './markup';
import type { Parts } from './parts';

/** Paragraphs that are read in a row: the body, a header, a text box, a slide. */
export interface Passage {
  part: string;
  /** For messages: "the body", "slide 3". */
  where: string;
  /** For a slide and its notes, the slide's part. */
  slide?: string;
  paragraphs: Paragraph[];
  /** Passages that ReadFile shows as this one, and that are edited with it. */
  copies: Passage[];
}

export interface Paragraph {
  tag: Tag;
  text: string;
  /** The clause number that the program works out, and that is not in the text. */
  label: string;
  /** From 1, or 0 for other text. */
  heading: number;
}

/** Text, a tab or a line break, in its run. */
export interface Piece {
  tag: Tag;
  run: Tag;
  text: string;
}

const NOT_CURRENT_TEXT = /^(del|moveFrom|oMath|oMathPara|Fallback|\w*Pr)$/;
const WORD_PARTS: Record<string, string> = {
  header: 'a header',
  footer: 'a footer',
  footnotes: 'a footnote',
  endnotes: 'an endnote',
};

/** As the text reads with every tracked change accepted. */
export function piecesOf(parent: Tag): Piece[] {
  return parent.tags().flatMap((tag): Piece[] => {
    if (NOT_CURRENT_TEXT.test(tag.name)) return [];
    // In a deck, a line break lies between runs.
    if (tag.name === 'br') return [{ tag, run: tag, text: '\n' }];
    if (tag.name !== 'r' && tag.name !== 'fld') return piecesOf(tag);
    const pieces = tag.tags().map((child) => ({ tag: child, run: tag, text: textOf(child) }));
    return pieces.filter(({ text }) => text);
  });
}

function textOf({ name, text, attributes: { char, font } }: Tag): string {
  if (name === 'sym') return inFont(String.fromCharCode(parseInt(char ?? '', 16)), font);
  return name === 't' ? text : (CHARACTERS[name] ?? '');
}

function paragraphOf(tag: Tag, label = '', heading = 0): Paragraph {
  const pieces = piecesOf(tag).map(({ text }) => text);
  return { tag, text: pieces.join(''), label, heading };
}

function paragraphsIn(parent: Tag): Tag[] {
  return parent.tags().flatMap((tag) => {
    if (tag.name === 'Fallback' || isTrue(tag.attributes.hMerge)) return [];
    return tag.name === 'p' ? tag : paragraphsIn(tag);
  });
}

export function wordPassages(parts: Parts): Passage[] {
  const { archive, main } = parts;
  const relations = archive.relationsOf(main);
  const styles = new Styles(archive.optionalXml(relations.targetOf('styles')));
  const numbering = new Numbering(archive.optionalXml(relations.targetOf('numbering')), styles);
  const read = (tag: Tag): Paragraph => {
    const settings = tag.child('pPr');
    const style = withSettings(styles.get(valueOf(settings, 'pStyle')), settings);
    const isRemoved = ['del', 'moveFrom'].some((name) => settings?.child('rPr')?.child(name));
    const isSectionBreak = settings?.child('sectPr') && !tag.child('r');
    const item = isSectionBreak ? undefined : numbering.next(style, !isRemoved);
    return paragraphOf(tag, item?.label, style.heading);
  };
  const others = [...relations.values()]
    .filter(({ type, target }) => WORD_PARTS[type] && archive.has(target))
    .map(({ type, target }) => [target, WORD_PARTS[type]!] as const);

  const passages = new Map<string, Passage>();
  for (const [part, where] of new Map([[main, 'the body'], ...others])) {
    const root = parts.root(part);
    const boxes = root.descendants().filter(({ name }) => name === 'txbxContent');
    const counts = new Map<string, number>();
    for (const holder of [root, ...boxes]) {
      const paragraphs = paragraphsIn(holder).map(read);
      const inside = holder === root ? where : `a text box in ${where}`;
      const passage = { part, where: inside, paragraphs, copies: [] };
      // A text box is stored again for older programs, and a header again for each kind of page.
      const isFallback = holder.ancestors().some(({ name }) => name === 'Fallback');
      const content = JSON.stringify([inside, ...paragraphs.map(({ text }) => text)]);
      const count = (counts.get(isFallback + content) ?? 0) + 1;
      counts.set(isFallback + content, count);
      const first = passages.get(count + content);
      if (first) first.copies.push(passage);
      else if (!isFallback) passages.set(count + content, passage);
    }
  }
  return [...passages.values()];
}

export function deckPassages(parts: Parts): Passage[] {
  const { archive, main } = parts;
  const relations = archive.relationsOf(main);
  const source = { archive, relations, pictures: new Pictures() };
  const read = (tag: Tag): Paragraph => {
    if (!tag.child('pPr')?.child('buAutoNum')) return paragraphOf(tag);
    const index = elementsOf(tag.parent, 'p').indexOf(tag);
    const block = textBlocks(tag.parent, source)[index];
    return paragraphOf(tag, typeof block === 'object' ? block.label : '');
  };
  return elementsOf(childOf(archive.xml(main), 'sldIdLst')).flatMap(({ attributes }, index) => {
    const slide = relations.get(attributes.id)?.target ?? `ppt/slides/slide${index + 1}.xml`;
    const passageOf = (part: string, where: string): Passage => {
      // Slide numbers are not in what ReadFile shows.
      const tags = paragraphsIn(parts.root(part)).filter(
        (tag) => tag.child('r') ?? tag.child('fld')?.attributes.type !== 'slidenum',
      );
      return { part, where, slide, paragraphs: tags.map(read), copies: [] };
    };
    const notes = archive.relationsOf(slide).targetOf('notesSlide');
    return [
      passageOf(slide, `slide ${index + 1}`),
      ...(notes && archive.has(notes) ? [passageOf(notes, `the notes of slide ${index + 1}`)] : []),
    ];
  });
}
