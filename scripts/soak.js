import { findFirefox, findProgram } from './programs.js';
import { fail, run, works } from './run.js';
import { setUpForTests } from './test-setup.js';

await setUpForTests({
  'firefox-esr': findFirefox,
  'webkit2gtk-driver': () => findProgram('WebKitWebDriver'),
  'python3-gi': () => works(['dpkg', '--status', 'python3-gi']),
  'gir1.2-webkit2-4.1': () => works(['dpkg', '--status', 'gir1.2-webkit2-4.1']),
  xvfb: () => findProgram('Xvfb'),
});
const filters = process.argv.slice(2);
const passed = [
  filters.length > 0 || run(['vitest', 'run', '--testNamePattern=@soak']),
  run(['playwright', 'test', '--config=tests/soak', ...filters]),
];
if (passed.includes(false)) fail('the soak failed');
