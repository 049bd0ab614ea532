// Reads WordprocessingML, into which the readers of DOC and RTF also put their documents.
import { chosenOf, drawingBlocks, type Source } from '../drawing';
import { equationOf } from '../equation';
import { htmlBlocks } from '../html';
import {
  asideOf,
  commentOf,
  escapeText,
  headingOf,
  labelBy,
  Line,
  MERGED_LEFT,
  MERGED_UP,
  noteOf,
  spanOf,
  tableOf,
  TICKED,
  UNTICKED,
  type Block,
  type Style,
} from '../markdown';
import { leftOut } from '../pictures';
import { inFont } from '../symbols';
import {
  childOf,
  elementsOf,
  find,
  findAll,
  indexBy,
  switchOf,
  textOf,
  valueOf,
  type Element,
} from '../xml';
import { Fields, formValueOf, linkOfField } from './fields';
import { Numbering } from './numbering';
import { overlay, Styles, withFont, withSettings, type Font } from './styles';

/** Only a part of a package has a source, in which to find what it points to. */
export interface Part {
  root: Element | undefined;
  source?: Source;
}

export interface WordDocument extends Record<NoteKind | 'body', Part> {
  styles?: Element;
  numbering?: Element;
  headers: Part[];
  footers: Part[];
}

/** What the body, the notes and the headers share. */
interface Shared {
  styles: Styles;
  numbering: Numbering;
  /** Gives a footnote, endnote or comment once, with the reader of the part that holds it. */
  takeNote(kind: NoteKind, id: string | undefined): [Element, Story] | undefined;
  noteCounts: { footnote: number; endnote: number };
}

export type NoteKind = 'footnote' | 'endnote' | 'comment';

/** A paragraph being read. What does not fit in its line, such as a comment, follows it. */
interface Paragraph {
  line: Line;
  font: Font;
  after: Block[];
}

const CHANGES: Record<string, string> = {
  ins: 'Inserted',
  del: 'Deleted',
  moveTo: 'Moved here',
  moveFrom: 'Moved away',
};
const LONGEST_QUOTE = 200;
export const CHARACTERS: Record<string, string> = {
  tab: '\t',
  ptab: '\t',
  br: '\n',
  cr: '\n',
  noBreakHyphen: '-',
};

export function wordBlocks(document: WordDocument): Block[] {
  const storyOf = ({ source }: Part): Story => new Story(source, shared);
  const styles = new Styles(document.styles);
  const notesOf = (kind: NoteKind) => indexBy(elementsOf(document[kind].root, kind), 'id');
  const notes = {
    footnote: notesOf('footnote'),
    endnote: notesOf('endnote'),
    comment: notesOf('comment'),
  };
  const shared: Shared = {
    styles,
    numbering: new Numbering(document.numbering, styles),
    noteCounts: { footnote: 0, endnote: 0 },
    takeNote(kind, id) {
      const note = notes[kind].get(id);
      notes[kind].delete(id);
      return note && [note, storyOf(document[kind])];
    },
  };
  const margins = (parts: Part[], label: string): Block[] => [
    ...new Set(parts.map((part) => asideOf(label, storyOf(part).blocks(part.root)))),
  ];
  const headers = margins(document.headers, 'Header');
  const story = storyOf(document.body);
  const body = story.blocks(document.body.root);
  // Replies, and comments whose text was removed, may have no place in the body.
  const unplaced = [...notes.comment.keys()].map((id) => story.comment(id));
  return [...headers, ...body, ...unplaced, ...margins(document.footers, 'Footer')];
}

/** Reads the text of one part: the body, a header, or the notes. */
class Story {
  readonly #fields = new Fields();
  /** The text that each comment is about, and the comments whose range is still open. */
  readonly #quotes = new Map<string | undefined, Quote>();
  readonly #quoting = new Set<string | undefined>();

  constructor(
    private readonly source: Source | undefined,
    private readonly shared: Shared,
  ) {}

