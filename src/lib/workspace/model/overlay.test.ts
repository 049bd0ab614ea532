import { expect, test } from 'vitest';
import type { FileOperation } from '#protocol/operations';
import { nameOf } from '#protocol/paths';
import type { Folders, Item } from './item';
import { pendingTextOf, serverPathOf, shownPathOf, withApplied, withPending } from './overlay';

const item = (path: string, kind: Item['kind'] = 'file'): Item => ({
  name: nameOf(path),
  path,
  kind,
  size: 1,
  version: 'v1',
});
const seen: Folders = new Map([
  ['', [item('src', 'folder'), item('a.txt')]],
  ['src', [item('src/main.py')]],
]);
const queue = (...operations: FileOperation[]) =>
  operations.map((operation, index) => ({ id: `op${index}`, operation }));
const shown = (folders: Folders, folder: string) =>
  folders.get(folder)?.map(({ path, pending }) => (pending ? `${path} (${pending.type})` : path));

test('a pending file brings its parents, in order', () => {
  const folders = withPending(
    seen,
    queue({ type: 'write-file', path: 'docs/x/b.md', version: null, text: 'é' }),
  );
  expect(shown(folders, '')).toEqual(['docs (write-file)', 'src', 'a.txt']);
  expect(folders.get('docs/x')).toMatchObject([{ path: 'docs/x/b.md', size: 2, version: null }]);
  expect(shown(seen, '')).toEqual(['src', 'a.txt']);
});

test('C5 an edited file keeps its text and last seen version through a move of its folder', () => {
  const waiting = queue(
    { type: 'write-file', path: 'src/main.py', version: 'v1', text: 'new' },
    { type: 'move', path: 'src', version: 'v1', to: 'lib' },
  );
  const folders = withPending(seen, waiting);
  expect(shown(folders, '')).toEqual(['lib (move)', 'a.txt']);
  expect(folders.get('lib')).toMatchObject([{ path: 'lib/main.py', version: 'v1' }]);
  expect(pendingTextOf('lib/main.py', waiting)).toBe('new');
  expect(serverPathOf('lib/main.py', waiting)).toBe('src/main.py');
  expect(shownPathOf('src/main.py', waiting)).toBe('lib/main.py');
});

test('a deleted folder stays in sight, and one made in its place starts empty', () => {
  const deletion: FileOperation = { type: 'delete', path: 'src', version: 'v1' };
  expect(shown(withPending(seen, queue(deletion)), '')).toEqual(['src (delete)', 'a.txt']);

  const remade = withPending(seen, queue(deletion, { type: 'make-folder', path: 'src' }));
  expect(shown(remade, '')).toEqual(['src (make-folder)', 'a.txt']);
  expect(remade.get('src')).toEqual([]);
});

test('a move that the listing shows already changes nothing', () => {
  const waiting = queue({ type: 'move', path: 'old', version: 'v1', to: 'src' });
  expect(withPending(seen, waiting)).toEqual(seen);
});

test('C5 an edit that was kept beside its file shows as a second file', () => {
  const folders = withApplied(
    seen,
    { type: 'write-file', path: 'a.txt', version: 'v0', text: 'mine' },
    { path: 'a (2).txt', version: 'v2' },
  );
  expect(folders.get('')?.map(({ name, version }) => `${name} ${version}`)).toEqual([
    'src v1',
    'a (2).txt v2',
    'a.txt v1',
  ]);
});
