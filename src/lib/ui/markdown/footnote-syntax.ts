import type { Token, TokenizerExtension } from 'marked';

export interface Footnote {
  tokens: Token[];
  /** From 1, in the order of first mention. */
  number?: number;
}

export type FootnoteToken =
  { type: 'footnote'; raw: string } | { type: 'footnote-mark'; raw: string; number: number };

/** Goes on over indented lines, and over the next one if that starts nothing else. */
const DEFINITION = /^ {0,3}\[\^([^\s\]]+)\]:[ \t]*(.*(?:\n+(?: {2,}|\t).*|\n(?!\[\^)\p{L}.*)*)/u;
const MARK = /^\[\^([^\s\]]+)\]/;

/** Fills `notes`, by label. Blocks are read first, so a mark knows whether it has a note. */
export function footnoteSyntax(notes: Map<string, Footnote>): TokenizerExtension[] {
  let mentioned = 0;
  return [
    {
      name: 'footnote',
      level: 'block',
      start: (source) => source.split('\n\n', 1)[0]?.search(/(?<=\n)\[\^[^\s\]]+\]:/),
      tokenizer(source): FootnoteToken | undefined {
        const [raw, label = '', text = ''] = DEFINITION.exec(source) ?? [];
        if (!raw) return undefined;
        // A label that is defined twice keeps both texts.
        const note = notes.get(label.toLowerCase()) ?? { tokens: [] };
        notes.set(label.toLowerCase(), note);
        note.tokens.push(...this.lexer.blockTokens(text.replace(/^( {2,4}|\t)/gm, ''), []));
        return { type: 'footnote', raw };
      },
    },
    {
      name: 'footnote-mark',
      level: 'inline',
      tokenizer(source): FootnoteToken | undefined {
        const [raw, label = ''] = MARK.exec(source) ?? [];
        const note = notes.get(label.toLowerCase());
        if (!raw || !note) return undefined;
        return { type: 'footnote-mark', raw, number: (note.number ??= ++mentioned) };
      },
    },
  ];
}
