import { expect, test } from 'vitest';
import { complete, triggerAt } from './trigger';

test.each([
  ['/', { kind: 'skill', query: '' }],
  ['/tab', { kind: 'skill', query: 'tab' }],
  ['see @temp/报告', { kind: 'path', query: 'temp/报告', start: 4 }],
  ['sum @Q3 sal', { kind: 'path', query: 'Q3 sal', start: 4 }],
  ['line\n@', { kind: 'path', query: '' }],
])('%j opens a picker', (text, trigger) => {
  expect(triggerAt(text, text.length)).toMatchObject(trigger);
});

test.each(['zoe@example.org', 'either /or', '/usr/bin', '/skill now', '@done\n', 'meet @ noon'])(
  '%j opens none',
  (text) => expect(triggerAt(text, text.length)).toBeUndefined(),
);

test('a choice replaces the query alone, wherever it stands', () => {
  const text = 'sum @sal by month';
  expect(complete(text, triggerAt(text, 8)!, 'data/sales.csv')).toEqual({
    text: 'sum @data/sales.csv by month',
    caret: 20,
  });
});
