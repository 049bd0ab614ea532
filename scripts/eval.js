import { run } from './run.js';
import { setUpForTests } from './test-setup.js';

await setUpForTests();
if (!run(['tsx', 'tests/eval/main.ts', ...process.argv.slice(2)])) process.exit(1);
