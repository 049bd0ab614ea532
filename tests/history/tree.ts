// The workspace as plain data, and the random things that a command does to it.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { afterMove } from '#protocol/paths';
import { SMALL_BYTES } from '../../server/workspace/catalogue/file-state';
import type { Random } from '../sim/world/random';

/** Each path's `file MODE HASH`, `folder MODE` or `link TARGET`. */
export type Tree = Map<string, string>;

export const PATHS = ['a', 'b', 'c', 'd', 'd/a', 'd/b', 'd/e', 'd/e/a', 'n', 'n/a'];
const FILE_MODES = [0o600, 0o644, 0o755, 0o444, 0o777];
const FOLDER_MODES = [0o700, 0o755, 0o555, 0o1777, 0o2775];

export const nameOfContent = (bytes: Uint8Array) => hash('sha256', bytes).slice(0, 8);
export const isFolder = (entry?: string) => !!entry?.startsWith('folder');
export const contentOf = (entry?: string) => /^file \d+ (.*)/.exec(entry ?? '')?.[1];

export function readTree(root: string, folder = '', tree: Tree = new Map()) {
  for (const name of fs.readdirSync(join(root, folder)).sort()) {
    const path = join(folder, name);
    const stats = fs.lstatSync(join(root, path));
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isDirectory()) readTree(root, path, tree.set(path, `folder ${mode}`));
    else if (stats.isSymbolicLink()) tree.set(path, `link ${fs.readlinkSync(join(root, path))}`);
    else tree.set(path, `file ${mode} ${nameOfContent(fs.readFileSync(join(root, path)))}`);
  }
  return tree;
}

/** Call it before a change, and what it gives after: that lists the folders that moved in one piece. */
export function watchMoves(root: string) {
  const folders = () =>
    [...readTree(root)]
      .filter(([, entry]) => isFolder(entry))
      .map(([path]) => [fs.lstatSync(join(root, path)).ino, path] as const);
  const before = new Map(folders());
  return () => {
    const moves: [from: string, to: string][] = [];
    for (const [ino, path] of folders()) {
      const from = before.get(ino) ?? path;
      if (moves.reduce((at, move) => afterMove(at, ...move), from) !== path)
        moves.push([from, path]);
    }
    return moves;
  };
}

export function differing(a: Tree, b: Tree) {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path));
}

/** Some are too large for a row, so both kinds of copy are in play. */
export function newContent(random: Random) {
  const word = `${random.below(1e9)}\n`;
  return Buffer.alloc(random.chance(0.1) ? SMALL_BYTES + 1 : 10 + random.below(3), word);
}

/** As `chmod -R u+w` and `rm -rf` would. */
export function removeWhole(path: string) {
  if (!fs.lstatSync(path).isDirectory()) return fs.unlinkSync(path);
  fs.chmodSync(path, 0o700);
  for (const name of fs.readdirSync(path)) removeWhole(join(path, name));
  fs.rmdirSync(path);
}

/** Does one thing, as a line of a script would, and says what. Many fail, as they would there. */
export function meddle(random: Random, root: string) {
  const tree = readTree(root);
  const [old, any] = [random.pick([...tree.keys()]) ?? 'a', random.pick(PATHS)!];
  const [from, to] = [join(root, old), join(root, any)];
  const mode = random.pick(isFolder(tree.get(old)) ? FOLDER_MODES : FILE_MODES)!;
  const content = newContent(random);
  const lines: [string, () => unknown][] = [
    [`write ${any}`, () => fs.writeFileSync(to, content)],
    [`write ${old}`, () => fs.writeFileSync(from, content)],
    [`append ${old}`, () => fs.appendFileSync(from, content.subarray(0, 5))],
    [`mkdir -p ${any}`, () => fs.mkdirSync(to, { recursive: true })],
    [`rm -rf ${old}`, () => removeWhole(from)],
    [`mv ${old} ${any}`, () => fs.renameSync(from, to)],
    [`cp ${old} ${any}`, () => fs.writeFileSync(to, fs.readFileSync(from))],
    [
      `chmod ${mode.toString(8)} ${old}`,
      () => fs.lstatSync(from).isSymbolicLink() || fs.chmodSync(from, mode),
    ],
    [`ln -s b ${any}`, () => fs.symlinkSync('b', to)],
    [`ln ${old} ${any}`, () => fs.linkSync(from, to)],
  ];
  const [line, act] = random.pick(lines)!;
  try {
    act();
    return line;
  } catch {
    return `(${line})`;
  }
}
