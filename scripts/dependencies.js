import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, fail, run, say } from './run.js';

/** @param {string} path */
function readJson(path) {
  return existsSync(join(ROOT, path)) ? JSON.parse(readFileSync(join(ROOT, path), 'utf8')) : {};
}

const manifest = readJson('package.json');

/** Installs the packages, unless they are there at the locked versions. Compiles nothing. */
export function ensurePackages() {
  // Our packages need the very versions of Node that can `require` an ES module.
  if (!process.features.require_module) {
    fail(`this is Node ${process.versions.node}, and Holdall needs ${manifest.engines.node}`);
  }
  const { packages } = readJson('package-lock.json');
  const isInstalled = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies })
    .map((name) => `node_modules/${name}`)
    .every((path) => readJson(`${path}/package.json`).version === packages[path]?.version);
  // npm writes this file last, so an install that was interrupted has none.
  if (isInstalled && existsSync(join(ROOT, 'node_modules/.package-lock.json'))) return;
  say('installing packages');
  npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
}

/** @param {string[]} args */
function npm(...args) {
  if (lstatSync(join(ROOT, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
    fail('node_modules is a link, and out of date. Run `npm ci` where it points');
  }
  // An outer `npm install --global` or `npm pack --dry-run` hands its flags down.
  const here = ['--global=false', '--location=project', '--dry-run=false', `--prefix=${ROOT}`];
  // In a project, npm takes this list from package.json, and refuses one from the environment.
  const env = { ...process.env, npm_config_allow_scripts: undefined };
  if (!run(['npm', ...args, ...here], { env })) fail(`npm ${args[0]} failed; its output is above`);
}
