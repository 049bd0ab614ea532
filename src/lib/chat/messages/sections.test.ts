import { expect, test } from 'vitest';
import type { Call, Run, Step } from '../run';
import { joinCutText } from './cut-text';
import { sectionsOf, textIn } from './sections';
import { summarize } from './step-labels';

const result = { text: '', isError: false };
const call = (name: string, input = {}, more = {}): Call => ({
  callId: name,
  name,
  input,
  output: '',
  result: { ...result, ...more },
});
const step = (text: string, more: Partial<Step> = {}): Step => ({
  kind: 'step',
  reasoning: '',
  text,
  calls: [],
  ...more,
});
const run = (outcome: string, ...parts: Step[]) => ({ parts, ending: { outcome } }) as Run;

test.each([
  ['in mid-line', 'b = 2\n```\nDone'],
  ['with the block opened again', '```py\nb = 2\n```\nDone'],
  ['with a bare fence', '\n```\nb = 2\n```\nDone'],
  ['from the start of the cut line', '```py\nsub = 2\n```\nDone'],
])('a cut code block is whole when the model goes on %s', (_, rest) => {
  expect(joinCutText('```py\na = 1\nsu', rest)).toBe('```py\na = 1\nsub = 2\n```\nDone');
});

test('words before a reopened block stay out of the code, and a closing fence closes', () => {
  expect(joinCutText('```py\na', 'More:\n```py\nb\n```')).toBe(
    '```py\na\n```\n\nMore:\n```py\nb\n```',
  );
  expect(joinCutText('```py\na\n', '```\nDone')).toBe('```py\na\n```\nDone');
});

test('text goes on across the output limit and a failure, and starts anew after Stop', () => {
  const broken = run('failed', step('oops', { isBroken: true }));
  const cut = [
    run('step-limit', step('Lis')),
    broken,
    run('step-limit', step('b')),
    run('done', step('on')),
  ];
  expect(textIn(sectionsOf(cut))).toBe('Lisbon');
  expect(textIn(sectionsOf([broken]))).toBe('oops');
  expect(textIn(sectionsOf([run('stopped', step('One')), run('done', step('Two'))]))).toBe(
    'One\n\nTwo',
  );
});

test('calls with no text between them are one piece of work, summed up in plain words', () => {
  const reads = ['a', 'b', 'b'].map((path) => call('ReadFile', { path }));
  const others = [
    call('RunPython'),
    call('RunPython', {}, { isError: true }),
    call('WriteFile', { path: 'c' }, { isError: true, halted: 'denied' }),
  ];
  const steps = [
    step('', { calls: reads }),
    step('', { reasoning: 'Now', calls: others }),
    step('Done'),
  ];

  expect(sectionsOf([run('done', ...steps)]).map(({ kind }) => kind)).toEqual(['work', 'text']);
  expect(summarize([...reads, ...others])).toBe('Read 2 files, ran Python · 1 failed, 1 denied');
});
