import { expect, test } from 'vitest';
import { literal } from '../matching';
import { matchesIn } from './pages';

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