  blocks(parent: Element | undefined, around: Style = {}): Block[] {
    return elementsOf(parent).flatMap((element) => {
      switch (element.name) {
        case 'p':
        case 'oMathPara':
          return this.#paragraph(element, around);
        case 'tbl':
          return tableOf(findAll(element, 'tr').map((row) => this.#row(row, around)));
        case 'altChunk':
          return this.#chunk(element);
        case 'AlternateContent':
          return this.blocks({ ...element, children: chosenOf(element) }, around);
        default:
          return element.name.endsWith('Pr') ? [] : this.blocks(element, changed(around, element));
      }
    });
  }

  comment(id: string | undefined): string {
    const [note, story] = this.shared.takeNote('comment', id) ?? [];
    return story
      ? commentOf(note?.attributes.author, story.blocks(note), this.#quotes.get(id)?.text)
      : '';
  }

  #row(row: Element, around: Style): Block[][] {
    const settings = childOf(row, 'trPr');
    const style = changed(around, childOf(settings, 'del') ?? childOf(settings, 'ins'));
    const skipped = Number(valueOf(settings, 'gridBefore'))
      ? spanOf(valueOf(settings, 'gridBefore'))
      : 0;
    const cells = findAll(row, 'tc').flatMap((cell) => {
      const layout = childOf(cell, 'tcPr');
      const continues = (name: string) =>
        childOf(layout, name) && valueOf(layout, name) !== 'restart';
      const blocks = this.blocks(cell, style);
      const mark = continues('vMerge') ? MERGED_UP : continues('hMerge') && MERGED_LEFT;
      const covered = Array<Block[]>(spanOf(valueOf(layout, 'gridSpan')) - 1).fill([
        mark || MERGED_LEFT,
      ]);
      return [mark ? [mark, ...blocks] : blocks, ...covered];
    });
    return [...Array<Block[]>(skipped).fill([]), ...cells];
  }

  /** Programs that make reports often leave their text as HTML, for Word to convert on opening. */
  #chunk({ attributes }: Element): Block[] {
    const { archive, relations, pictures } = this.source!;
    const part = relations.get(attributes.id)?.target ?? '';
    if (!/\.x?html?$/i.test(part)) return [leftOut('Embedded document', part)];
    return htmlBlocks(archive.read(part).toString(), pictures);
  }

  #paragraph(element: Element, around: Style): Block[] {
    if (element.name !== 'p') return [equationOf(element)];
    const settings = childOf(element, 'pPr');
    const style = withSettings(this.shared.styles.get(valueOf(settings, 'pStyle')), settings);
    const font = style.heading ? { ...style.font, bold: false, italic: false } : style.font;
    const paragraph: Paragraph = { line: new Line(), font, after: [] };
    const ending = childOf(settings, 'rPr');
    const isRemoved = childOf(ending, 'del') ?? childOf(ending, 'moveFrom');
    const isSectionBreak = childOf(settings, 'sectPr') && !childOf(element, 'r');
    const { label: stored, depth } = element.attributes;
    const counted = isSectionBreak ? undefined : this.shared.numbering.next(style, !isRemoved);
    const item = stored === undefined ? counted : { depth: Number(depth), label: stored };
    this.#inline(elementsOf(element), paragraph, around);
    const text = paragraph.line.toString();
    const label = escapeText(item?.label ?? '');
    if (!text) return paragraph.after;
    if (style.heading)
      return [headingOf(style.heading, label ? `${label} ${text}` : text), ...paragraph.after];
    return [item ? { depth: item.depth, label, text } : text, ...paragraph.after];
  }

