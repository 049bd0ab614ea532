import { expect, test } from 'vitest';
import type { Conversation } from '#protocol/conversations';
import { runNews } from './run-news';

const list = (activity?: Conversation['activity']): Conversation[] =>
  activity ? [{ id: 'a', title: 'Sales', updatedAt: 0, lastSeq: 0, activity }] : [];

test.each([
  ['running', 'idle', ['The run has ended']],
  ['asking', 'idle', ['The run has ended']],
  ['running', 'asking', ['The agent needs your approval']],
  [undefined, 'asking', ['The agent needs your approval']],
  ['asking', 'asking', []],
  ['asking', 'running', []],
  ['idle', 'running', []],
  [undefined, 'idle', []],
  ['running', undefined, []],
] as const)('a conversation going from %s to %s tells %j', (before, after, texts) => {
  expect(runNews(list(before), list(after)).map(({ text }) => text)).toEqual(texts);
});
