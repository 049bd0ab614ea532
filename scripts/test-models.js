import { existsSync } from 'node:fs';
import { ensureModelServers } from './model-servers.js';
import { fail, run } from './run.js';
import { setUpForTests } from './test-setup.js';

// It brings recordings of people who read aloud.
await setUpForTests({ 'pocketsphinx-testdata': () => existsSync('/usr/share/pocketsphinx/test') });
ensureModelServers();
const command = ['playwright', 'test', '--config=tests/models', ...process.argv.slice(2)];
if (!run(command)) fail('the tests with real models failed');
