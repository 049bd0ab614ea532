// RTF as a tree of groups, with its text already decoded.
import { decodeCodePage } from '../code-pages';
import { damaged } from '../refusals';

export interface Control {
  word: string;
  value?: number;
}

export interface Group {
  /** The first control word, which says what the group is for. */
  name: string;
  /** Marked `\*`: a reader that does not know the name skips the group. */
  isOptional: boolean;
  items: Item[];
}

export type Item = Group | Control | string;

const TOKEN = /\\([a-zA-Z]+)(-?\d+)? ?|\\'([\da-fA-F]{2})|\\([^])|([{}])|([^\\{}\r\n]+)/g;
/** Windows' code page for each font character set that has its own. */
const CODE_PAGES: Record<number, number> = {
  77: 10000,
  128: 932,
  129: 949,
  134: 936,
  136: 950,
  161: 1253,
  162: 1254,
  163: 1258,
  177: 1255,
  178: 1256,
  186: 1257,
  204: 1251,
  222: 874,
  238: 1250,
};
const SYMBOL_SET = 2;
const LATIN_1 = 28591;
const CHARACTERS = new Map(
  Object.entries({
    '~': '\u00a0',
    _: '-',
    '-': '',
    tab: '\t',
    line: '\n',
    emdash: '—',
    endash: '–',
    emspace: ' ',
    enspace: ' ',
    qmspace: ' ',
    bullet: '•',
    lquote: '‘',
    rquote: '’',
    ldblquote: '“',
    rdblquote: '”',
  }),
);

export function parseRtf(bytes: Buffer): Group {
  const source = bytes.toString('latin1');
  const fontPages = new Map<number | undefined, number | undefined>();
  const root: Group = { name: '', isOptional: false, items: [] };
  const open = [{ group: root, font: undefined as number | undefined, fallback: 1 }];
  let [top] = open as [(typeof open)[number]];
  let [codePage, defaultFont, pending, toSkip] = [1252, 0, '', 0];
  const addText = (text: string): void => {
    const { items } = top.group;
    if (typeof items.at(-1) === 'string') items.push((items.pop() as string) + text);
    else items.push(text);
  };
  const flush = (): void => {
    if (!pending) return;
    const page = fontPages.get(top.font ?? defaultFont) ?? codePage;
    addText(
      /[\x80-\xff]/.test(pending) ? decodeCodePage(Buffer.from(pending, 'latin1'), page) : pending,
    );
    pending = '';
  };
  const tokens = new RegExp(TOKEN);
  for (let match; (match = tokens.exec(source));) {
    const [, name, digits, hex, symbol, brace, text] = match;
    const literal = hex
      ? String.fromCharCode(parseInt(hex, 16))
      : symbol && '\\{}'.includes(symbol)
        ? symbol
        : text;
    if (literal) {
      // Each Unicode character is followed by a stand-in, for readers that have no Unicode.
      pending += literal.slice(toSkip);
      toSkip = Math.max(0, toSkip - literal.length);
      continue;
    }
    flush();
    toSkip = 0;
    if (brace === '{') {
      const group: Group = { name: '', isOptional: false, items: [] };
      top.group.items.push(group);
      open.push((top = { ...top, group }));
    } else if (brace) {
      open.pop();
      if (open.length <= 1) return top.group;
      top = open.at(-1)!;
    } else if (symbol === '*') top.group.isOptional ||= top.group.items.length === 0;
    else {
      const word = name ?? (/[\r\n]/.test(symbol!) ? 'par' : symbol!);
      const value = digits === undefined ? undefined : Number(digits);
      if (word === 'ansicpg') codePage = value ?? codePage;
      else if (word === 'deff') defaultFont = value ?? 0;
      else if (word === 'f' || word === 'plain') top.font = value;
      else if (word === 'uc') top.fallback = value ?? 1;
      else if (word === 'fcharset')
        fontPages.set(top.font, value === SYMBOL_SET ? LATIN_1 : CODE_PAGES[value ?? 0]);
      if (word === 'u') {
        addText(String.fromCharCode(value ?? 0));
        toSkip = top.fallback;
      } else if (word === 'bin') {
        const start = tokens.lastIndex;
        addText(bytes.toString('hex', start, (tokens.lastIndex += Math.max(value ?? 0, 0))));
      } else if (CHARACTERS.has(word)) addText(CHARACTERS.get(word)!);
      else {
        if (top.group.items.length === 0) top.group.name = word;
        top.group.items.push({ word, value });
      }
    }
  }
  throw damaged('it ends early');
}

export function isGroup(item: Item): item is Group {
  return typeof item === 'object' && 'items' in item;
}

export function groupsOf(parent: Group | undefined): Group[] {
  return parent?.items.filter(isGroup) ?? [];
}

export function findGroup(parent: Group | undefined, name: string): Group | undefined {
  for (const group of groupsOf(parent)) {
    const found = group.name === name ? group : findGroup(group, name);
    if (found) return found;
  }
}

export function controlOf(group: Group | undefined, word: string): Control | undefined {
  return group?.items.find(
    (item): item is Control => typeof item === 'object' && 'word' in item && item.word === word,
  );
}

export function ownText(group: Group | undefined): string {
  return group?.items.filter((item) => typeof item === 'string').join('') ?? '';
}

/** The HTML that Outlook wrapped in RTF. What lies between `\htmlrtf` and `\htmlrtf0` is the wrapping. */
export function htmlWithin(bytes: Buffer): string {
  const read = ({ items }: Group, isWrapping: boolean): string => {
    let html = '';
    for (const item of items) {
      if (typeof item === 'string') html += isWrapping ? '' : item;
      else if (!isGroup(item)) {
        if (item.word === 'htmlrtf') isWrapping = item.value !== 0;
        if (item.word === 'par' && !isWrapping) html += '\n';
      } else if (item.name === 'htmltag') html += read(item, false);
      else if (!item.isOptional && !/tbl$|^pntext$/.test(item.name)) html += read(item, isWrapping);
    }
    return html;
  };
  return read(parseRtf(bytes), false);
}
