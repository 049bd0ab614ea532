import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HoldallError } from '#protocol/errors';
import { passagesOfText } from '#protocol/search/passages';
import { scratchFolder } from '../../tests/support/core-deps';
import { Indexer, type Reading } from './indexer';
import { TextIndex } from './text-index';

test('a source that is both unread and changed again can be left out of the pending count', async () => {
  const index = new TextIndex(join(scratchFolder(), 'index.db'));
  const corpus = { list: () => [], read: () => Promise.resolve({}) };
  const indexer = new Indexer(index, corpus, () => false, pino({ level: 'silent' }));
  onTestFinished(() => indexer.close());
  await indexer.catchUp();

  index.note({ key: 'asking', name: 'Asking', changedAt: 1, version: '1' });
  indexer.touch(['asking']);
  expect(indexer.countPending('asking')).toBe(0);
  indexer.touch(['other']);
  expect(indexer.countPending('asking')).toBe(1);
});

test('a failure is listed, and is tried again only where that can help', async () => {
  const index = new TextIndex(join(scratchFolder(), 'index.db'));
  const codes = { slow: 'timed-out', broken: 'unreadable' } as const;
  const read = vi.fn(async ({ source }) => {
    if (source.failures > 0) return {};
    throw new HoldallError(codes[source.key as 'slow'], `It is ${source.key}`);
  });
  const list = () =>
    Object.keys(codes).map((key, changedAt) => ({ key, name: key, changedAt, version: '1' }));
  const indexer = new Indexer(index, { list, read }, () => false, pino({ level: 'silent' }));
  onTestFinished(() => indexer.close());
  const problems = () => index.problems(9).files.map(({ problem }) => problem);

  await indexer.catchUp();
  expect([problems(), indexer.countPending()]).toEqual([['It is broken', 'It is slow'], 0]);
  indexer.retry(['']);
  await indexer.catchUp();
  expect(read).toHaveBeenCalledTimes(3);
  await expect.poll(problems, { timeout: 20_000 }).toEqual(['It is broken']);
}, 30_000);

test('a wipe takes the old text of a file that is not yet read again, while others are being read', async () => {
  const folder = scratchFolder();
  const index = new TextIndex(join(folder, 'index.db'));
  const versions = { pay: '1', log: '1' };
  const list = () =>
    Object.entries(versions).map(([key, version]) => ({ key, name: key, changedAt: 1, version }));
  let words = 0;
  const filler = (length: number) => Array.from({ length }, () => `w${words++}`).join(' ');
  const read = async ({ source }: Reading) => {
    index.append(source, [...passagesOfText(source.key === 'pay' ? 'xylophone' : filler(80_000))]);
    return {};
  };
  const readForEver = async ({ source, pause }: Reading) => {
    for (; ; await pause()) index.append(source, [...passagesOfText(filler(1))]);
  };
  const corpus = { list, read };
  const indexer = new Indexer(index, corpus, () => false, pino({ level: 'silent' }));
  onTestFinished(() => indexer.close());
  const isOnDisk = () =>
    readdirSync(folder).some((name) => readFileSync(join(folder, name)).includes('ylophone'));
  await indexer.catchUp();
  expect(isOnDisk()).toBe(true);

  corpus.read = readForEver;
  Object.assign(versions, { pay: '2', backlog: '1' });
  indexer.touch(['']);
  await indexer.wipe();
  expect(isOnDisk()).toBe(false);
}, 30_000);
