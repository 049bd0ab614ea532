import fs from 'node:fs';
import iconv from 'iconv-lite';
import { expect, test, vi } from 'vitest';
import type { FileOperation } from '#protocol/operations';
import { testFiles } from '../../../tests/support/files';
import { FileOperations } from './file-operations';

/** Each operation is applied twice, as after a crash that lost its receipt. */
function setUp(contents: Record<string, string | Uint8Array> = {}) {
  const files = testFiles();
  files.put(contents);
  const operations = new FileOperations(files.workspace, files.trash);
  const apply = async (operation: FileOperation) => {
    const outcome = await operations.apply(operation);
    const state = () => [files.tree(), files.trash.items()];
    const once = state();
    expect(await operations.apply(operation)).toEqual(outcome);
    expect(state()).toEqual(once);
    return outcome;
  };
  const write = (path: string, version: string | null, text: string) =>
    apply({ type: 'write-file', path, version, text });
  return { ...files, operations, apply, write };
}

test('C5 a chain of offline work applies once, each step on the version of the last', async () => {
  const { apply, write, tree, trash } = setUp();
  await apply({ type: 'make-folder', path: 'docs/empty' });
  const created = await write('src/foo.py', null, '');
  const edited = await write('src/foo.py', created.version!, 'print(1)');
  const moved = await apply({
    type: 'move',
    path: 'src/foo.py',
    version: edited.version!,
    to: 'docs/bar.py',
  });
  expect(moved).toEqual({ path: 'docs/bar.py', version: edited.version });
  const { trashId } = await apply({ type: 'delete', path: 'src', version: null });
  expect(tree()).toEqual({ 'docs/': '', 'docs/empty/': '', 'docs/bar.py': 'print(1)' });
  expect(trash.items()).toMatchObject([{ id: trashId, path: 'src' }]);
});

test('C5 an edit that was kept beside its file is not written again once that has gone', async () => {
  const { apply, write, tree, versionOf } = setUp({ 'notes.md': 'base' });
  await write('notes.md', 'stale', 'phone');
  await apply({ type: 'delete', path: 'notes.md', version: await versionOf('notes.md') });

  expect(await write('notes.md', 'stale', 'phone')).toMatchObject({ path: 'notes (2).md' });
  expect(tree()).toEqual({ 'notes (2).md': 'phone' });
});

test('C5 an edit outlasts the deletion of its folder in the middle of the write', async () => {
  const { operations, workspace, tree, versionOf } = setUp({ 'album/notes.md': 'base' });
  const version = await versionOf('album/notes.md');
  const note = vi.fn().mockImplementationOnce(() => {
    fs.rmSync(`${workspace.root.location}/album`, { recursive: true });
  });

  const edit = { type: 'write-file', path: 'album/notes.md', version, text: 'phone' } as const;
  await operations.apply(edit, { note });
  expect(tree()).toEqual({ 'album/': '', 'album/notes.md': 'phone' });
});

test('C5 edits of a file that changed meanwhile are kept beside it', async () => {
  const { write, tree, versionOf } = setUp({ 'notes.md': 'base' });
  const seen = await versionOf('notes.md');
  await write('notes.md', seen, 'laptop');
  expect(await write('notes.md', seen, 'phone')).toMatchObject({ path: 'notes (2).md' });
  expect(await write('notes.md', null, 'tablet')).toMatchObject({ path: 'notes (3).md' });
  expect(tree()).toEqual({
    'notes.md': 'laptop',
    'notes (2).md': 'phone',
    'notes (3).md': 'tablet',
  });
});

test('C5 an edit of a file that was deleted meanwhile brings it back', async () => {
  const { write, at, read, versionOf } = setUp({ 'docs/a.txt': 'base' });
  const seen = await versionOf('docs/a.txt');
  fs.rmSync(at('docs'), { recursive: true });
  await write('docs/a.txt', seen, 'mine');
  expect(read('docs/a.txt')).toBe('mine');
});

test('C5 a rename or delete of a file that changed meanwhile is refused', async () => {
  const { apply, put, tree, versionOf } = setUp({ 'a.txt': 'base' });
  const seen = { path: 'a.txt', version: await versionOf('a.txt') };
  put({ 'a.txt': 'changed' });
  const refusal = { code: 'version-changed' };
  await expect(apply({ type: 'delete', ...seen })).rejects.toMatchObject(refusal);
  await expect(apply({ type: 'move', ...seen, to: 'b.txt' })).rejects.toMatchObject(refusal);
  expect(tree()).toEqual({ 'a.txt': 'changed' });
});

