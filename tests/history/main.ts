// `npm run sim:history [-- SEED | FIRST-LAST]`. A seed that fails, or stands alone, tells its story.
import { playSeeds } from './seeds';

const [range = '1-5000'] = process.argv.slice(2);
if (!/^\d+(-\d+)?$/.test(range)) throw new Error(`"${range}" is not a seed, or a range like 1-500`);
const [first = 1, last = first] = range.split('-').map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, nth) => first + nth);

let played = 0;
const { events, failures } = await playSeeds(seeds, ({ seed, story, failure }) => {
  if (failure || first === last) console.log([`\nSeed ${seed}`, ...story, failure].join('\n'));
  if (++played % 500 === 0) console.log(`${played} seeds played`);
});
console.log(events);
console.log(
  `${seeds.length} seeds in ${Math.round(process.uptime())} s, ${failures.length} failed`,
);
process.exitCode = failures.length === 0 ? 0 : 1;
