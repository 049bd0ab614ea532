// `npm run sim:routines [-- SEED | FIRST-LAST]`
import { simulate, type Tally } from './simulate';

const [range = '1-5000'] = process.argv.slice(2);
if (!/^\d+(-\d+)?$/.test(range)) throw new Error(`"${range}" is not a seed, or a range like 1-500`);
const [first = 1, last = first] = range.split('-').map(Number);

const tally: Tally = {};
let failed = 0;
for (let seed = first; seed <= last; seed++) {
  await simulate(seed, tally).catch((error: unknown) => {
    failed++;
    console.error(`Seed ${seed}:`, error);
  });
}
console.log(tally, `${failed} of ${last - first + 1} failed in ${Math.round(process.uptime())} s`);
process.exitCode = failed === 0 ? 0 : 1;
