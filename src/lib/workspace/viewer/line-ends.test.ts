import { expect, test } from 'vitest';
import { applyReplacements } from './line-ends';

test.each([
  ['CRLF', 'a\r\nb\r\nc', 'a\r\nX\r\nY\r\nc'],
  ['CR', 'a\rb\rc', 'a\rX\rY\rc'],
  ['mixed', 'a\r\nb\nc\n', 'a\r\nX\nY\nc\n'],
])('an edit to %s text leaves the other lines as they were', (_, original, expected) => {
  expect(applyReplacements(original, [{ from: 2, to: 3, text: 'X\nY' }])).toBe(expected);
});

test('joining lines removes the whole CRLF, and later changes still land in place', () => {
  const replacements = [
    { from: 1, to: 2, text: '' },
    { from: 5, to: 5, text: '!' },
  ];
  expect(applyReplacements('a\r\nb\r\nc', replacements)).toBe('ab\r\nc!');
});
