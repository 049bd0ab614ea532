import { expect, test } from 'vitest';
import { withoutMarks } from './plain-text';

test.each([
  ['## The **net** *sum*, `a` and ***b***', 'The net sum, a and b'],
  ['> - [x] See [the plan](a (1).md)[^1], **very _soon_**', 'See the plan, very soon'],
  ['| 7 | Tea \\| green |  | 4<br>5 |\n|-|-|\n1\\. x', '7 · Tea | green · 4 5\n\n1. x'],
  ['snake_case_name, 2 * 3 * 4 and \\*this\\*', 'snake_case_name, 2 * 3 * 4 and *this*'],
])('%j reads as %j', (markdown, text) => expect(withoutMarks(markdown)).toBe(text));
