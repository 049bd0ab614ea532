import { expect, test } from 'vitest';
import { scratchFolder } from '../support/foundation';
import { FAULTS, simulate } from './simulate';

const SEEDS_PER_TEST = 100;
/** One seed, or a range. */
const [first, last = first] = (process.env.SEEDS ?? '1-300').split('-').map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, nth) => first + nth);

/** What any few hundred seeds must have come across, or they have proved little. */
const SIGNS_OF_WORK = [
  ...FAULTS,
  ...['the server is killed', 'the power is cut', 'staging damaged'],
  ...['resumed', 'resumed within a block', 'blocks copied', 'completions repeated'],
  ...['uploads cancelled', 'messages with files', 'edits kept beside', 'senders fenced off'],
  ...['applied write-file', 'applied move', 'applied delete', 'error version-changed'],
  ...['error hash-mismatch', 'error disk-full', 'error io-failed', 'error superseded'],
];
const seen = new Set<string>();

for (let at = 0; at < seeds.length; at += SEEDS_PER_TEST) {
  const batch = seeds.slice(at, at + SEEDS_PER_TEST);
  test(
    `U1-U10 C1 C5 C6 hold for seeds ${batch[0]} to ${batch.at(-1)}`,
    { timeout: 0 },
    async () => {
      const scratch = scratchFolder();
      const failures = [];
      for (const seed of batch) {
        const { failure, story, tally } = await simulate(seed, scratch);
        if (seeds.length === 1) console.log(story.join('\n'));
        if (failure) failures.push(`SEEDS=${seed} npm run sim\n${failure.stack}`);
        for (const event of Object.keys(tally)) seen.add(event);
      }
      expect(failures).toEqual([]);
    },
  );
}

if (seeds.length >= 300) {
  test('the seeds met every fault, and every way of recovering', () => {
    expect(SIGNS_OF_WORK.filter((sign) => !seen.has(sign))).toEqual([]);
  });
}

test('a seed replays exactly', async () => {
  const scratch = scratchFolder();
  for (const seed of seeds.slice(0, 5)) {
    const { story, steps } = await simulate(seed, scratch);
    expect(await simulate(seed, scratch)).toMatchObject({ story, steps });
  }
});
