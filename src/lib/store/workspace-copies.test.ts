import 'fake-indexeddb/auto';
import { expect, test } from 'vitest';
import { newId } from '#protocol/schema';
import { Store } from './store';
import { clearWorkspaceCache, workspaceCacheBytes } from './workspace-cache';
import { CopyStore } from './workspace-copies';
import { reviseEdits, writeEdit } from './workspace-edits';

const file = (size: number) => ({ version: 'v1', size, bytes: new ArrayBuffer(size) });

const edit = { text: 'mine', base: { text: '', version: 'v1' } };

function setUp() {
  const store = new Store(newId());
  let clock = 0;
  const copies = new CopyStore(store, 100, () => clock++);
  return { store, copies, paths: async () => [...(await copies.index()).keys()].sort() };
}

test('the least recently opened copy is evicted, and a kept one never is', async () => {
  const { store, copies, paths } = setUp();
  await copies.put('kept', file(30), { keep: true });
  await copies.put('first', file(30));
  await copies.put('second', file(30));
  await copies.open('first');
  await copies.put('third', file(30));

  expect(await paths()).toEqual(['first', 'kept', 'third']);
  expect(await copies.open('second')).toBeUndefined();
  expect(await workspaceCacheBytes(store)).toBe(90);
});

test('a file that cannot fit is refused and evicts nothing', async () => {
  const { copies, paths } = setUp();
  await copies.put('kept', file(60), { keep: true });
  await copies.put('opened', file(30));

  await expect(copies.put('big', file(50))).rejects.toMatchObject({ code: 'too-large' });
  expect(await paths()).toEqual(['kept', 'opened']);
});

test('a copy stays kept through a new version and a move of its folder', async () => {
  const { copies, paths } = setUp();
  await copies.put('a/x', file(1), { keep: true });
  await copies.put('a/x', { ...file(2), version: 'v2' });
  await copies.put('ab', file(1));
  await copies.move('a', 'b');

  expect(await paths()).toEqual(['ab', 'b/x']);
  expect((await copies.index()).get('b/x')?.kept).toBe(true);
  expect((await copies.open('b/x'))?.version).toBe('v2');
});

test('unsaved edits can be revised and outlive a cleared cache', async () => {
  const { store, copies } = setUp();
  await copies.put('a/x', file(1));
  await writeEdit(store, { ...edit, id: 'first', path: 'a/x', typedAt: 0, saves: [] });
  await writeEdit(store, { ...edit, id: 'second', path: 'a/y', typedAt: 1, saves: [] });
  await reviseEdits(store, (old) => ({ ...old, path: old.path.replace('a', 'b') }));
  await clearWorkspaceCache(store);

  expect(await copies.open('a/x')).toBeUndefined();
  expect(await reviseEdits(store, (same) => same)).toMatchObject([
    { ...edit, path: 'b/y' },
    { ...edit, path: 'b/x' },
  ]);
});
