import { equationOf } from '../equation';
import { TICKED, UNTICKED, type Block } from '../markdown';
import { leftOut, type Pictures } from '../pictures';
import { inFont } from '../symbols';
import { elementOf, settingsOf, type Element, type Node } from '../xml';
import {
  StoryBuilder,
  type CellFormat,
  type ParagraphFormat,
  type RowFormat,
  type RunFormat,
} from './builder';
import {
  controlOf,
  findGroup,
  groupsOf,
  isGroup,
  ownText,
  parseRtf,
  type Control,
  type Group,
} from './rtf-tokens';
import { wordBlocks, type NoteKind, type Part } from './story';

interface State {
  run: RunFormat;
  paragraph: ParagraphFormat;
}

const UNSEEN =
  /^(fonttbl|colortbl|stylesheet|info|nonshppict|nonesttables|shprslt|xe|tc|pn|mmathPict|list(override)?table)$/;
/** Optional groups that hold part of the document. */
const SEEN = /^(shppict|shpinst|nesttableprops|ud|do|dptxbxtext)$/;
const SWITCHES = new Map<string, 'b' | 'i' | 'strike' | 'vanish' | 'ins' | 'del'>([
  ['b', 'b'],
  ['i', 'i'],
  ['strike', 'strike'],
  ['striked', 'strike'],
  ['v', 'vanish'],
  ['revised', 'ins'],
  ['deleted', 'del'],
]);
const SHIFTS = new Map([
  ['super', 'superscript'],
  ['up', 'superscript'],
  ['sub', 'subscript'],
  ['dn', 'subscript'],
  ['nosupersub', 'baseline'],
]);
/** A form's tick box has this result until someone changes it. */
const UNCHANGED = 25;

export function readRtf(bytes: Buffer, pictures: Pictures): Block[] {
  const root = parseRtf(bytes);
  const document = new RtfDocument(root, pictures);
  const body = new RtfStory(document).read(root);
  const styles = groupsOf(findGroup(root, 'stylesheet'))
    .filter((style) => controlOf(style, 's'))
    .map((style) => ({
      ...settingsOf('style', { name: nameOf(style) }),
      attributes: { styleId: String(controlOf(style, 's')?.value) },
    }));
  const notes = { root: elementOf('notes', {}, document.notes) };
  return wordBlocks({
    body: { root: body },
    styles: elementOf('styles', {}, styles),
    footnote: notes,
    endnote: notes,
    comment: notes,
    headers: document.headers,
    footers: document.footers,
  });
}

function nameOf(group: Group): string {
  return ownText(group).replace(/;.*/s, '').trim();
}

/** What the stories of one file share. */
class RtfDocument {
  readonly notes: Element[] = [];
  readonly headers: Part[] = [];
  readonly footers: Part[] = [];
  readonly fonts: Map<number | undefined, string>;
  readonly authors: string[];

  constructor(
    root: Group,
    readonly pictures: Pictures,
  ) {
    const fonts = groupsOf(findGroup(root, 'fonttbl'));
    this.fonts = new Map(fonts.map((font) => [controlOf(font, 'f')?.value, nameOf(font)]));
    this.authors = groupsOf(findGroup(root, 'revtbl')).map(nameOf);
  }
}

