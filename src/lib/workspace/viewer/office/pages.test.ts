import { expect, test } from 'vitest';
import { literal } from '../matching';
import { matchesIn, passageOn, type Pages } from './pages';

const runs = ['pay within ', 'ninety days', 'thirty days', ' of receipt'].map((text, index) => ({
  text,
  font: '',
  x: index * 100,
  y: 0,
  w: 100,
  h: 10,
}));
const deleted = [{ run: 1, start: 0, end: Infinity }];

test.each([
  ['within thirty', [[0, 2]]],
  ['within ninety', [[0, 1]]],
  ['days', [[1], [2]]],
  ['within sixty', []],
])('"%s" is looked for both with and without the words that are struck out', (query, expected) => {
  const matches = matchesIn(runs, literal(query), deleted);
  expect(matches.map((slices) => slices.map(({ run }) => run))).toEqual(expected);
});

test('the pages after a quoted passage are not read', async () => {
  const read: number[] = [];
  const runsOf = (index: number) => Promise.resolve(read.push(index) === 2 ? runs : []);
  const pages = { count: 300, runsOf } as Pages;
  const stops = await passageOn(pages, { text: 'pay within' }, new AbortController().signal);
  expect(stops).toMatchObject([{ place: { page: 2 }, slices: [{ run: 0, start: 0, end: 10 }] }]);
  expect(read).toEqual([0, 1]);
});
