import { readdirSync } from 'node:fs';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HoldallError } from '#protocol/errors';
import { scratchFolder } from '../../tests/support/core-deps';
import { Cache } from './cache';
import { Results, type Lane } from './results';

function resultsIn(folder = scratchFolder(), mostBytes = 1e6) {
  const results = new Results(new Cache(folder, mostBytes), pino({ level: 'silent' }));
  onTestFinished(() => results.idle());
  const { signal } = new AbortController();
  async function get(inputs: string, make: () => Promise<Buffer>, lane: Lane = 'small') {
    const result = await results.get({ hash: 'hash', inputs, lane, signal, make });
    return String(
      Buffer.isBuffer(result) ? result : await result.readFile().finally(() => result.close()),
    );
  }
  return { folder, get, idle: () => results.idle() };
}

const maker = (text: string) => vi.fn(async () => Buffer.from(text));

test('a result is made once, for callers at the same time and after a restart', async () => {
  const [make, { folder, get, idle }] = [maker('text'), resultsIn()];
  expect(await Promise.all([get('a', make), get('a', make)])).toEqual(['text', 'text']);
  await idle();
  expect(await resultsIn(folder).get('a', make)).toBe('text');
  expect(make).toHaveBeenCalledOnce();
});

test('the cache stays within its size, and evicts what was unused for longest', async () => {
  const { folder, get, idle } = resultsIn(undefined, 2 * 4096);
  const makers = { a: maker('a'), b: maker('b'), c: maker('c') };
  for (const name of ['a', 'b', 'a', 'c', 'a', 'b'] as const)
    await get(name, makers[name]).then(idle);
  expect(Object.values(makers).map(({ mock }) => mock.calls.length)).toEqual([1, 2, 1]);
  expect(readdirSync(folder)).toHaveLength(2);
});

test('a small job does not wait behind a large one', async () => {
  const { get } = resultsIn();
  let finish: (bytes: Buffer) => void = () => undefined;
  const slow = new Promise<Buffer>((resolve) => (finish = resolve));
  const large = get('workbook', () => slow, 'large');
  expect(await get('photo', maker('photo'))).toBe('photo');
  finish(Buffer.from('workbook'));
  expect(await large).toBe('workbook');
});

test.each([
  ['unreadable', 1],
  ['timed-out', 2],
] as const)('after "%s", two reads make %i tries', async (code, tries) => {
  const { get } = resultsIn();
  const make = vi.fn(() => Promise.reject(new HoldallError(code, 'No')));
  for (let read = 0; read < 2; read++) await expect(get('a', make)).rejects.toThrow('No');
  expect(make).toHaveBeenCalledTimes(tries);
});