  #inline(elements: Element[], paragraph: Paragraph, around: Style): void {
    for (const element of elements) {
      const { name, attributes } = element;
      const within = (style: Style): void => this.#inline(elementsOf(element), paragraph, style);
      if (name === 'r') this.#run(element, paragraph, around);
      else if (name === 'oMath' || name === 'oMathPara')
        paragraph.line.addMarkdown(equationOf(element), around);
      else if (name === 'sdt') this.#control(element, paragraph, around);
      else if (name === 'AlternateContent') this.#inline(chosenOf(element), paragraph, around);
      else if (name === 'commentRangeStart') this.#quoting.add(attributes.id);
      else if (name === 'commentRangeEnd') this.#quoting.delete(attributes.id);
      else if (name === 'fldSimple')
        within({ ...around, link: linkOfField(attributes.instr ?? '') });
      else if (name === 'hyperlink') {
        const address = this.source?.relations.get(attributes.id)?.target;
        within({
          ...around,
          link: address && attributes.anchor ? `${address}#${attributes.anchor}` : address,
        });
      } else if (!name.endsWith('Pr')) within(changed(around, element));
    }
  }

  #control(control: Element, paragraph: Paragraph, around: Style): void {
    const settings = childOf(control, 'sdtPr');
    const box = childOf(settings, 'checkbox');
    if (box) return void paragraph.line.add(switchOf(box, 'checked') ? TICKED : UNTICKED, around);
    const style = switchOf(settings, 'showingPlcHdr')
      ? { ...around, aside: 'Not filled in' }
      : around;
    this.#inline(elementsOf(childOf(control, 'sdtContent')), paragraph, style);
  }

  #run(run: Element, paragraph: Paragraph, around: Style): void {
    const settings = childOf(run, 'rPr');
    const named = valueOf(settings, 'rStyle');
    const inherited = named
      ? overlay(paragraph.font, this.shared.styles.get(named).font)
      : paragraph.font;
    const font = withFont(inherited, settings);
    const aside = around.aside ?? (font.isHidden ? 'Hidden' : undefined);
    const add = (text: string): void => {
      if (this.#fields.takes(text)) return;
      const { bold, italic, strike, script } = font;
      paragraph.line.add(text, {
        bold,
        italic,
        strike,
        script,
        aside,
        link: around.link ?? this.#fields.link,
      });
      const isDeleted = !!aside?.startsWith(CHANGES.del!);
      for (const id of this.#quoting) {
        this.#quotes.set(id, extended(this.#quotes.get(id), text, isDeleted));
      }
    };
    const read = (element: Element): void => {
      const { name, attributes } = element;
      switch (name) {
        case 't':
        case 'delText':
          return add(inFont(textOf(element), font.family));
        case 'sym':
          return add(
            inFont(String.fromCharCode(parseInt(attributes.char ?? '', 16)), attributes.font),
          );
        case 'instrText':
        case 'delInstrText':
          return void this.#fields.takes(textOf(element));
        case 'fldChar':
          if (attributes.fldCharType === 'separate') return this.#fields.separate();
          if (attributes.fldCharType === 'end') return this.#fields.end();
          add(formValueOf(childOf(element, 'ffData')));
          return this.#fields.begin();
        case 'footnoteReference':
        case 'endnoteReference':
          return this.#note(
            name === 'footnoteReference' ? 'footnote' : 'endnote',
            attributes.id,
            paragraph,
          );
        case 'commentReference':
          return void paragraph.after.push(this.comment(attributes.id));
        case 'markdown':
          return paragraph.line.addMarkdown(textOf(element), { aside });
        case 'textBox':
          return void paragraph.after.push(asideOf('Text box', this.blocks(element)));
        case 'ruby':
          return add(
            `${textOf(childOf(element, 'rubyBase')).trim()}(${textOf(childOf(element, 'rt')).trim()})`,
          );
        case 'AlternateContent':
          return chosenOf(element).forEach(read);
        case 'drawing':
        case 'pict':
        case 'object':
          return this.#drawing(element, paragraph, { aside, link: around.link });
        default:
          if (CHARACTERS[name]) add(CHARACTERS[name]);
      }
    };
    for (const node of run.children) if (typeof node !== 'string' && node !== settings) read(node);
  }

  #note(kind: 'footnote' | 'endnote', id: string | undefined, { line, after }: Paragraph): void {
    const [note, story] = this.shared.takeNote(kind, id) ?? [];
    if (!story) return;
    const [mark, body] = noteOf(kind, ++this.shared.noteCounts[kind], story.blocks(note));
    line.addMarkdown(mark);
    after.push(body);
  }

  #drawing(drawing: Element, { line, after }: Paragraph, style: Style): void {
    for (const box of findAll(drawing, 'txbxContent')) {
      after.push(asideOf('Text box', this.blocks(box, style)));
      box.children = [];
    }
    const { descr, title } = find(drawing, 'docPr')?.attributes ?? {};
    const [first, ...rest] = drawingBlocks(drawing, this.source!, descr || title);
    if (typeof first === 'string' && rest.length === 0) line.addMarkdown(first, style);
    else after.push(first ?? '', ...rest);
  }
}

function changed(style: Style, element: Element | undefined): Style {
  const change = element && CHANGES[element.name];
  return change ? { ...style, aside: labelBy(change, element.attributes.author) } : style;
}

interface Quote {
  text: string;
  endsDeleted: boolean;
}

/** Deleted words stand in brackets, or a 30 that was changed to 45 would be quoted as 3045. */
function extended(quote: Quote | undefined, more: string, isDeleted: boolean): Quote {
  const { text = '', endsDeleted = false } = quote ?? {};
  if (text.length >= LONGEST_QUOTE) return { text, endsDeleted };
  const added = more.slice(0, LONGEST_QUOTE - text.length);
  if (!isDeleted) return { text: text + added, endsDeleted: false };
  const opened = endsDeleted ? text.slice(0, -1) : `${text}[`;
  return { text: `${opened}${added}]`, endsDeleted: true };
}
