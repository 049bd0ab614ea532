import { fail, run } from './run.js';
import { setUpForTests } from './test-setup.js';

await setUpForTests();
if (!run(['tsx', 'tests/bench/main.ts', ...process.argv.slice(2)])) fail('the benchmark failed');