class RtfStory {
  readonly #builder = new StoryBuilder();
  /** The settings of the table's row, and of the row of a table within it. */
  readonly #rows: Record<'outer' | 'inner', RowFormat> = {
    outer: { left: 0, cells: [] },
    inner: { left: 0, cells: [] },
  };
  #defining: 'outer' | 'inner' = 'outer';
  #cell: Omit<CellFormat, 'right'> = {};
  #label?: string;
  #commentAuthor?: string;

  constructor(private readonly document: RtfDocument) {}

  read(group: Group, name?: string, attributes?: Element['attributes']): Element {
    this.#items(group, { run: {}, paragraph: {} });
    return this.#builder.finish(name, attributes);
  }

  #items({ items }: Group, around: State): void {
    const state = { run: { ...around.run }, paragraph: { ...around.paragraph } };
    for (const item of items) {
      if (typeof item === 'string') this.#builder.add(item, state.run);
      else if (isGroup(item)) this.#group(item, state);
      else if (!this.#format(item, state)) this.#structure(item, state);
    }
  }

  #group(group: Group, state: State): void {
    const { name } = group;
    const { document } = this;
    const add = (element: Element): void => this.#builder.add(element, state.run);
    const mark = (text: string): void => add(elementOf('markdown', {}, [text]));
    const story = (kind?: string, attributes?: Element['attributes']): Element =>
      new RtfStory(document).read(group, kind, attributes);
    const note = (kind: NoteKind, author?: string): void => {
      const id = String(document.notes.length);
      document.notes.push(story(kind, { id, author }));
      add(elementOf(`${kind}Reference`, { id }));
    };
    if (/^header[lrf]?$/.test(name)) return void document.headers.push({ root: story() });
    if (/^footer[lrf]?$/.test(name)) return void document.footers.push({ root: story() });
    switch (name) {
      case 'footnote':
        return note(controlOf(group, 'ftnalt') ? 'endnote' : 'footnote');
      case 'atnauthor':
        return void (this.#commentAuthor = ownText(group));
      case 'annotation':
        return note('comment', this.#commentAuthor);
      case 'shptxt':
        return add(story('textBox'));
      case 'listtext':
      case 'pntext':
        return void (this.#label = this.#labelOf(group));
      case 'field':
        return this.#field(group, state);
      case 'mmath':
        return mark(equationOf(mathOf(group)));
      case 'object':
        return mark(leftOut('Embedded object', ownText(findGroup(group, 'objclass'))));
      case 'pict': {
        const isPhoto = controlOf(group, 'pngblip') ?? controlOf(group, 'jpegblip');
        const read = (): Buffer => Buffer.from(ownText(group).replace(/\s/g, ''), 'hex');
        return mark(isPhoto ? document.pictures.mark(read, '') : leftOut('Drawing'));
      }
      case 'sp':
        return [findGroup(group, 'pict') ?? []]
          .flat()
          .forEach((picture) => this.#group(picture, state));
      case 'upr':
        return this.#items(findGroup(group, 'ud') ?? group, state);
      default:
        if (group.isOptional ? SEEN.test(name) : !UNSEEN.test(name)) this.#within(group, state);
    }
  }

  #within(group: Group, state: State): void {
    if (group.name === 'nesttableprops') this.#defining = 'inner';
    this.#items(group, state);
    if (group.name === 'nesttableprops') this.#defining = 'outer';
  }

  #labelOf(group: Group): string {
    const font = this.document.fonts.get(controlOf(group, 'f')?.value);
    const label = inFont(ownText(group).trim(), font);
    return /^(o|\[symbol\])$/.test(label) || !/[\p{L}\p{N}☐☑☒✓✔✗]/u.test(label) ? '' : label;
  }

  #field(field: Group, state: State): void {
    const step = (fldCharType: string): void =>
      this.#builder.add(elementOf('fldChar', { fldCharType }), state.run);
    const [instruction, result] = ['fldinst', 'fldrslt'].map((name) =>
      groupsOf(field).find((group) => group.name === name),
    );
    const value = formValueOf(findGroup(instruction, 'formfield'));
    if (value !== undefined) return this.#builder.add(value, state.run);
    const [, code, family] = /SYMBOL (\d+) \\f "([^"]+)"/.exec(allText(instruction)) ?? [];
    if (code) return this.#builder.add(String.fromCharCode(Number(code)), { ...state.run, family });
    step('begin');
    this.#builder.add(allText(instruction), {});
    step('separate');
    if (result) this.#items(result, state);
    step('end');
  }

  /** Says whether the word was one of formatting. */
  #format({ word, value }: Control, state: State): boolean {
    const { run, paragraph } = state;
    const { fonts, authors } = this.document;
    if (SWITCHES.has(word)) run[SWITCHES.get(word)!] = value !== 0;
    else if (SHIFTS.has(word)) run.vertAlign = value === 0 ? undefined : SHIFTS.get(word);
    else if (word === 'plain') state.run = {};
    else if (word === 'f') run.family = fonts.get(value);
    else if (word === 'revauth') run.insertedBy = authors[value ?? 0];
    else if (word === 'revauthdel') run.deletedBy = authors[value ?? 0];
    else if (word === 'pard') state.paragraph = {};
    else if (word === 's') paragraph.pStyle = String(value);
    else if (word === 'outlinelevel') paragraph.outlineLvl = value;
    else if (word === 'ilvl') paragraph.ilvl = value;
    else if (word === 'intbl') paragraph.nesting ||= 1;
    else if (word === 'itap') paragraph.nesting = value;
    else return false;
    return true;
  }

  #structure({ word, value = 0 }: Control, { paragraph }: State): void {
    const row = this.#rows[this.#defining];
    if (/^(par|sect|page|cell|nestcell)$/.test(word)) {
      const format = { ...paragraph, label: this.#label };
      this.#label = undefined;
      if (word === 'cell') this.#builder.endCell({ ...format, nesting: 1 });
      else if (word === 'nestcell') this.#builder.endCell(format);
      else this.#builder.endParagraph(format);
    } else if (word === 'trowd') this.#rows[this.#defining] = { left: 0, cells: [] };
    else if (word === 'trleft') row.left = value;
    else if (word === 'clvmrg') this.#cell.vMerge = true;
    else if (word === 'clmrg') this.#cell.hMerge = true;
    else if (word === 'cellx') {
      row.cells.push({ ...this.#cell, right: value });
      this.#cell = {};
    } else if (word === 'row') this.#builder.endRow(1, row);
    else if (word === 'nestrow') this.#builder.endRow(paragraph.nesting ?? 2, row);
  }
}

function allText(group: Group | undefined): string {
  const texts = group?.items.map((item) => {
    if (typeof item === 'string') return item;
    return isGroup(item) && !item.isOptional ? allText(item) : '';
  });
  return texts?.join('') ?? '';
}

/** The value of a tick box or a drop-down list. */
function formValueOf(field: Group | undefined): string | undefined {
  const settings = groupsOf(field)[0] ?? field;
  const [type, result = UNCHANGED, initial = 0] = ['fftype', 'ffres', 'ffdefres'].map(
    (word) => controlOf(settings, word)?.value,
  );
  const chosen = result === UNCHANGED ? initial : result;
  if (type === 1) return chosen ? TICKED : UNTICKED;
  if (type === 2) return ownText(groupsOf(settings).filter(({ name }) => name === 'ffl')[chosen]);
}

/** An equation's groups are the elements that a DOCX file would have, each with an `m` before it. */
function mathOf(group: Group): Element {
  const name = group.name.startsWith('m') ? group.name.slice(1) : '';
  const children = group.items.flatMap((item): Node[] => {
    if (typeof item === 'string') return [elementOf('t', {}, [item])];
    return isGroup(item) && item.name !== 'mmathPict' ? [mathOf(item)] : [];
  });
  return elementOf(name === 'math' ? 'oMath' : name, { val: ownText(group).trim() }, children);
}
