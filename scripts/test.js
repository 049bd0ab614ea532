import { fail, run } from './run.js';
import { setUpForTests } from './test-setup.js';

// A test with @soak in its title is left to `npm run soak`.
const SUITES = [
  ['vitest', 'run', '--testNamePattern=^(?!.*@soak)'],
  ['playwright', 'test', '--grep-invert=@soak'],
];

await setUpForTests();

// A failure in one suite does not keep the next from running.
const failed = SUITES.filter((command) => !run(command));
if (failed.length > 0) fail(`tests failed in ${failed.map(([name]) => name).join(' and ')}`);
