import { expect, test } from 'vitest';
import { testFiles } from '../../tests/support/files';

const setUp = () => testFiles({ fullScanBelow: 0 });

test('`only` undoes the files and folders named, and the rest can follow', async () => {
  const { put, tree, turnOf, checkpoints } = setUp();
  put({ a: 'a', b: 'b', 'old/x': 'x', 'old/y': 'y' });
  const before = tree();
  const { runId } = await turnOf('echo >> a; echo >> b; rm -r old; mkdir new; touch new/1 new/2');

  expect(await checkpoints.undo(runId, { only: ['a', 'old/x', 'new/1'] })).toEqual({
    restored: ['a', 'old/x'],
    removed: ['new/1'],
    kept: ['b', 'new/2', 'old/y'],
    skipped: [],
  });
  expect(tree()).toEqual({ a: 'a', b: 'b\n', 'new/': '', 'new/2': '', 'old/': '', 'old/x': 'x' });
  await expect(checkpoints.undo(runId, { only: ['b', 'c'] })).rejects.toThrow('no change to c');

  await checkpoints.undo(runId, { only: ['new/2', './old/'] });
  expect(tree()).toEqual({ ...before, b: 'b\n' });
  expect(checkpoints.list()).toMatchObject([{ isUndone: false }]);
  expect((await checkpoints.undo(runId)).kept).toBeUndefined();
  expect(tree()).toEqual(before);
});

test('a rename counts once, goes back by either name, and is not said to be in the trash', async () => {
  const { put, tree, turnOf, checkpoints } = setUp();
  put({ a: 'a', b: 'b', c: 'c' });
  const { runId, total } = await turnOf('mv a a2; mv b b2; mv c c2');
  expect(total).toBe(3);
  expect(await checkpoints.preview(runId, ['a2'])).toMatchObject({
    steps: [{ path: 'a', action: 'restore', movedFrom: 'a2' }],
    total: 1,
  });
  expect(await checkpoints.undo(runId, { only: ['a2', 'b'] })).toEqual({
    restored: ['a', 'b'],
    removed: [],
    movedBack: ['a2', 'b2'],
    kept: ['c2'],
    skipped: [],
  });
  expect(tree()).toEqual({ a: 'a', b: 'b', c2: 'c' });
});

test('a file that took the name of another goes back together with that one', async () => {
  const { put, tree, turnOf, checkpoints } = setUp();
  put({ draft: 'new', final: 'old' });
  const { runId } = await turnOf('mv final former; mv draft final; touch note');
  await checkpoints.undo(runId, { only: ['former'] });
  expect(tree()).toEqual({ draft: 'new', final: 'old', note: '' });
});

test.each([
  [['crate/1'], { 'box/': '', 'box/1': '1', 'crate/': '', 'crate/2': '2', note: '' }],
  [['crate'], { 'box/': '', 'box/1': '1', 'box/2': '2', note: '' }],
  [['note'], { 'crate/': '', 'crate/1': '1', 'crate/2': '2' }],
])('of a turn that moved a folder, %s goes back alone, and then the rest', async (only, part) => {
  const { put, tree, turnOf, checkpoints } = setUp();
  put({ 'box/1': '1', 'box/2': '2' });
  const before = tree();
  const { runId } = await turnOf('mv box crate; touch note');
  const { restored } = await checkpoints.undo(runId, { only });
  expect(tree()).toEqual(part);
  expect(restored).toEqual({ 'crate/1': ['box/1'], crate: ['box'], note: [] }[only[0]!]);
  expect((await checkpoints.undo(runId)).skipped).toEqual([]);
  expect(tree()).toEqual(before);
});

test('only a later change to a chosen file is in the way, and going back spares the others', async () => {
  const { put, tree, turnOf, checkpoints } = setUp();
  put({ a: '', b: '', c: '' });
  const { runId } = await turnOf('for f in a b c; do printf 1 >> $f; done');
  const later = await turnOf('for f in b c; do printf 2 >> $f; done');
  expect((await checkpoints.undo(runId, { only: ['a'] })).refused).toBeUndefined();
  expect((await checkpoints.undo(runId, { only: ['b'] })).refused).toBe(true);
  await checkpoints.undo(runId, { only: ['b'], later: [later.runId] });
  expect(tree()).toEqual({ a: '', b: '', c: '12' });
});

test.each([
  ['crate/1', { 'crate/1': '1', 'crate/3': undefined, 'out/4': '4' }],
  ['crate/3', { 'crate/1': '1+', 'crate/3': '3', 'out/4': '4' }],
  ['out/4', { 'crate/1': '1+', 'crate/sub/4': '4', 'out/4': undefined, 'out/5': '5' }],
])('in a folder that the turn also moved, %s goes back in place', async (path, part) => {
  const { put, tree, turnOf, checkpoints } = setUp();
  put({ 'box/1': '1', 'box/2': '2', 'box/3': '3', 'box/sub/4': '4', 'box/sub/5': '5' });
  const before = tree();
  const { runId } = await turnOf(
    'mv box crate; printf + >> crate/1; rm crate/3; mv crate/sub out; touch note',
  );
  expect((await checkpoints.undo(runId, { only: ['note'] })).restored).toEqual([]);
  await checkpoints.undo(runId, { only: [path] });
  const now = tree();
  expect(Object.keys(part).map((one) => now[one])).toEqual(Object.values(part));
  expect(now['box/']).toBeUndefined();
  expect((await checkpoints.undo(runId)).skipped).toEqual([]);
  expect(tree()).toEqual(before);
});
