import { ensureBuilt, TARGETS } from '../../scripts/targets.js';

/** Readers and supervisors run from the bundle, also when a test loads the server from its source. */
export function setup() {
  return ensureBuilt(TARGETS.filter(({ name }) => name === 'server'));
}
