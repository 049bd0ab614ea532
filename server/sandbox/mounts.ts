// What a command sees on Linux. bubblewrap reads the whole table of mounts again for each that it
// makes, so these start from an empty root and are as few as will do.
import { accessSync, constants, readdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { isWithin } from '#protocol/paths';
import { orElse } from '../storage/processes';
import { canonical } from './host';
import type { Policy } from './job';
import { quote } from './shell';

type Rule = [path: string, access: 'hidden' | 'readable' | 'writable'];

/** Shell text: bubblewrap's arguments, and the files that it is given open. */
export function mountsFor(policy: Policy): string {
  const rootLinks = readdirSync('/', { withFileTypes: true }).filter((one) => one.isSymbolicLink());
  // The rule for a folder comes before those for what is in it. Of two for one path, the last holds.
  const rules = new Map([
    ...rootLinks.map(({ name }): Rule => [`/${name}`, 'readable']),
    ...policy.readable.map((path): Rule => [path, 'readable']),
    ...policy.hidden.map((path): Rule => [canonical(path), 'hidden']),
    ...policy.writable.map((path): Rule => [path, 'writable']),
  ]);
  const made: Rule[] = [];
  const words: string[] = [];
  const add = (option: string, ...paths: string[]): number =>
    words.push(option, ...paths.map(quote));
  let descriptor = 10;
  for (const [path, access] of [...rules].sort(([a], [b]) => a.length - b.length)) {
    const [, around = 'hidden'] = made.findLast(([outer]) => isWithin(path, outer)) ?? [];
    const isAsWanted = access !== 'writable' && (access === 'hidden') === (around === 'hidden');
    // An empty /tmp is the one place outside its own folders where a command can write.
    const stats = isAsWanted && path !== '/tmp' ? undefined : orElse(() => statSync(path), null);
    if (!stats) continue;
    const real = canonical(path);
    if (real !== path) {
      // A link is as hidden as what it leads to.
      if (access !== 'readable') throw new Error(`${path} has become a link`);
      add('--symlink', real, path);
    } else if (access === 'hidden') {
      if (stats.isDirectory()) add('--tmpfs', path);
      else add('--ro-bind', '/dev/null', path);
    } else if (access === 'writable') {
      // A mount point cannot be renamed, even from under another mount. So a secret stays in place.
      const pinned = policy.hidden.flatMap((secret) => foldersBetween(path, secret));
      for (const folder of pinned[0] ? [path, ...new Set(pinned)] : [])
        add('--bind', folder, folder);
      add('--bind', path, path);
    } else if (stats.isFile() && isWithin(path, '/etc') && canRead(path)) {
      // A copy of a small file costs less than a mount.
      add('--file', `${++descriptor}`, path);
      words.push(`${descriptor}<${quote(path)}`);
    } else add('--ro-bind', path, path);
    made.push([path, access]);
  }
  return words.join(' ');
}

function foldersBetween(top: string, path: string): string[] {
  const folder = dirname(path);
  return folder !== top && isWithin(folder, top) ? [...foldersBetween(top, folder), folder] : [];
}

function canRead(path: string): boolean {
  return orElse(() => (accessSync(path, constants.R_OK), true), false);
}
