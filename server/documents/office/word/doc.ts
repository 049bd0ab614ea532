// Word 97 to 2003.
import type { CompoundFile } from '../compound-file';
import { escapeText, TICKED, UNTICKED, type Block } from '../markdown';
import { leftOut, type Pictures } from '../pictures';
import {
  findBody,
  findRecords,
  HEADER_BYTES,
  PICTURE_ENTRY,
  PictureStore,
  propertyOf,
  recordAt,
  SHAPE,
} from '../records';
import { elementOf, type Element } from '../xml';
import { StoryBuilder } from './builder';
import { DocFile, rangesOf, stringsOf, type Range } from './doc-file';
import { Formats, formOf, type Character } from './doc-formats';
import { wordBlocks, type NoteKind, type Part } from './story';

/** Text, or one character with a meaning of its own. */
const PIECE = /(?:[^\p{Cc}]|\t)+|./gsu;
const FIELD_STEPS: Record<string, string> = { '\x13': 'begin', '\x14': 'separate', '\x15': 'end' };
const CHARACTERS: Record<string, string> = { '\v': '\n', '\x0e': '\n', '\x1e': '-' };
const MARK_BYTES = { footnote: 2, endnote: 2, comment: 30 };
/** The notes' separators come first. Then each section has six parts, of which these are footers. */
const SEPARATORS = 6;
const FOOTERS = [2, 3, 5];
const SHAPE_ID = 0xf00a;
const TEXT_BOX_NUMBER = 0x80;
const GROUP = 0xf003;

export function readDoc(container: CompoundFile, pictures: Pictures): Block[] {
  return new DocReader(new DocFile(container), pictures).read();
}

class DocReader {
  readonly #formats: Formats;
  readonly #store: PictureStore;
  /** The marks of notes and the places of floating shapes, by their index in the text. */
  readonly #anchors = new Map<number, () => Element[]>();

  constructor(
    private readonly file: DocFile,
    private readonly pictures: Pictures,
  ) {
    this.#formats = new Formats(file);
    const drawings = file.table('drawings');
    const store = drawings.length > 0 ? recordAt(drawings, 0).body : undefined;
    this.#store = new PictureStore(store, file.main, pictures);
    // The drawings of the body and of the margins follow, each after a byte that says which it is.
    for (let at = (store?.length ?? 0) + HEADER_BYTES + 1; at + HEADER_BYTES < drawings.length;) {
      const { body } = recordAt(drawings, at);
      this.#anchorShapes(body, drawings[at - 1] === 1);
      at += HEADER_BYTES + body.length + 1;
    }
  }

