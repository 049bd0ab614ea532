import { Lexer, type MarkedToken, type Token } from 'marked';

/** Far more than a notification shows, and little enough to read at once whatever it holds. */
const READ_CHARS = 2000;
const FOOTNOTE_MARK = /\[\^[^\]\s]+\]:?/g;

/** The words of a reply, for a notification, which shows Markdown as it is written. */
export function plainText(markdown: string): string {
  const start = markdown.slice(0, READ_CHARS).replace(FOOTNOTE_MARK, '');
  return wordsOf(Lexer.lex(start), ' ').replace(/\s+/g, ' ').trim();
}

function wordsOf(tokens: Token[], between = ''): string {
  return (tokens as MarkedToken[]).map(wordsIn).join(between);
}

function wordsIn(token: MarkedToken): string {
  switch (token.type) {
    case 'list':
      return wordsOf(token.items, ' · ');
    case 'list_item':
    case 'blockquote':
      return wordsOf(token.tokens, ' ');
    case 'table': {
      const rows = [token.header, ...token.rows];
      return rows.map((row) => row.map(({ tokens }) => wordsOf(tokens)).join(', ')).join(' · ');
    }
    case 'code':
      return token.lang === 'mermaid' ? '' : token.text;
    default:
      if ('tokens' in token && token.tokens) return wordsOf(token.tokens);
      return 'text' in token ? token.text : ' ';
  }
}
