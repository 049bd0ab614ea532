import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWithin } from '#protocol/paths';
import { outermost, parsePath } from './path';
import { fromDisk, toDisk } from './disk/raw-names';

const QUICK = { seed: 4653, numRuns: 500 };
const ROOT = '/srv/vfs';

const name = fc.oneof(
  fc.constantFrom('..', '.', '', 'a', 'b', 'srv', 'vfs', 'vfs-2', '...', '..a', '%2e%2e', 'a\\..'),
  fc.string({ unit: 'grapheme', maxLength: 4 }).filter((text) => !text.includes('\0')),
);
const pathText = fc
  .tuple(fc.constantFrom('', '/', `${ROOT}/`, `${ROOT}-2/`), fc.array(name, { maxLength: 6 }))
  .map(([start, names]) => start + names.join('/'));

function attempt(text: string) {
  try {
    return parsePath(text, ROOT);
  } catch (error) {
    expect(error).toMatchObject({ message: 'Path must be under workspace' });
    return undefined;
  }
}

test('S2 a path is refused, or names the place inside the workspace that POSIX would', () => {
  const seen = { accepted: 0, refused: 0 };
  const property = fc.property(pathText, (text) => {
    const path = attempt(text);
    seen[path === undefined ? 'refused' : 'accepted']++;
    if (path === undefined) return;
    expect(posix.join(ROOT, path)).toBe(posix.resolve(ROOT, text));
    expect(isWithin(posix.join(ROOT, path), ROOT)).toBe(true);
    expect(parsePath(path)).toBe(path);
  });
  fc.assert(property, QUICK);
  expect(Math.min(seen.accepted, seen.refused)).toBeGreaterThan(100);
});

test.each(['..', 'a/../../b', '/etc/passwd', '/srv/vfs-2/a', '/srv/vfs/../vfs-2/a'])(
  'S2 refuses %s',
  (text) => expect(attempt(text)).toBeUndefined(),
);

test.each(['a\0b', '\ud800', 'a/'.repeat(65), 'a'.repeat(4097)])(
  'refuses what no file system could hold (%#)',
  (text) => {
    expect(() => parsePath(text)).toThrow(expect.objectContaining({ code: 'invalid-name' }));
  },
);

test('the outermost paths cover every path exactly once', () => {
  const path = fc.array(fc.constantFrom('a', 'ab', 'b'), { maxLength: 4 });
  const paths = fc.array(path.map((names) => parsePath(names.join('/'))));
  const property = fc.property(paths, (all) => {
    const tops = outermost(all);
    for (const one of all) expect(tops.filter((top) => isWithin(one, top))).toHaveLength(1);
  });
  fc.assert(property, QUICK);
});

test('a name of any bytes reaches the disk again as the same bytes', () => {
  const bytes = fc.oneof(
    fc.uint8Array().map((array) => Buffer.from(array)),
    fc.string({ unit: fc.constantFrom('é', '\ufffd', '\u{10fe80}') }).map((s) => Buffer.from(s)),
  );
  const property = fc.property(bytes, (original) => {
    expect(Buffer.from(toDisk(fromDisk(original)))).toEqual(original);
  });
  fc.assert(property, QUICK);
});
