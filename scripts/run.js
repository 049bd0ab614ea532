// These scripts run before anything is installed, so they are plain JavaScript on Node alone.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/**
 * Runs a command in the project's folder, in full view, and says whether it succeeded.
 * @param {string[]} command
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run([program = '', ...args], options) {
  return spawnSync(program, args, { cwd: ROOT, stdio: 'inherit', ...options }).status === 0;
}

/**
 * Runs a command only to learn whether it succeeds.
 * @param {string[]} command
 */
export function works(command) {
  return run(command, { stdio: 'ignore' });
}

/** @param {string} message */
export function say(message) {
  console.error(`holdall: ${message}`);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  say(message);
  process.exit(1);
}
