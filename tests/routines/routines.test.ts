import { expect, test } from 'vitest';
import { simulate, type Tally } from './simulate';

const SEEDS = 200;

test('R1 R2 R3 R4 R5 R7 R8 hold through crashes, sleep and clock changes', async () => {
  const tally: Tally = {};
  for (let seed = 1; seed <= SEEDS; seed++) {
    await expect(simulate(seed, tally), `npm run sim:routines -- ${seed}`).resolves.toBeUndefined();
  }
  const proofs = [
    'punctual runs',
    'late runs',
    'runs within an hour of a clock change',
    'runs continued',
    'files given',
    'own outputs left alone',
    'failed writes',
  ];
  expect(proofs.filter((proof) => !(tally[proof]! > SEEDS / 2))).toEqual([]);
}, 180_000);
