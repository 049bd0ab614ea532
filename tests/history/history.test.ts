import { expect, test } from 'vitest';
import { playSeeds } from './seeds';

/** Each of these once found a fault. */
const REGRESSIONS = [367, 681, 996, 1904, 2529, 3046, 4249, 4403, 4863];

test.for([
  ['60 seeds', 60],
  ['300 seeds @soak', 300],
] as const)(
  'through turns, undos, crashes and full disks, undo is exact and nothing is lost, in %s',
  { timeout: 300_000 },
  async ([, length]) => {
    const seeds = Array.from({ length }, (_, nth) => nth + 1);
    const { events, failures } = await playSeeds([...seeds, ...REGRESSIONS]);

    expect(failures).toEqual([]);
    const expected = [
      'crash',
      'full',
      'flood',
      'refused',
      'gone back',
      'finished later',
      'restored',
    ];
    for (const event of expected) expect(events[event], event).toBeGreaterThan(length / 15);
    expect(events['tree checked']).toBeGreaterThan(length);
  },
);
