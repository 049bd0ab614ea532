import { ensureNativeModules, ensurePackages } from './dependencies.js';
import { findFirefox } from './programs.js';
import { fail, run } from './run.js';
import { ensureSystemPackages } from './system-packages.js';
import { ensureBuilt } from './targets.js';

ensurePackages();
ensureSystemPackages({ 'firefox-esr': findFirefox });
ensureNativeModules();
await ensureBuilt();
const command = ['playwright', 'test', '--config=tests/soak', ...process.argv.slice(2)];
if (!run(command)) fail('the soak failed');
