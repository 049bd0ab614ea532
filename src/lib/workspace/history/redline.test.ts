import { expect, test } from 'vitest';
import { blocksOf, linesOf, redline, type Span } from './redline';

const marked = (spans: Span[]) =>
  spans.map(({ text, tag }) => (tag === 'del' ? `[${text}]` : tag ? `{${text}}` : text)).join('');

test.each([
  ['Pay 1,200.50 now', 'Pay 1,300.50 now', 'Pay [1,200.50]{1,300.50} now'],
  ['in one month.', 'in three weeks.', 'in [one month]{three weeks}.'],
  ['Срок один год', 'Срок два года', 'Срок [один год]{два года}'],
  ['租金五百元', '租金六百元', '租金[五]{六}百元'],
  ['a b\nc d', 'a\nb c e', 'a\nb c [d]{e}'],
])('marks whole words, numbers and phrases in %j', (before, after, expected) => {
  expect(marked(redline(before, after, true))).toBe(expected);
});

test('the rows of an export that all changed are shown in pairs', () => {
  const rows = (sign: string, text: string) =>
    Array.from({ length: 99 }, (_, n) => `${sign}${n},${text}`);
  const [first] = blocksOf([
    { oldStart: 1, newStart: 1, lines: [...rows('-', 'old'), ...rows('+', 'new')] },
  ]);
  expect(linesOf(first!).map(({ sign, spans }) => sign + marked(spans))).toEqual([
    '-0,[old]',
    '+0,{new}',
  ]);
});
