// OpenDocument's text, tables and shapes, which documents, slides and sheets share.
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
import { childOf, elementsOf, find, findAll, textOf, type Element, type Node } from '../xml';
import { Counter } from './lists';
import { imageMark, objectBlocks, type Package } from './objects';
import type { Styles } from './styles';

/** A paragraph being read. What does not fit in its line, such as a comment, follows it. */
interface Paragraph {
  line: Line;
  after: Block[];
}

interface List {
  style: Element | undefined;
  counter: Counter;
  depth: number;
}

const UNSEEN = /^(.*-decls|.*-source|desc|title|number|notes|event-listeners|change-info)$/;
const SHAPE = /^(frame|g|custom-shape|rect|ellipse|circle|polygon|path|line|connector|caption)$/;

export class Text {
  readonly #headings = new Counter();
  /** By a list's id, and by the style of the latest list, for those that carry one on. */
  readonly #counters = new Map<string | Element | undefined, Counter>();
  /** Tracked changes and form controls, which the text refers to by id. */
  readonly #byId = new Map<string | undefined, Element>();
  /** The label of the tracked change that is open, which may span paragraphs. */
  #change?: string;
  #noteCount = 0;

  constructor(
    private readonly source: Package,
    private readonly styles: Styles,
  ) {}

  blocks(parent: Element | undefined, around: Style = {}): Block[] {
    return elementsOf(parent).flatMap((element) => this.block(element, around));
  }

  block(element: Element, around: Style = {}): Block[] {
    const { name, attributes } = element;
    switch (name) {
      case 'p':
      case 'h':
        return this.#paragraph(element, around);
      case 'list':
        return this.#list(element, around);
      case 'table':
        return this.#table(element, around);
      case 'frame':
        return this.#frame(element, around);
      case 'annotation':
        return [commentOf(textOf(childOf(element, 'creator')), this.blocks(element))];
      case 'control':
        return [this.#control(element)];
      case 'tracked-changes':
      case 'forms':
        this.#remember(element);
        return [];
      case 'change':
      case 'change-start':
      case 'change-end':
        return [this.#track(element)];
      default:
        if (UNSEEN.test(name)) return [];
        return this.blocks(element, attributes.display === 'none' ? { aside: 'Hidden' } : around);
    }
  }

  #remember(element: Element): void {
    if (element.attributes.id) this.#byId.set(element.attributes.id, element);
    else for (const child of elementsOf(element)) this.#remember(child);
  }

  #paragraph(element: Element, around: Style, item?: { depth: number; label: string }): Block[] {
    const { attributes } = element;
    const name = attributes['style-name'];
    const isTitle = this.styles.lineOf(name).some((style) => style.attributes.name === 'Title');
    const level = element.name === 'h' ? spanOf(attributes['outline-level']) : Number(isTitle);
    const paragraph: Paragraph = { line: new Line(), after: [] };
    const plain = level ? { bold: false, italic: false } : {};
    this.#inline(element.children, paragraph, { ...this.styles.font(name), ...plain, ...around });
    const text = paragraph.line.toString();
    if (!text) return paragraph.after;
    if (!level) return [item ? { ...item, text } : text, ...paragraph.after];
    const label = item?.label ?? this.#headingLabel(element, level);
    return [headingOf(level, `${label} ${text}`), ...paragraph.after];
  }

