import { findFirefox } from './programs.js';
import { fail, run } from './run.js';
import { setUpForTests } from './test-setup.js';

await setUpForTests({ 'firefox-esr': findFirefox });
const command = ['playwright', 'test', '--config=tests/soak', ...process.argv.slice(2)];
if (!run(command)) fail('the soak failed');
