import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../tests/support/core-deps';
import { Indexer } from './indexer';
import { TextIndex } from './text-index';

test('a source that is both unread and changed again can be left out of the pending count', async () => {
  const index = new TextIndex(join(scratchFolder(), 'index.db'));
  const corpus = { list: () => [], read: () => Promise.resolve(false) };
  const indexer = new Indexer(index, corpus, () => false, pino({ level: 'silent' }));
  onTestFinished(() => indexer.close());
  await indexer.catchUp();

  index.note({ key: 'asking', name: 'Asking', changedAt: 1, version: '1' });
  indexer.touch(['asking']);
  expect(indexer.countPending('asking')).toBe(0);
  indexer.touch(['other']);
  expect(indexer.countPending('asking')).toBe(1);
});
