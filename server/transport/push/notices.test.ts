import { expect, test } from 'vitest';
import { plainText } from './plain-text';
import { suits } from './sender';

test.each([
  ['## Totals\n\n*Up* by __4%__, ~~not 5~~[^1].', 'Totals Up by 4%, not 5.'],
  ['Done:\n\n- [x] `a_b.csv`\n- [Plan](plan.md#text=a_(b))', 'Done: a_b.csv · Plan'],
  ['| Month | Sum |\n|---|--:|\n| May | **12** |', 'Month, Sum · May, 12'],
  ['> Quoted\n\n---\n\n```mermaid\npie\n```\n\n![Sales](s.png)', 'Quoted Sales'],
  ['2 * 3 < 7 & q1_plan_v2.xlsx costs \\$5', '2 * 3 < 7 & q1_plan_v2.xlsx costs $5'],
])('a notification has the words of %j', (markdown, words) => {
  expect(plainText(markdown)).toBe(words);
});

test('Safari is sent questions, but no "Answered", which it could not take away', () => {
  const [apple, google] = ['https://web.push.apple.com/a', 'https://fcm.googleapis.com/a'];
  expect(suits(apple, { kind: 'question' })).toBe(true);
  expect(suits(apple, { kind: 'answered' })).toBe(false);
  expect(suits(google, { kind: 'answered' })).toBe(true);
});