test('C5 a replayed delete spares a new file under the same name', async () => {
  const { operations, put, tree, versionOf } = setUp({ 'a.txt': 'old' });
  const operation = { type: 'delete', path: 'a.txt', version: await versionOf('a.txt') } as const;
  const outcome = await operations.apply(operation);
  put({ 'a.txt': 'a new file' });
  expect(await operations.apply(operation)).toEqual(outcome);
  expect(tree()).toEqual({ 'a.txt': 'a new file' });
});

test('a rename onto a taken name needs consent, and the replaced file goes to the trash', async () => {
  const { apply, operations, trash, tree, versionOf } = setUp({ 'a.txt': 'a', 'b.txt': 'b' });
  const move = {
    type: 'move',
    path: 'a.txt',
    version: await versionOf('a.txt'),
    to: 'b.txt',
  } as const;
  await expect(apply(move)).rejects.toThrow('b.txt already exists');
  const { trashId } = await operations.apply({ ...move, replace: true });
  await apply({ ...move, replace: true });
  await trash.restore(trashId!);
  expect(tree()).toEqual({ 'b.txt': 'a', 'b (2).txt': 'b' });
});

test('bad input gets its cause, and nothing changes', async () => {
  const { apply, tree, versionOf } = setUp({ 'box/inner/a.txt': 'a', 'b.txt': 'b' });
  const before = tree();
  const create = (path: string) => ({ type: 'write-file', path, version: null, text: '' }) as const;
  const move = async (path: string, to: string) =>
    ({ type: 'move', path, version: await versionOf(path), to, replace: true }) as const;
  const refusals: [FileOperation, string][] = [
    [create('b.txt'), 'b.txt already exists'],
    [create('box'), 'box already exists'],
    [create('new/a:b'), 'A name cannot contain :'],
    [create('a?/b.txt'), 'A name cannot contain ?'],
    [create('con.txt'), 'reserved name'],
    [create('dot.'), 'end in a space or dot'],
    [create('é'.repeat(128)), 'at most 255 bytes'],
    [create('setup.EXE'), 'Extension not allowed: .exe'],
    [create('b.txt/c.txt'), 'b.txt is not a folder'],
    [create('../x'), 'Path must be under workspace'],
    [{ type: 'write-file', path: '', version: null, text: 'x' }, 'Name a file or folder'],
    [{ type: 'make-folder', path: 'b.txt' }, 'b.txt already exists'],
    [await move('box', 'box/inner/box'), 'box cannot be moved into itself'],
    [await move('box/inner', 'box'), 'cannot replace the folder it is in'],
    [await move('b.txt', 'b.exe'), 'Extension not allowed: .exe'],
    [await move('b.txt', 'é'.repeat(128)), 'at most 255 bytes'],
    [await move('b.txt', '../b.txt'), 'Path must be under workspace'],
    [{ type: 'move', path: 'gone', version: '1', to: 'c' }, 'No such file or folder: gone'],
    [{ type: 'delete', path: 'gone', version: '1' }, 'No such file or folder: gone'],
    [{ type: 'delete', path: '', version: null }, 'Name a file or folder'],
  ];
  for (const [operation, cause] of refusals) {
    await expect.soft(apply(operation), cause).rejects.toThrow(cause);
  }
  expect(tree()).toEqual(before);
});

test('an edit keeps the encoding, or else keeps the old file in the trash', async () => {
  const legacy = (text: string) => iconv.encode(text, 'windows-1252');
  const { write, operations, at, read, trash, versionOf } = setUp({
    'prices.csv': legacy('Café;12,50 €\r\n'),
  });
  const { version } = await write('prices.csv', await versionOf('prices.csv'), 'Café;13 €\r\n');
  expect(fs.readFileSync(at('prices.csv'))).toEqual(legacy('Café;13 €\r\n'));

  const { trashId } = await operations.apply({
    type: 'write-file',
    path: 'prices.csv',
    version: version!,
    text: '报告',
  });
  expect(read('prices.csv')).toBe('\ufeff报告');
  expect(fs.readFileSync(at((await trash.restore(trashId!)).path))).toEqual(
    legacy('Café;13 €\r\n'),
  );
});
