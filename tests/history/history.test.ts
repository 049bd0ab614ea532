import { expect, test } from 'vitest';
import { playSeeds } from './seeds';

const SEEDS = Array.from({ length: 300 }, (_, nth) => nth + 1);
/** Each of these once found a fault. */
const REGRESSIONS = [367, 681, 996, 1904, 2529, 3046, 4249, 4403, 4863];

test('through random turns, undos, crashes and full disks, undo is exact and nothing is lost', async () => {
  const { events, failures } = await playSeeds([...SEEDS, ...REGRESSIONS]);

  expect(failures).toEqual([]);
  const expected = ['crash', 'full', 'flood', 'refused', 'gone back', 'finished later', 'restored'];
  for (const event of expected) expect(events[event], event).toBeGreaterThan(20);
  expect(events['tree checked']).toBeGreaterThan(SEEDS.length);
}, 300_000);
