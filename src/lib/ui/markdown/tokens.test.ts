import { expect, test } from 'vitest';
import { createLexer, everyToken, rewrite } from './tokens';

const formulas = (text: string) =>
  everyToken(createLexer()(text, true).tokens).flatMap((token) =>
    token.type === 'maths' ? (token.isDisplay ? `[${token.tex}]` : token.tex) : [],
  );

test.each([
  ['So $a_1 * b_2$ and $c*d$.', ['a_1 * b_2', 'c*d']],
  ['Where \\(x^2\\) is **\\(y\\)**, $5 or $z$', ['x^2', 'y', 'z']],
  ['The $n$th of $HOME/$USER', ['n']],
  ['面积是$r^2$平方米', ['r^2']],
  ['Then $$e^x$$ and \\[a+b\\]', ['[e^x]', '[a+b]']],
  ['Thus:\n$$\na\n=\nb\n- c\n$$\nand on', ['[a\n=\nb\n- c]']],
  ['1. Step\n   \\[\n   x\n   \\]\n2. $\\$5$', ['[x]', '\\$5']],
])('%j holds maths', (text, found) => expect(formulas(text)).toEqual(found));

test.each([
  '$5 or $7',
  'From $5-$7, US$9 and 10$',
  '**$5** or **$7**',
  'Rated $$ or $$$, at $HOME/$USER',
  '\\$x\\$ and `$y$`, for $5 use `a$`',
  '```\n$$x$$\n```',
  'As shown \\[1\\] and \\[sic\\]',
  '$$\nstill streaming',
])('%j stays text', (text) => expect(formulas(text)).toEqual([]));

test('footnotes are numbered as they are mentioned, and a mark with no note is text', () => {
  const text = 'B[^b], a[^A], b[^b], [^0-9]\n[^a]: One\n[^b]: Two\n\n    More\n[^c]: Unused\n\nEnd';
  const { tokens, footnotes } = createLexer()(text, true);

  const marks = everyToken(tokens).filter((token) => token.type === 'footnote-mark');
  expect(marks.map(({ number }) => number)).toEqual([1, 2, 1]);
  const texts = footnotes.map((note) => note.tokens.map(({ raw }) => raw).join(''));
  expect(texts).toEqual(['Two\n\nMore', 'One', 'Unused']);
  expect(tokens.at(-1)?.raw).toBe('End');
});

test.each([
  ['| $|x|$ | $P(A|B)$ and $\\|y\\|$ |', ['$|x|$', '$P(A|B)$ and $|y|$']],
  ['|$5|$7|', ['$5', '$7']],
  ['|5$|7$|', ['5$', '7$']],
  ['|$a$|$b$|', ['$a$', '$b$']],
  ['|US$|CA$|', ['US$', 'CA$']],
])('the row %j has the cells %j', (row, cells) => {
  const { tokens } = createLexer()(`| a | b |\n|-|-|\n${row}\n\nAfter`, true);
  expect(tokens[0]).toMatchObject({ rows: [cells.map((text) => ({ text }))] });
  expect(tokens.at(-1)?.raw).toBe('After');
});

test.each([
  ['[a](My plan (2).docx#text=the "Buyer" pays)', 'My plan (2).docx#text=the "Buyer" pays'],
  ['![a](charts/Q1 sales.png)', 'charts/Q1 sales.png'],
  ['[a](<My plan.docx>)', 'My plan.docx'],
  ['[a](plan.docx "Its title")', 'plan.docx'],
  ['[1](and so on)', undefined],
])('%j links to %j', (text, href) => {
  const link = everyToken(createLexer()(text, true).tokens).find((token) => 'href' in token);
  expect(link?.href).toBe(href);
});

test("a file's front matter is no heading", () => {
  const { tokens } = createLexer()('---\r\ntitle: Plan\r\n---\r\nText', false);
  expect(tokens).toMatchObject([{ type: 'code', text: 'title: Plan' }, { type: 'paragraph' }]);
});

test('what lies in a rewritten token is not looked for further on', async () => {
  const rewritten = await rewrite('[rent](a.md) and [fee](b.md), then rent', (token) =>
    Promise.resolve(token.type === 'link' || token.type === 'text' ? token.text : undefined),
  );
  expect(rewritten).toBe('rent and fee, then rent');
});
