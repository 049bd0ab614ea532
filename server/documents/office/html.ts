// HTML as e-mails, e-books and web exports write it.
import { escapeMarks } from '#protocol/document-marks';
import { equationOf } from './equation';
import {
  gridOf,
  headingOf,
  joinBlocks,
  Line,
  plainLine,
  spanOf,
  tableOf,
  TICKED,
  UNTICKED,
  type Block,
  type Style,
} from './markdown';
import { numeralOf } from './numerals';
import type { Pictures } from './pictures';
import { elementsOf, find, findAll, parseHtml, textOf, type Element, type Node } from './xml';

/** Gives the mark for a picture at an address, if the file holds it. */
type PictureFinder = (address: string, description?: string) => string | undefined;

const names = (list: string): Set<string> => new Set(list.split(' '));
const UNSEEN = names('head title style script template xml rp');
const BLOCKS = names(
  'p div section article aside header footer nav main figure figcaption address center dl dt dd li tr td th caption form fieldset details summary hr body',
);
const TAG_STYLES = new Map<string, Style>([
  ...['b', 'strong'].map((name) => [name, { bold: true }] as const),
  ...['i', 'em'].map((name) => [name, { italic: true }] as const),
  ...['s', 'strike', 'del'].map((name) => [name, { strike: true }] as const),
  ['sup', { script: 'sup' }],
  ['sub', { script: 'sub' }],
]);
const RAISED = /vertical-align:\s*super|(?<![\w-])top:\s*-0?\.[3-6]\d*em/;
const LOWERED = /vertical-align:\s*sub|(?<![\w-])top:\s*0?\.[2-4]\d*em/;
/** Newsletters pad their preview line with characters that have no width. */
const PADDING = /(?:[\u00ad\u200b\ufeff]|\u034f|(?<=\s)\u200c)+/g;

/** `linkedCss` is the text of the style sheets that are kept beside the HTML. */
export function htmlBlocks(
  html: string,
  pictures: Pictures,
  findPicture?: PictureFinder,
  linkedCss = '',
): Block[] {
  const markPicture: PictureFinder = (address, description) => {
    const [, type, data] = /^data:([^;,]*);base64,(.*)/s.exec(address) ?? [];
    if (data) return pictures.mark(() => Buffer.from(data, 'base64'), type!, description);
    const elsewhere = description && `[Picture, not in this file: ${plainLine(description)}]`;
    return findPicture?.(address, description) ?? elsewhere ?? '[Picture, not in this file]';
  };
  const root = parseHtml(html);
  const classes = scriptAndStrikeRules(linkedCss + findAll(root, 'style').map(textOf).join('\n'));
  if (classes.size > 0) applyClasses(root, classes);
  return new Flow(markPicture).read(root.children, {});
}

/** By class. E-books raise and strike text through classes, as often as through tags. */
function scriptAndStrikeRules(css: string): Map<string, string> {
  const rules = new Map<string, string>();
  for (const rule of css.replace(/\/\*[^]*?(\*\/|$)/g, '').split('}')) {
    const [selectors = '', body = ''] = rule.split('{').slice(-2);
    const meaning = [RAISED, LOWERED, /line-through/]
      .flatMap((one) => one.exec(body)?.[0] ?? [])
      .join(';');
    if (!meaning) continue;
    for (const selector of selectors.split(',')) {
      const [, name] = /^\w*\.([\w-]+)$/.exec(selector.trim()) ?? [];
      if (name) rules.set(name, meaning);
    }
  }
  return rules;
}

function applyClasses(element: Element, rules: Map<string, string>): void {
  const { attributes } = element;
  const declared = (attributes.class?.split(/\s+/) ?? []).flatMap((name) => rules.get(name) ?? []);
  if (declared.length > 0) attributes.style = [...declared, attributes.style].join(';');
  for (const child of elementsOf(element)) applyClasses(child, rules);
}

/** Gathers inline content into paragraphs, between the blocks that it meets. */
class Flow {
  readonly #blocks: Block[] = [];
  #line = new Line();
  #endsInSpace = true;

  constructor(private readonly markPicture: PictureFinder) {}

  read(nodes: Node[], style: Style): Block[] {
    for (const node of nodes) this.#node(node, style);
    this.#push([]);
    return this.#blocks;
  }

