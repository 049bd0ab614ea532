import { existsSync } from 'node:fs';
import { findChromium, findProgram } from './programs.js';
import { fail, run, say, works } from './run.js';

/** @param {string} module */
const pythonHas = (module) => works(['/usr/bin/python3', '-c', `import ${module}`]);

/** What the tests need, by the name of its Debian package, and how to tell that it is there. */
const NEEDS = {
  bubblewrap: () => findProgram('bwrap'),
  socat: () => findProgram('socat'),
  ripgrep: () => findProgram('rg'),
  'python3-pandas': () => pythonHas('pandas'),
  'python3-matplotlib': () => pythonHas('matplotlib'),
  'python3-venv': () => pythonHas('ensurepip'),
  nginx: () => findProgram('nginx'),
  openssl: () => findProgram('openssl'),
  curl: () => findProgram('curl'),
  // These two bring the real CSV and the real PDF that the tests upload.
  'distro-info-data': () => existsSync('/usr/share/distro-info/debian.csv'),
  'shared-mime-info': () => works(['dpkg', '--status', 'shared-mime-info']),
};

/**
 * Installs what the tests need, or stops with the command that will. No suite is left out.
 * @param {Record<string, () => unknown>} [more]
 */
export function ensureSystemPackages(more) {
  const missingPackages = () =>
    Object.entries({ ...NEEDS, ...more }).flatMap(([name, isThere]) => (isThere() ? [] : [name]));
  const canInstall = process.getuid?.() === 0 && findProgram('apt-get') !== undefined;
  const missing = missingPackages();
  if (!findChromium()) {
    if (canInstall || !run(['playwright', 'install', 'chromium'])) missing.push('chromium');
  }
  const apt = ['apt-get', 'install', '--yes', '--no-install-recommends'];
  // It only makes the browser tests quicker, so they go on without it.
  const shell = 'chromium-headless-shell';
  if (canInstall && !findProgram(shell) && run(['apt-get', 'update'])) run([...apt, shell]);
  if (missing.length === 0) return;

  const install = [...apt, ...missing];
  if (!canInstall) fail(`the tests need more packages. On Debian: sudo ${install.join(' ')}`);
  say(`installing ${missing.join(', ')}`);
  run(['apt-get', 'update']);
  const isDone = run(install, { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
  if (!isDone) fail('apt-get failed; its output is above');
  const left = missingPackages();
  if (left.length > 0) fail(`installed, but still not usable: ${left.join(', ')}`);
}
