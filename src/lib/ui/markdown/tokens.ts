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

/** The lexer leaves `&amp;` and its kin for an HTML parser. It is given those alone, never markup. */
export function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<pre>${entity}`, 'text/html').body.textContent,
  );
}
