import { expect, test } from 'vitest';
import { dollarsIn, faultsIn, readFields } from './typed-fields';

const GOOD = {
  baseUrl: 'http://127.0.0.1:8000/v1',
  apiKey: '',
  model: 'some-model',
  contextTokens: '',
  waitSeconds: '',
};

test.each(['32000', '32,000', '32.000', ' 32 000 ', '32k', '32 K'])(
  '%j is 32,000 tokens',
  (text) => {
    const typed = { ...GOOD, contextTokens: text };
    expect(readFields(typed).contextTokens).toBe(32_000);
    expect(faultsIn(typed)).toEqual({});
  },
);

test.each(['/', '/chat/completions', '/messages/ '])('a base URL may end in %j', (end) => {
  expect(readFields({ ...GOOD, baseUrl: GOOD.baseUrl + end }).baseUrl).toBe(GOOD.baseUrl);
});

test.each([
  ['contextTokens', '100', /from 2,000 up/],
  ['contextTokens', '32.5k', /whole number/],
  ['contextTokens', 'lots', /whole number/],
  ['waitSeconds', '0', /from 1 to 86,400/],
  ['baseUrl', 'localhost:11434', /starts with http/],
  ['model', '  ', /model's name/],
  ['apiKey', 'k'.repeat(4001), /too long/],
])('a wrong %s is explained in words, and alone', (field, text, advice) => {
  expect(faultsIn({ ...GOOD, [field]: text })).toEqual({
    [field]: expect.stringMatching(advice) as string,
  });
});

test.each([
  [['2.50', '2,50', '$2.5', ' 2,5 USD', 'US$ 2.500'], 2.5],
  [['0.075', '0,075', '.075'], 0.075],
  [['1,000.50', '1.000,50', '1 000,5'], 1000.5],
  [['1,000', '€5', '-1', '1e3', '1.2.3', ''], NaN],
])('%j are %d dollars', (texts, dollars) => {
  expect(texts.map(dollarsIn)).toEqual(texts.map(() => dollars));
});
