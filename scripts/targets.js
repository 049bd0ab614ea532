import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { ROOT, fail, run, say } from './run.js';
import { serverBundle } from './server-bundle.js';

/** @typedef {{ name: string, sources: string[], make: () => Promise<void> | void }} Target */

/** @type {Target[]} Each is built into `dist/NAME`. */
export const TARGETS = [
  {
    name: 'server',
    sources: ['server', 'src/lib/protocol', 'scripts/server-bundle.js', 'package-lock.json'],
    async make() {
      const esbuild = await import('esbuild');
      await esbuild.build(serverBundle).catch(() => fail('the server did not build'));
      await esbuild.stop();
    },
  },
  {
    name: 'app',
    sources: ['src', 'static', 'svelte.config.js', 'vite.config.ts', 'package-lock.json'],
    make() {
      const isBuilt = run([process.execPath, 'node_modules/vite/bin/vite.js', 'build'], {
        env: { ...process.env, NODE_ENV: 'production' },
        // Warnings and errors alone: the rest ends in advice to run a script that we do not have.
        stdio: ['ignore', 'ignore', 'inherit'],
      });
      if (!isBuilt) fail('the app did not build');
      compressAhead();
    },
  },
];

/** Each device fetches these, and the server would compress them anew for each. */
function compressAhead() {
  for (const path of filesIn('dist/app/_app/immutable')) {
    if (!/\.(js|css)$/.test(path) || path.includes('on-demand')) continue;
    writeFileSync(join(ROOT, `${path}.gz`), gzipSync(readFileSync(join(ROOT, path))));
  }
}

/** @param {Target} target */
export async function build(target) {
  say(`building the ${target.name}`);
  const fingerprint = fingerprintOf(target);
  rmSync(stampOf(target), { force: true });
  rmSync(join(ROOT, 'dist', target.name), { recursive: true, force: true });
  await target.make();
  writeFileSync(stampOf(target), fingerprint);
}

/** Builds whatever is missing, or was built from other sources than those here now. */
export async function ensureBuilt(targets = TARGETS) {
  for (const target of targets) {
    const isThere = [stampOf(target), join(ROOT, 'dist', target.name)].every(existsSync);
    if (isThere && readFileSync(stampOf(target), 'utf8') === fingerprintOf(target)) continue;
    await build(target);
  }
}

/** @param {Target} target */
function stampOf({ name }) {
  return join(ROOT, 'dist', `${name}.fingerprint`);
}

/** @param {Target} target */
function fingerprintOf({ sources }) {
  const hash = createHash('sha256');
  for (const path of sources.flatMap(filesIn).filter((path) => !path.endsWith('.test.ts'))) {
    hash.update(path).update(readFileSync(join(ROOT, path)));
  }
  return hash.digest('hex');
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesIn(path) {
  if (!statSync(join(ROOT, path)).isDirectory()) return [path];
  return readdirSync(join(ROOT, path))
    .sort()
    .flatMap((name) => filesIn(join(path, name)));
}
