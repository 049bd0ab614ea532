import { ensureNativeModules, ensurePackages } from './dependencies.js';
import { fail, run } from './run.js';
import { ensureSystemPackages } from './system-packages.js';
import { ensureBuilt } from './targets.js';

const SUITES = [
  ['vitest', 'run'],
  ['playwright', 'test'],
];

ensurePackages();
ensureSystemPackages();
ensureNativeModules();
await ensureBuilt();

// A failure in one suite does not keep the next from running.
const failed = SUITES.filter((command) => !run(command));
if (failed.length > 0) fail(`tests failed in ${failed.map(([name]) => name).join(' and ')}`);
