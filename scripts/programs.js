import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/**
 * The full path of the first of `names` that is on PATH, or in the folder where Debian keeps
 * daemons.
 * @param {string[]} names
 */
export function findProgram(...names) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export function findChromium() {
  return findProgram('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable');
}

export function findFirefox() {
  return findProgram('firefox-esr', 'firefox');
}
