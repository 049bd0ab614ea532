import { expect, test } from 'vitest';
import { scratchFolder } from '../support/core-deps';
import { describeFailure, FAULTS, simulate } from './simulate';

const SEEDS = 300;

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

test(`U1-U10 C1 C5 C6 hold through ${SEEDS} seeds of faults`, { timeout: 600_000 }, async () => {
  const scratch = scratchFolder();
  const failures = [];
  const seen = new Set<string>();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { failure, tally } = await simulate(seed, scratch);
    if (failure) failures.push(describeFailure(seed, failure));
    for (const event of Object.keys(tally)) seen.add(event);
  }
  expect(failures).toEqual([]);
  expect(SIGNS_OF_WORK.filter((sign) => !seen.has(sign))).toEqual([]);
});

test('a seed replays exactly', async () => {
  const scratch = scratchFolder();
  for (let seed = 1; seed <= 5; seed++) {
    const { story, steps } = await simulate(seed, scratch);
    expect(await simulate(seed, scratch)).toMatchObject({ story, steps });
  }
});
