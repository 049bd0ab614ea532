import { fail, run } from './run.js';
import { setUpForTests } from './test-setup.js';

const SUITES = [
  ['vitest', 'run'],
  ['playwright', 'test'],
];

await setUpForTests();

// A failure in one suite does not keep the next from running.
const failed = SUITES.filter((command) => !run(command));
if (failed.length > 0) fail(`tests failed in ${failed.map(([name]) => name).join(' and ')}`);
