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

/** Markdown has no other way to raise or lower text. */
const scriptSyntax: TokenizerExtension = {
  name: 'script',
  level: 'inline',
  tokenizer(source) {
    const [raw, tag, text = ''] = /^<(su[bp])>(.{1,200}?)<\/\1>/.exec(source) ?? [];
    return raw ? { type: 'script', raw, tag, tokens: this.lexer.inlineTokens(text) } : undefined;
  },
};

/** A lexer for a growing text. Blocks that did not change keep their identity, and are not redrawn. */
export function createLexer(): (text: string, breaks: boolean) => Lexed {
  let previous: Token[] = [];
  return (text, breaks) => {
    const notes = new Map<string, Footnote>();
    const marked = new Marked(mathsSyntax, {
      breaks,
      extensions: [scriptSyntax, ...footnoteSyntax(notes)],
    });
    const tokens = marked.lexer(text);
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
