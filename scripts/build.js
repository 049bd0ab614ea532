// Builds the targets named, or else what is out of date. npm runs this to pack or install from Git.
import { ensurePackages } from './dependencies.js';
import { TARGETS, build, ensureBuilt } from './targets.js';

const names = process.argv.slice(2);

ensurePackages();
if (names.length === 0) await ensureBuilt();
for (const target of TARGETS) {
  if (names.includes(target.name)) await build(target);
}
