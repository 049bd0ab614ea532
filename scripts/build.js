// Builds the targets named, or all. npm also runs this to pack, and to install from a Git URL.
import { ensurePackages } from './dependencies.js';
import { TARGETS, build } from './targets.js';

const names = process.argv.slice(2);

ensurePackages();
for (const target of TARGETS) {
  if (names.length === 0 || names.includes(target.name)) await build(target);
}
