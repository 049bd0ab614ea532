import { expect, test } from 'vitest';
import { scratchFolder } from '../support/core-deps';
import { describeFailure, FAULTS, simulate } from './simulate';

/** What the seeds must have come across between them, or they have proved little. */
const SIGNS_OF_WORK = [
  ...FAULTS,
  ...['the server is killed', 'the power is cut', 'staging damaged'],
  ...['resumed', 'resumed within a block', 'blocks copied', 'completions repeated'],
  ...[
    'uploads cancelled',
    'files read after their listing',
    'messages with files',
    'edits kept beside',
    'edits followed',
    'senders fenced off',
  ],
  ...['applied write-file', 'applied move', 'applied delete', 'error version-changed'],
  ...['error hash-mismatch', 'error disk-full', 'error io-failed', 'error superseded'],
];

const MOST_SEEDS = 300;

test.for([
  ['50 seeds or more', 50],
  [`${MOST_SEEDS} seeds @soak`, MOST_SEEDS],
] as const)(
  'U1-U10 C1 C5 C6 hold through faults, in %s',
  { timeout: 600_000 },
  async ([, fewest]) => {
    const scratch = scratchFolder();
    const failures = [];
    let unseen = SIGNS_OF_WORK;
    for (let seed = 1; seed <= (unseen.length > 0 ? MOST_SEEDS : fewest); seed++) {
      const { failure, tally } = await simulate(seed, scratch);
      if (failure) failures.push(describeFailure(seed, failure));
      unseen = unseen.filter((sign) => !(sign in tally));
    }
    expect(failures).toEqual([]);
    expect(unseen).toEqual([]);
  },
);

test('a seed replays exactly', async () => {
  const scratch = scratchFolder();
  for (let seed = 1; seed <= 5; seed++) {
    const { story, steps } = await simulate(seed, scratch);
    expect(await simulate(seed, scratch)).toMatchObject({ story, steps });
  }
});
