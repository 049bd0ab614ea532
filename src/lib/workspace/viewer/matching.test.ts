import { expect, test } from 'vitest';
import { findPassage, inWords } from './matching';

const TEXT =
  'The current rent.\n4.2 The Buyer shall pay the agree-\nment’s price within ninetythirty days\nPage 2 of 9\nof delivery. 合同期限为三年，自签字之日起生效';
const found = (passage: string) => findPassage(TEXT, passage).map((span) => TEXT.slice(...span));

test.each([
  ['THE BUYER  shall', ['The Buyer shall']],
  [
    "Buyer shall pay the agreement's price within thirty days of delivery",
    ['Buyer shall pay the agree-\nment’s price within', 'thirty days', 'of delivery'],
  ],
  ['The Buyer shall … days', ['The Buyer shall']],
  ['合同期限为三年,自签字之日起', ['合同期限为三年，自签字之日起']],
  ['The Seller shall deliver the goods on time', []],
  ['…', []],
])('the passage %j is found as %j', (passage, pieces) => expect(found(passage)).toEqual(pieces));

test('a passage is a whole word if it can be, and the one nearest its place', () => {
  expect(findPassage(TEXT, 'rent')).toEqual([[12, 16]]);
  expect(findPassage('a b a b a', 'a', 1)).toEqual([[4, 5]]);
  expect(findPassage('a b a b a', 'a', 1, 1)).toEqual([[8, 9]]);
});

test('a line of Markdown is told by its page and its words', () => {
  const markdown = '[Page 1 of 2]\n\nSign\n\n[Page 2 of 2]\n\n## Sign\n\n**Sign**';
  expect(inWords({ line: 8 }, markdown)).toMatchObject({ page: 2, text: 'Sign', repeats: 1 });
  expect(inWords({ line: 5 }, markdown)).toMatchObject({ page: 2, text: '' });
});
