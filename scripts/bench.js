import { ensureNativeModules, ensurePackages } from './dependencies.js';
import { fail, run } from './run.js';
import { ensureSystemPackages } from './system-packages.js';
import { ensureBuilt } from './targets.js';

ensurePackages();
ensureSystemPackages();
ensureNativeModules();
await ensureBuilt();
if (!run(['tsx', 'tests/bench/main.ts', ...process.argv.slice(2)])) fail('the benchmark failed');
