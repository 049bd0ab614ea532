// The one way in which every reader writes Markdown, so that the same thing always reads the same.
import { escapeMarks } from '#protocol/document-marks';

export interface Style {
  bold?: boolean;
  italic?: boolean;
  strike?: boolean;
  script?: 'sup' | 'sub';
  link?: string;
  /** Sets the text apart from the body under a label, such as "Deleted by Ann" or "Hidden". */
  aside?: string;
}

interface Span {
  text: string;
  style: Style;
  isMarkdown: boolean;
}

/** A list item or numbered clause. Its label is the one that the document shows, or "" for a bullet. */
interface Item {
  depth: number;
  label: string;
  text: string;
}

export type Block = string | Item;

export const TICKED = '☒';
export const UNTICKED = '☐';
export const MERGED_LEFT = '[merged ←]';
export const MERGED_UP = '[merged ↑]';

const PLAIN = '0123456789+-−=()';
const SCRIPTS = { sup: '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾', sub: '₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎' };
/** Only what a renderer would act on: every needless backslash hides a phrase from search. */
const SYNTAX =
  /\*(?=[^*\n]*[^\s*]\*)|\*(?<=\*[^*\n]+[^\s*]\*)|`|~(?=\S[^~\n]*~)|\b_(?=[^\s_].*_\b)|<(?=\/?[a-z][\w-]*[\s/>]|!)|\](?=[(:])|\\(?=[!-/:-@[-`{-~])|&(?=#?\w+;)/gi;
const MAY_HOLD_SYNTAX = /[*`~_<\]\\&]/;
const LINE_SYNTAX = /^(?=#{1,6} |>|[-=]+$)/gm;
const WORD = /[\p{L}\p{N}]/u;
const LONGEST_QUOTE = 80;

export function escapeText(text: string): string {
  return MAY_HOLD_SYNTAX.test(text) ? text.replace(SYNTAX, '\\$&') : text;
}

/** A paragraph's text, gathered piece by piece. */
export class Line {
  readonly #spans: Span[] = [];

  add(text: string, style: Style = {}): this {
    const last = this.#spans.at(-1);
    if (last && !last.isMarkdown && looksSame(last.style, style)) last.text += text;
    else if (text) this.#spans.push({ text, style, isMarkdown: false });
    return this;
  }

  addMarkdown(text: string, style: Style = {}): void {
    if (text) this.#spans.push({ text, style, isMarkdown: true });
  }

  toString(): string {
    const text = grouped(this.#spans, 'aside', asideOf, (spans) =>
      grouped(spans, 'link', linkOf, (inner) => inner.map(styled).join('')),
    ).trim();
    const lines = text.includes('\n') ? text.replace(/[^\S\n]*\n\s*/g, '  \n') : text;
    return escapeMarks(lines.replace(LINE_SYNTAX, '\\'));
  }
}

export function plainLine(text: string): string {
  return new Line().add(text).toString();
}

function looksSame(a: Style, b: Style): boolean {
  const isSameFont = !a.bold === !b.bold && !a.italic === !b.italic && !a.strike === !b.strike;
  return isSameFont && a.script === b.script && a.link === b.link && a.aside === b.aside;
}

function grouped(
  spans: Span[],
  key: 'aside' | 'link',
  wrap: (value: string, text: string) => string,
  render: (spans: Span[]) => string,
): string {
  let result = '';
  for (let start = 0, end = 0; start < spans.length; start = end) {
    const value = spans[start]!.style[key];
    while (end < spans.length && spans[end]!.style[key] === value) end++;
    const text = render(spans.slice(start, end));
    result += value ? withinSpaces(text, (core) => wrap(value, core)) : text;
  }
  return result;
}

function withinSpaces(text: string, wrap: (core: string) => string): string {
  const core = text.trim();
  if (!core) return text;
  const start = text.indexOf(core[0]!);
  return text.slice(0, start) + wrap(core) + text.slice(start + core.length);
}

function styled({ text, style, isMarkdown }: Span, index: number, spans: Span[]): string {
  const { bold, italic, strike, script } = style;
  const escaped = isMarkdown ? text : escapeText(text);
  if (!(bold || italic || strike || script)) return escaped;
  // Stars inside a word would hide it from search, and say nothing that matters.
  const joins = (a = '', b = ''): boolean => WORD.test(a.slice(-1)) && WORD.test(b.charAt(0));
  const isInWord = joins(spans[index - 1]?.text, text) || joins(text, spans[index + 1]?.text);
  const stars = isInWord || isMarkdown ? '' : '*'.repeat((bold ? 2 : 0) + (italic ? 1 : 0));
  return withinSpaces(escaped, (core) => {
    const shifted = script ? scriptOf(core, script) : core;
    const struck = strike ? `~~${shifted}~~` : shifted;
    return stars && WORD.test(core) ? stars + struck + stars : struck;
  });
}

export function scriptOf(text: string, script: 'sup' | 'sub'): string {
  if (/^(st|nd|rd|th|[®™\s]*)$/.test(text)) return text;
  const shifted = [...text].map((character) => SCRIPTS[script][PLAIN.indexOf(character)]);
  return shifted.every(Boolean) ? shifted.join('') : `<${script}>${text}</${script}>`;
}

function linkOf(address: string, text: string): string {
  if (text === address || `mailto:${text}` === address) return text;
  return `[${text}](${/[\s()]/.test(address) ? `<${address}>` : address})`;
}

/** Whatever is not the body's own text: `[Comment by Ann: …]`, `[Header: …]`. */
export function asideOf(label: string, content: string | Block[]): string {
  const text = typeof content === 'string' ? content : joinBlocks(content);
  if (!text) return '';
  const isTable = text.includes('\n|-');
  return isTable ? `[${label}:\n\n${text}\n\n]` : `[${label}: ${text.replace(/\s*\n+/g, '  \n')}]`;
}

export function labelBy(label: string, author: string | undefined): string {
  return author ? `${label} by ${oneLine(author)}` : label;
}

export function commentOf(author: string | undefined, body: string | Block[], about = ''): string {
  const quote = oneLine(about);
  const short = quote.length > LONGEST_QUOTE ? `${quote.slice(0, LONGEST_QUOTE)}…` : quote;
  return asideOf(labelBy('Comment', author) + (short && ` on “${escapeText(short)}”`), body);
}

/** The mark for the line, and the note itself, which follows the paragraph so that both are seen. */
export function noteOf(kind: string, number: number | string, body: Block[]): [string, string] {
  const label = `${kind === 'endnote' ? 'Endnote' : 'Footnote'} ${number}`;
  return [`[^${number}]`, asideOf(label, body)];
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function headingOf(level: number, text: string): string {
  const plain = text.replace(/^\*\*([^*]+)\*\*$/, '$1');
  return text && `${'#'.repeat(Math.min(level, 6))} ${oneLine(plain)}`;
}

/** Every row has a cell for each column that it reaches, so that a value stays in its column. */
export function tableOf(rows: Block[][][]): Block[] {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  // A table of one cell is only a frame around text.
  if (width === 1 && rows.length === 1) return rows.flat(2);
  const lines = rows
    .map((row) => Array.from({ length: width }, (_, column) => cellOf(row[column] ?? [])))
    .filter((cells) => cells.some(Boolean))
    .map((cells) => `| ${cells.join(' | ')} |`);
  if (lines.length === 0) return [];
  return [lines.toSpliced(1, 0, `|${'-|'.repeat(width)}`).join('\n')];
}

function cellOf(blocks: Block[]): string {
  const text = joinBlocks(blocks);
  if (!/[\n|]/.test(text)) return text;
  return text
    .replace(/\n\|(-\|)+/g, '')
    .replace(/\\?\|/g, '\\|')
    .replace(/ *\n+/g, '<br>');
}

/** Lays out cells that say how far they reach, as HTML's do, and marks the places that they cover. */
export function gridOf(rows: { blocks: Block[]; across: number; down: number }[][]): Block[][][] {
  const grid = rows.map((): Block[][] => []);
  for (const [top, cells] of rows.entries()) {
    let left = 0;
    for (const { blocks, across, down } of cells) {
      while (grid[top]![left]) left++;
      for (const [below, row] of grid.slice(top, top + down).entries()) {
        for (let x = 0; x < across; x++) row[left + x] = [below ? MERGED_UP : MERGED_LEFT];
      }
      grid[top]![left] = blocks;
    }
  }
  return grid;
}

/** A count of rows or columns from a file, which may be missing or absurd. */
export function spanOf(count: string | number | undefined): number {
  return Math.max(1, Math.min(Number(count) || 1, 1000));
}

export function joinBlocks(blocks: Block[]): string {
  let text = '';
  let parents: { depth: number; indent: string }[] = [];
  for (const block of blocks) {
    if (!block) continue;
    if (text) text += typeof block !== 'string' && parents.length > 0 ? '\n' : '\n\n';
    if (typeof block === 'string') {
      parents = [];
      text += block;
      continue;
    }
    parents = parents.filter(({ depth }) => depth < block.depth);
    const outer = parents.at(-1)?.indent ?? '';
    // Markdown numbers only with plain digits, so any other label follows a bullet.
    const isNative = /^\d{1,9}[.)]$/.test(block.label);
    const marker = isNative ? `${block.label} ` : '- ';
    const indent = outer + ' '.repeat(marker.length);
    const content = isNative || !block.label ? block.text : `${block.label} ${block.text}`;
    parents.push({ depth: block.depth, indent });
    text += outer + marker + content.replaceAll('\n', `\n${indent}`);
  }
  return text;
}