  #within(element: Element, style: Style): Block[] {
    return new Flow(this.markPicture).read(element.children, styleOf(element, style));
  }

  #push(blocks: Block[]): void {
    for (const block of [this.#line.toString(), ...blocks]) if (block) this.#blocks.push(block);
    this.#line = new Line();
    this.#endsInSpace = true;
  }

  #text(raw: string, style: Style): void {
    const text = raw.replace(PADDING, '').replace(/[ \t\r\n\u00a0]+/g, ' ');
    this.#line.add(this.#endsInSpace ? text.trimStart() : text, style);
    if (text) this.#endsInSpace = text.endsWith(' ');
  }

  #mark(markdown: string | undefined, { link, aside }: Style): void {
    this.#line.addMarkdown(markdown ?? '', { link, aside });
    this.#endsInSpace = false;
  }

  #node(node: Node, style: Style): void {
    if (typeof node === 'string') return this.#text(node, style);
    const { name, attributes } = node;
    if (UNSEEN.has(name)) return;
    if (/^h[1-6]$/.test(name)) {
      return this.#push([headingOf(Number(name[1]), joinBlocks(this.#within(node, style)))]);
    }
    switch (name) {
      case 'br':
        return void this.#line.add('\n');
      case 'img':
      case 'image':
        // A picture of one pixel only tells the sender that the e-mail was opened.
        if (Number(attributes.width) <= 1) return;
        return this.#mark(
          this.markPicture(attributes.src ?? attributes.href ?? '', attributes.alt),
          style,
        );
      case 'math':
        return this.#mark(equationOf(node), style);
      case 'rt':
        return this.#text(`(${textOf(node)})`, style);
      case 'input':
        if (!/^(checkbox|radio)$/.test(attributes.type ?? '')) return;
        return this.#text('checked' in attributes ? TICKED : UNTICKED, style);
      case 'pre':
        return this.#push([
          escapeMarks(`\`\`\`\`\n${preformatted(node).replace(/^\n|\s+$/g, '')}\n\`\`\`\``),
        ]);
      case 'blockquote':
        return this.#push([joinBlocks(this.#within(node, style)).replace(/^(?=.|\n)/gm, '> ')]);
      case 'ul':
      case 'ol':
        return this.#push(this.#list(node, style));
      case 'table':
        return this.#push(this.#table(node, style));
    }
    if (BLOCKS.has(name)) this.#push([]);
    const inner = styleOf(node, style);
    for (const child of node.children) this.#node(child, inner);
    if (BLOCKS.has(name)) this.#push([]);
  }

  #list(list: Element, style: Style): Block[] {
    let count = Number(list.attributes.start ?? 1) - 1;
    return elementsOf(list).flatMap((item) => {
      const blocks =
        item.name === 'li'
          ? this.#within(item, style)
          : new Flow(this.markPicture).read([item], style);
      const nested = blocks.flatMap((block) =>
        typeof block === 'string' ? [] : { ...block, depth: block.depth + 1 },
      );
      const text = blocks.filter((block) => typeof block === 'string').join('  \n');
      if (item.name !== 'li') return [text, ...nested];
      count = Number(item.attributes.value ?? count + 1);
      const label = list.name === 'ol' ? `${numeralOf(count, list.attributes.type ?? '1')}.` : '';
      return [{ depth: 0, label, text }, ...nested];
    });
  }

  #table(table: Element, style: Style): Block[] {
    const rows = findAll(table, 'tr').map((row) =>
      elementsOf(row).filter(({ name }) => name === 'td' || name === 'th'),
    );
    // E-mails lay out their whole page with tables within tables.
    const isLayout = find(table, 'table') ?? rows.every((cells) => cells.length < 2);
    if (isLayout) return this.#within(table, style);
    const cells = rows.map((row) =>
      row.map((cell) => ({
        blocks: this.#within(cell, style),
        across: spanOf(cell.attributes.colspan),
        down: spanOf(cell.attributes.rowspan),
      })),
    );
    const captions = elementsOf(table, 'caption').flatMap((caption) =>
      this.#within(caption, style),
    );
    return [...captions, ...tableOf(gridOf(cells))];
  }
}

function styleOf({ name, attributes }: Element, around: Style): Style {
  const { href = '', style: css = '' } = attributes;
  const style = { ...around, ...TAG_STYLES.get(name) };
  if (name === 'a' && /^(https?|mailto|tel|ftp):/i.test(href)) style.link = href;
  if (css.includes('line-through')) style.strike = true;
  if (RAISED.test(css)) style.script = 'sup';
  if (LOWERED.test(css)) style.script = 'sub';
  if (/display:\s*none/.test(css) || 'hidden' in attributes) style.aside = 'Hidden';
  return style;
}

function preformatted(node: Node): string {
  if (typeof node === 'string') return node;
  return node.name === 'br' ? '\n' : node.children.map(preformatted).join('');
}
