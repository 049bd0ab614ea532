// Apart from `npm test`, since it installs Holdall three times over.
import { ensurePackages } from './dependencies.js';
import { fail, run } from './run.js';
import { ensureSystemPackages } from './system-packages.js';

ensurePackages();
ensureSystemPackages();
const command = ['playwright', 'test', '--config=tests/install', ...process.argv.slice(2)];
if (!run(command)) fail('the install tests failed');
