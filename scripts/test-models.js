import { ensureModelServers } from './model-servers.js';
import { fail, run } from './run.js';
import { setUpForTests } from './test-setup.js';

await setUpForTests();
ensureModelServers();
const command = ['playwright', 'test', '--config=tests/models', ...process.argv.slice(2)];
if (!run(command)) fail('the tests with real models failed');
