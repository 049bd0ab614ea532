import { Lexer, type MarkedToken, type Token } from 'marked';

/** A lexer for a growing text. Blocks that did not change keep their identity, and are not redrawn. */
export function createLexer(): (text: string, breaks: boolean) => Token[] {
  let previous: Token[] = [];
  return (text, breaks) => {
    const tokens = Lexer.lex(text, { gfm: true, breaks });
    // A link definition changes the meaning of the blocks before it.
    if (Object.keys(tokens.links).length > 0) previous = [];
    previous = tokens.map((token, index) =>
      previous[index]?.raw === token.raw ? previous[index] : token,
    );
    return previous;
  };
}

/** With no extensions loaded, every token is one of the library's own. */
export function known(tokens: Token[] = []): MarkedToken[] {
  return tokens as MarkedToken[];
}

/** The lexer leaves `&amp;` and its kin for an HTML parser. It is given those alone, never markup. */
export function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<pre>${entity}`, 'text/html').body.textContent,
  );
}
