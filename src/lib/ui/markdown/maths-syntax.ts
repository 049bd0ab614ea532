import { Tokenizer, type MarkedExtension } from 'marked';

export interface MathsToken {
  type: 'maths';
  raw: string;
  tex: string;
  isDisplay: boolean;
}

/** A formula on lines of its own, which may hold what would start a list or underline a heading. */
const BLOCK =
  /^ {0,3}(?:\$\$((?:(?!\$\$)[^`]){1,5000})\$\$|\\\[((?:(?!\\\])[^`]){1,5000})\\\])[ \t]*(?:\n|$)/;
const DISPLAY = /^(?:\$\$((?:\\[^]|[^\\$`]){1,5000})\$\$(?![\w$])|\\\[([^`]{1,5000}?)\\\])/;
/** Dollars hug their formula, and no word but "th" goes on after them: "$5 or $7" and "$A/$B" are text. */
const INLINE =
  /^(?:\$(?![\s$])((?:\\.|[^\\$`\n]){1,1000})(?<!\s)\$(?=(?:th|st|nd|rd)?(?![\w$]))|\\\(([^`]{1,5000}?)\\\))/;
/** Escaped brackets as in `\[1\]`, and the words between two prices as in "$9 and 10$". */
const PROSE = /^\\\[(?!\s)[\p{L}\p{N} ,.–-]+\\\]|^\$\d[^\\]*\s\p{L}{2,}\s/u;

/** Bars in pairs, or within brackets, part no cells. Those in "|$5|$7|" and "|5$|7$|" do. */
const BARS_IN_FORMULA =
  /\$(?![\s\d$])(?:[^$|\n]|\|[^$|\n]+\||(?<=[({][^$|\n)}]*)\|){1,200}(?<![\s])\$(?![\d$])/g;

export const mathsSyntax: MarkedExtension = {
  extensions: [
    {
      name: 'maths',
      level: 'block',
      start: blockInParagraph,
      tokenizer: (source) => tokenOf(BLOCK, source, true),
    },
    {
      name: 'maths',
      level: 'inline',
      // The lexer stops at every backslash by itself.
      start: (source) => source.indexOf('$'),
      tokenizer: (source) => tokenOf(DISPLAY, source, true) ?? tokenOf(INLINE, source, false),
    },
  ],
  tokenizer: {
    // A lone "=" in a formula underlines no heading. False leaves the decision to the library.
    lheading: (source) => (blockInParagraph(source) ? undefined : false),
    table(source) {
      const [raw] = this.rules.block.table.exec(source) ?? [];
      const guarded = raw?.replace(BARS_IN_FORMULA, (tex) => tex.replace(/(?<!\\)\|/g, '\\|'));
      const table = guarded !== raw && Tokenizer.prototype.table.call(this, guarded!);
      return table ? { ...table, raw: raw! } : false;
    },
  },
};

function blockInParagraph(source: string): number | undefined {
  const [paragraph = ''] = source.split('\n\n', 1);
  const starts = Array.from(paragraph.matchAll(/\n(?= {0,3}(\$\$|\\\[))/g), (m) => m.index + 1);
  return starts.find((at) => BLOCK.test(source.slice(at)));
}

function tokenOf(pattern: RegExp, source: string, isDisplay: boolean): MathsToken | undefined {
  const [raw, inDollars, inBrackets] = pattern.exec(source) ?? [];
  const tex = (inDollars ?? inBrackets)?.trim();
  if (!raw || !tex || PROSE.test(raw)) return undefined;
  return { type: 'maths', raw, tex, isDisplay };
}