  #headingLabel({ name, attributes }: Element, level: number): string {
    const isExempt = this.styles
      .lineOf(attributes['style-name'])
      .some((style) => style.attributes['list-style-name'] === '');
    if (name !== 'h' || isExempt || attributes['is-list-header'] === 'true') return '';
    return this.#headings.next(this.styles.outline, level - 1, attributes['start-value']);
  }

  #list(element: Element, around: Style, outer?: List): Block[] {
    const { attributes } = element;
    const style = this.styles.list(attributes['style-name']) ?? outer?.style;
    const carried = attributes['continue-numbering'] === 'true' ? style : '';
    const counter =
      outer?.counter ?? this.#counters.get(attributes['continue-list'] ?? carried) ?? new Counter();
    if (!outer) this.#counters.set(style, counter).set(attributes.id, counter);
    const list = { style, counter, depth: outer ? outer.depth + 1 : 0 };
    return elementsOf(element).flatMap((item) =>
      elementsOf(item)
        .filter(({ name }) => name !== 'number' && name !== 'soft-page-break')
        .flatMap((child, index) => {
          if (child.name === 'list') return this.#list(child, around, list);
          if (index > 0 || item.name !== 'list-item') return this.block(child, around);
          const label = escapeText(counter.next(style, list.depth, item.attributes['start-value']));
          return this.#paragraph(child, around, { depth: list.depth, label });
        }),
    );
  }

  #table(table: Element, around: Style): Block[] {
    const rows = findAll(table, 'table-row').map((row) => {
      let reach = 0;
      const cells = elementsOf(row).flatMap((cell) => {
        const count = spanOf(cell.attributes['number-columns-repeated']);
        if (cell.name === 'covered-table-cell') {
          return Array.from({ length: count }, () => [reach-- > 0 ? MERGED_LEFT : MERGED_UP]);
        }
        reach = spanOf(cell.attributes['number-columns-spanned']) - 1;
        return Array<Block[]>(count).fill(this.blocks(cell, around));
      });
      return Array<Block[][]>(spanOf(row.attributes['number-rows-repeated'])).fill(cells);
    });
    return tableOf(rows.flat());
  }

  /** A frame may hold the same thing in several forms, of which the first is the best. */
  #frame(frame: Element, around: Style): Block[] {
    const about = textOf(childOf(frame, 'desc') ?? childOf(frame, 'title'));
    const content = elementsOf(frame).find(({ name }) => !UNSEEN.test(name));
    if (!content) return [];
    if (content.name === 'image') return [imageMark(content, this.source, about)];
    if (content.name.startsWith('object')) return objectBlocks(content, this.source, about);
    if (content.name === 'plugin') return [leftOut('Video or sound', about)];
    return this.block(content, around);
  }

  #control({ attributes }: Element): string {
    const control = this.#byId.get(attributes.control);
    const { label = '', value = '', ...state } = control?.attributes ?? {};
    if (!/^(checkbox|radio)$/.test(control?.name ?? '')) {
      return escapeText(state['current-value'] ?? (value || label));
    }
    const isTicked = state['current-state'] === 'checked' || state['current-selected'] === 'true';
    return `${isTicked ? TICKED : UNTICKED} ${escapeText(label)}`.trim();
  }

  /** Gives deleted text, which is kept apart from the body. Inserted text is in place. */
  #track({ name, attributes }: Element): string {
    const [change] = elementsOf(this.#byId.get(attributes['change-id']));
    if (!change || change.name === 'format-change') return '';
    const kind = change.name === 'insertion' ? 'Inserted' : 'Deleted';
    const label = labelBy(kind, textOf(find(change, 'creator')));
    if (name === 'change') return asideOf(label, this.blocks(change));
    this.#change = name === 'change-start' ? label : undefined;
    return '';
  }

  #inline(nodes: Node[], paragraph: Paragraph, around: Style): void {
    for (const node of nodes) {
      const style = this.#change ? { ...around, aside: this.#change } : around;
      if (typeof node === 'string') paragraph.line.add(node.replace(/[ \t\r\n]+/g, ' '), style);
      else if (SHAPE.test(node.name)) this.#shape(node, paragraph, around);
      else this.#inlineElement(node, paragraph, around);
    }
  }

  #shape(shape: Element, { line, after }: Paragraph, { link }: Style): void {
    const blocks = this.block(shape);
    const [first] = blocks;
    if (shape.name !== 'frame' || childOf(shape, 'text-box'))
      after.push(asideOf('Text box', blocks));
    else if (typeof first === 'string' && blocks.length === 1) line.addMarkdown(first, { link });
    else after.push(...blocks);
  }

  #inlineElement(element: Element, paragraph: Paragraph, around: Style): void {
    const { name, attributes, children } = element;
    const { line, after } = paragraph;
    const within = (style: Style): void =>
      this.#inline(children, paragraph, { ...around, ...style });
    switch (name) {
      case 's':
        return void line.add(' '.repeat(spanOf(attributes.c)), around);
      case 'tab':
        return void line.add('\t', around);
      case 'line-break':
        return void line.add('\n', around);
      case 'span':
        return within(this.styles.font(attributes['style-name']));
      case 'a':
        return within(attributes.href?.startsWith('#') ? {} : { link: attributes.href });
      case 'placeholder':
        return within({ aside: 'Not filled in' });
      case 'content-control':
        return within(
          attributes['showing-place-holder'] === 'true' ? { aside: 'Not filled in' } : {},
        );
      case 'ruby-text':
        return void line.add(`(${textOf(element)})`, around);
      case 'fieldmark': {
        if (!attributes.type?.endsWith('CHECKBOX')) return;
        const state = elementsOf(element).find((one) => one.attributes.name === 'Checkbox_Checked');
        return void line.add(state?.attributes.value === 'true' ? TICKED : UNTICKED, around);
      }
      case 'note': {
        const body = this.blocks(childOf(element, 'note-body'));
        const [mark, note] = noteOf(attributes['note-class'] ?? '', ++this.#noteCount, body);
        line.addMarkdown(mark);
        return void after.push(note);
      }
      case 'annotation':
        return void after.push(...this.block(element));
      case 'control':
        return line.addMarkdown(this.#control(element));
      case 'change':
      case 'change-start':
      case 'change-end':
        return line.addMarkdown(this.#track(element));
      default:
        if (!UNSEEN.test(name) || name === 'title') within({});
    }
  }
}
