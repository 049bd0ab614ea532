import { ensurePackages } from './dependencies.js';
import { run } from './run.js';
import { ensureBuilt } from './targets.js';

ensurePackages();
await ensureBuilt();
if (!run(['tsx', 'tests/eval/main.ts', ...process.argv.slice(2)])) process.exit(1);
