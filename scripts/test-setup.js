import { ensurePackages } from './dependencies.js';
import { ensureSystemPackages } from './system-packages.js';
import { ensureBuilt } from './targets.js';

/**
 * Installs and builds whatever tests of the built server are missing.
 * @param {Parameters<typeof ensureSystemPackages>[0]} [morePackages]
 */
export async function setUpForTests(morePackages) {
  ensurePackages();
  ensureSystemPackages(morePackages);
  await ensureBuilt();
}
