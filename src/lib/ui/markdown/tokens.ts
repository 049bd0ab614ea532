import { Marked, type MarkedToken, type Token, type TokenizerExtension } from 'marked';
import { footnoteSyntax, type Footnote, type FootnoteToken } from './footnote-syntax';
import { mathsSyntax, type MathsToken } from './maths-syntax';

interface Lexed {
  tokens: Token[];
  /** In the order of their numbers, and then those that nothing mentions. */
  footnotes: Footnote[];
}

interface ScriptToken {
  type: 'script';
  raw: string;
  tag: 'sup' | 'sub';
  tokens: Token[];
}

/** No space, or in angle brackets, and perhaps a title. */
const USUAL_ADDRESS = /^\s*(<.*>|\S*)(\s+(["']).*\3)?\s*$/;
const SPACED_LINK = /^(!?)\[([^[\]\n]*)\]\(((?:[^()\n]|\([^()\n]*\)){1,2000})\)/;

/** Markdown has no other way to raise or lower text. */
const scriptSyntax: TokenizerExtension = {
  name: 'script',
  level: 'inline',
  tokenizer(source) {
    const [raw, tag, text = ''] = /^<(su[bp])>(.{1,200}?)<\/\1>/.exec(source) ?? [];
    return raw ? { type: 'script', raw, tag, tokens: this.lexer.inlineTokens(text) } : undefined;
  },
};

/** Models write a file's name as it is, where Markdown allows no space. */
const spacedLinkSyntax: TokenizerExtension = {
  name: 'spaced-link',
  level: 'inline',
  tokenizer(source) {
    const [raw, bang, text = '', href = ''] = SPACED_LINK.exec(source) ?? [];
    if (!raw || !/\.\w+($|[#:])|\//.test(href) || USUAL_ADDRESS.test(href)) return undefined;
    return {
      type: bang ? 'image' : 'link',
      raw,
      href,
      text,
      tokens: this.lexer.inlineTokens(text),
    };
  },
};

/** The settings at the top of a file show as what they are, and not as a rule and a heading. */
const FRONT_MATTER = /^\uFEFF?---\r?\n([\w-]+:[^]*?)\r?\n(?:---|\.\.\.)[ \t]*(?=\r?\n|$)/;

/** A lexer for a growing text. Blocks that did not change keep their identity, and are not redrawn. */
export function createLexer(): (text: string, breaks: boolean) => Lexed {
  let previous: Token[] = [];
  return (text, breaks) => {
    const notes = new Map<string, Footnote>();
    const marked = new Marked(mathsSyntax, {
      breaks,
      extensions: [scriptSyntax, spacedLinkSyntax, ...footnoteSyntax(notes)],
    });
    const tokens = marked.lexer(breaks ? text : text.replace(FRONT_MATTER, '````yaml\n$1\n````'));
    // A definition changes the meaning of the blocks before it.
    if (Object.keys(tokens.links).length + notes.size > 0) previous = [];
    previous = tokens.map((token, index) =>
      previous[index]?.raw === token.raw ? previous[index] : token,
    );
    const placeOf = ({ number }: Footnote): number => number ?? notes.size + 1;
    return {
      tokens: previous,
      footnotes: [...notes.values()].sort((a, b) => placeOf(a) - placeOf(b)),
    };
  };
}

type KnownToken = MarkedToken | MathsToken | FootnoteToken | ScriptToken;

/** Every token is the library's own, or from one of the extensions. */
export function known(tokens: Token[] = []): KnownToken[] {
  return tokens as KnownToken[];
}

/** A diagram that still streams would be drawn, or refused, at every word. */
export const CLOSED_DIAGRAM = /^\s*(`{3,}|~{3,})\s*mermaid\b[^]*\n\s*\1\s*$/i;

/** Every token, each before those within it. */
export function everyToken(tokens: Token[] = []): KnownToken[] {
  return known(tokens).flatMap((token) => {
    const cells = token.type === 'table' ? [token.header, ...token.rows].flat() : [];
    const inner =
      'items' in token
        ? token.items
        : 'tokens' in token
          ? token.tokens
          : cells.flatMap((cell) => cell.tokens);
    return [token, ...everyToken(inner)];
  });
}

/** Puts what `change` gives in place of a token's source, and leaves all else as it was written. */
export async function rewrite(
  markdown: string,
  change: (token: KnownToken) => Promise<string | undefined>,
): Promise<string> {
  let [done, rest] = ['', markdown.replace(/\r\n?/g, '\n')];
  const replaced = new Set<KnownToken>();
  for (const token of everyToken(createLexer()(rest, true).tokens)) {
    if (replaced.has(token)) continue;
    const changed = await change(token);
    // Code is passed over, so that nothing is looked for in it.
    const at =
      changed !== undefined || token.type.startsWith('code') ? rest.indexOf(token.raw) : -1;
    if (at < 0) continue;
    for (const inner of everyToken([token])) replaced.add(inner);
    done += rest.slice(0, at) + (changed ?? token.raw);
    rest = rest.slice(at + token.raw.length);
  }
  return done + rest;
}

/** The lexer leaves `&amp;` and its kin for an HTML parser. It is given those alone, never markup. */
export function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<pre>${entity}`, 'text/html').body.textContent,
  );
}
