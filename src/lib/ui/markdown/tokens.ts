import { Lexer, type MarkedToken, type Token } from 'marked';

export function lex(text: string, breaks: boolean): Token[] {
  return Lexer.lex(text, { gfm: true, breaks });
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