  read(): Block[] {
    const [footnote, endnote, comment] = [
      this.#notes('footnote'),
      this.#notes('endnote'),
      this.#notes('comment'),
    ];
    const margins = rangesOf(this.file.table('margins'), 0).slice(SEPARATORS, -1);
    const marginsOf = (areFooters: boolean): Part[] =>
      margins
        .filter((_, index) => FOOTERS.includes(index % 6) === areFooters)
        .map((range) => ({ root: this.#story(range, this.file.startOf('margins')).finish() }));
    return wordBlocks({
      headers: marginsOf(false),
      body: { root: this.#story({ start: 0, end: this.file.startOf('footnote') }).finish() },
      footers: marginsOf(true),
      styles: this.#formats.styles(),
      numbering: this.#formats.numbering(),
      footnote,
      endnote,
      comment,
    });
  }

  #notes(kind: NoteKind): Part {
    const texts = rangesOf(this.file.table(kind), 0);
    const authors = stringsOf(this.file.table('commenters'));
    const notes = rangesOf(this.file.table(`${kind}Marks`), MARK_BYTES[kind]).map(
      ({ start, data }, index) => {
        const id = String(index);
        this.#anchors.set(start, () => [elementOf(`${kind}Reference`, { id })]);
        const author = kind === 'comment' ? authors[data.readUInt16LE(20)] : undefined;
        return this.#story(texts[index]!, this.file.startOf(kind)).finish(kind, { id, author });
      },
    );
    return { root: elementOf('notes', {}, notes) };
  }

  #anchorShapes(drawing: Buffer, isInMargin: boolean): void {
    const story = isInMargin ? 'marginTextBox' : 'textBox';
    const boxes = rangesOf(this.file.table(story), 22);
    const contentOf = (shape: Buffer): Element[] => {
      // Taken once, since boxes in a chain share one text.
      const index = ((propertyOf(shape, TEXT_BOX_NUMBER)?.value ?? 0) >>> 16) - 1;
      const box = boxes[index];
      if (box) boxes[index] = { ...box, end: box.start };
      const picture = this.#store.markOf(shape);
      if (box) return [this.#story(box, this.file.startOf(story)).finish('textBox')];
      return picture ? [markOf(picture)] : [];
    };
    const all = findBody(drawing, GROUP);
    const groups = findRecords(all, GROUP).map(({ body }) => findRecords(body, SHAPE));
    const idOf = (shape?: { body: Buffer }): number | undefined =>
      findBody(shape?.body, SHAPE_ID)?.readUInt32LE(0);
    const shapes = new Map(
      [...findRecords(all, SHAPE).map((shape) => [shape]), ...groups].map((group) => [
        idOf(group[0]),
        group,
      ]),
    );
    const offset = isInMargin ? this.file.startOf('margins') : 0;
    for (const { start, data } of rangesOf(
      this.file.table(isInMargin ? 'marginShapes' : 'shapes'),
      26,
    )) {
      this.#anchors.set(
        offset + start,
        () => shapes.get(data.readUInt32LE(0))?.flatMap(({ body }) => contentOf(body)) ?? [],
      );
    }
  }

  #story({ start, end }: Omit<Range, 'data'>, offset = 0): StoryBuilder {
    const builder = new StoryBuilder();
    const last = Math.min(offset + end, this.file.text.length);
    for (let at = offset + start; at < last;) {
      const run = this.file.characterAt(at);
      const format = this.#formats.character(run.settings);
      for (const [piece] of this.file.text.slice(at, Math.min(run.end, last)).matchAll(PIECE)) {
        for (const element of this.#anchors.get(at)?.() ?? []) builder.add(element, format);
        if ('\r\f\x07'.includes(piece)) this.#endParagraph(builder, at);
        else builder.add(this.#contentOf(piece, format), format);
        at += piece.length;
      }
    }
    return builder;
  }

  #endParagraph(builder: StoryBuilder, at: number): void {
    const format = this.#formats.paragraph(this.file.paragraphAt(at));
    const mark = this.file.text[at];
    if (mark === '\f') builder.endParagraph({ nesting: format.nesting });
    else if (format.row) builder.endRow(format.nesting ?? 1, format.row);
    else if (mark === '\x07' || format.endsInnerCell) builder.endCell(format);
    else builder.endParagraph(format);
  }

  #contentOf(piece: string, { symbol, place, special }: Character): string | Element {
    if (FIELD_STEPS[piece]) return elementOf('fldChar', { fldCharType: FIELD_STEPS[piece] });
    if (piece >= ' ' || piece.startsWith('\t')) return symbol?.repeat(piece.length) ?? piece;
    if (piece !== '\x01' || place === undefined) return CHARACTERS[piece] ?? '';
    if (special === 'object') return markOf(leftOut('Equation, chart or other embedded object'));
    const { data, main } = this.file;
    if (place + 6 > data.length) return markOf(leftOut('Picture'));
    const content = data.subarray(
      place + data.readUInt16LE(place + 4),
      place + data.readUInt32LE(place),
    );
    if (special !== 'form') {
      const shape = findBody(content, SHAPE);
      const store = new PictureStore(content, main, this.pictures);
      // A floating shape that sits in the line leaves a picture with no content here.
      return shape && findRecords(content, PICTURE_ENTRY).length === 0
        ? ''
        : markOf(store.markOf(shape, 1)!);
    }
    const isField = content.length > 12 && content.readInt32LE(0) === -1;
    const form = isField ? formOf(content) : undefined;
    if (!form) return '';
    return markOf(
      form.choices ? escapeText(form.choices[form.chosen] ?? '') : form.chosen ? TICKED : UNTICKED,
    );
  }
}

function markOf(markdown: string): Element {
  return elementOf('markdown', {}, [markdown]);
}
