import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { KiB } from '#protocol/limits';
import { testCoreDeps } from '../../tests/support/core-deps';
import { testFiles } from '../../tests/support/files';
import { nodeDisk, type Disk } from '../storage/disk';
import { USER } from '../workspace/authors';
import { parsePath as p } from '../workspace/path';
import { notesOn } from './report';

/** As in a large workspace, where only what the watcher reports is looked at. */
const setUp = () => testFiles({ fullScanBelow: 0 });

describe('undo claims no more than it did', () => {
  test('a file edited since is left alone, as is a folder that others now use', async () => {
    const { put, tree, turnOf, checkpoints } = setUp();
    put({ 'a.txt': 'base', 'b.txt': 'base' });
    const { runId } = await turnOf('echo x > a.txt; rm b.txt; mkdir out; touch out/made');
    put({ 'a.txt': 'since', 'b.txt': 'again', 'out/mine': 'mine' });
    const untouched = tree();
    expect(await checkpoints.undo(runId)).toMatchObject({ refused: true });
    expect(tree()).toEqual(untouched);
    const result = await checkpoints.undo(runId, { partial: true });
    expect(result).toMatchObject({ restored: [], removed: ['out/made'] });
    expect(result.skipped.map(({ path, reason }) => `${path} ${reason}`).sort()).toEqual([
      'a.txt edited-since',
      'b.txt edited-since',
      'out edited-since',
    ]);
    expect(tree()).toEqual({ 'a.txt': 'since', 'b.txt': 'again', 'out/': '', 'out/mine': 'mine' });
  });

  test('a file without a copy is listed, unless it was only moved', async () => {
    const { put, tree, turnOf, checkpoints, history } = setUp();
    await history.setBudget(4);
    put({ lost: 'too large', 'box/moved': 'too large' });
    const { runId, changes } = await turnOf('rm lost; mv box crate');
    expect(changes.filter((one) => one.unrestorable)).toMatchObject([{ path: 'lost' }]);
    expect(await checkpoints.undo(runId, { partial: true })).toMatchObject({
      restored: ['box'],
      skipped: [{ path: 'lost', reason: 'no-copy' }],
    });
    expect(tree()).toEqual({ 'box/': '', 'box/moved': 'too large' });
  });

  test('what may be the only form of a file without a copy is asked about', async () => {
    const { put, tree, turnOf, checkpoints, history } = setUp();
    await history.setBudget(4);
    put({ 'big.csv': 'too large' });
    const { runId } = await turnOf('mkdir out; tr a-z A-Z < big.csv > out/big.up; rm big.csv');
    const message = expect.stringContaining('all that is left') as string;
    expect((await checkpoints.undo(runId)).skipped).toMatchObject([
      { path: 'big.csv', reason: 'no-copy' },
      { path: 'out', reason: 'uncertain', message },
      { path: 'out/big.up', reason: 'uncertain', message },
    ]);
    expect(tree()).toEqual({ 'out/': '', 'out/big.up': 'TOO LARGE' });
    await checkpoints.undo(runId, { confirmed: ['out', 'out/big.up'], partial: true });
    expect(tree()).toEqual({});
  });

  test('a damaged copy never replaces a file', async () => {
    const { put, read, turnOf, checkpoints, layout } = setUp();
    put({ 'big.bin': randomBytes(200 * KiB) });
    const { runId } = await turnOf('printf new > big.bin');
    const copies = join(layout.checkpoints, 'copies');
    for (const name of fs.readdirSync(copies)) fs.truncateSync(join(copies, name), 10);
    expect((await checkpoints.undo(runId)).skipped).toEqual([
      { path: 'big.bin', reason: 'failed', message: 'The copy of its earlier content is damaged' },
    ]);
    expect(read('big.bin')).toBe('new');
  });

  test('a running or unknown turn is refused, and a repeat is announced once', async () => {
    const { sh, beginTurn, checkpoints } = setUp();
    const announced: string[] = [];
    checkpoints.undone.on(({ runId }) => announced.push(runId));
    const turn = beginTurn();
    await turn.command(() => sh('touch a'));
    await expect(checkpoints.undo(turn.runId)).rejects.toThrow('still running');
    await expect(checkpoints.undo('unknown')).rejects.toThrow('no longer on record');
    await turn.finish();
    const result = await checkpoints.undo(turn.runId);
    expect(await checkpoints.undo(turn.runId)).toEqual(result);
    expect((await checkpoints.changesOf(turn.runId)).undo).toEqual(result);
    expect(announced).toEqual([turn.runId]);
  });
});

test('turns are undone one after another, newest first', async () => {
  const { put, tree, turnOf, checkpoints } = setUp();
  put({ 'a.txt': 'base' });
  const turns = [
    await turnOf('echo 1 >> a.txt; echo 1 > b.txt'),
    await turnOf('rm a.txt; echo 2 >> b.txt'),
  ];
  for (const { runId } of turns.reverse()) await checkpoints.undo(runId);
  expect(tree()).toEqual({ 'a.txt': 'base' });
});

test('undo of the first of two commits offers to go back, and Git is sound at each step', async () => {
  const { sh, turnOf, checkpoints } = setUp();
  const commit = (name: string) =>
    `echo ${name} > ${name}; git add .; git -c user.name=T -c user.email=t@example.com commit -qm ${name}`;
  const log = () =>
    sh('git fsck --no-progress --no-dangling && git status -s && git log --format=%s').toString();
  sh(`git init -q -b main; ${commit('base')}`);
  const [first, second] = [await turnOf(commit('one')), await turnOf(commit('two'))];

  expect(await checkpoints.undo(first.runId)).toMatchObject({ refused: true });
  expect(log()).toBe('two\none\nbase\n');
  expect((await checkpoints.preview(first.runId)).later).toMatchObject({
    turns: [{ runId: second.runId }],
    obstacles: [],
  });
  await checkpoints.undo(first.runId, { later: [second.runId] });
  expect(log()).toBe('base\n');
});

test('an undo that a later turn is in the way of changes nothing, and works once that is undone', async () => {
  const { put, tree, turnOf, checkpoints } = setUp();
  put({ 'a.txt': 'base\n' });
  const first = await turnOf('echo 1 >> a.txt; echo 1 > b.txt');
  const second = await turnOf('echo 2 >> a.txt');
  expect(await checkpoints.undo(first.runId)).toMatchObject({ refused: true });
  expect((await checkpoints.changesOf(first.runId)).undo).toBeUndefined();
  expect(tree()).toEqual({ 'a.txt': 'base\n1\n2\n', 'b.txt': '1\n' });
  await checkpoints.undo(second.runId);
  await checkpoints.undo(first.runId);
  expect(tree()).toEqual({ 'a.txt': 'base\n' });
});

test('undo follows a file, and a folder, that the user has renamed since', async () => {
  const { put, tree, turnOf, checkpoints, workspace } = setUp();
  put({ 'a.txt': 'base', 'box/b.txt': 'base' });
  const { runId } = await turnOf('echo x > a.txt; echo x > box/b.txt; touch box/new');
  await workspace.move(p('a.txt'), p('renamed.txt'), USER);
  await workspace.move(p('box'), p('crate'), USER);
  expect((await checkpoints.undo(runId)).skipped).toEqual([]);
  expect(tree()).toEqual({ 'renamed.txt': 'base', 'crate/': '', 'crate/b.txt': 'base' });
});

test('undo puts back the modes of folders, with their sticky and set-id bits', async () => {
  const { sh, turnOf, checkpoints } = setUp();
  sh('for m in 700 555 1777 2775; do mkdir $m; touch $m/f; chmod 600 $m/f; chmod $m $m; done');
  const modes = () => sh('stat -c "%n %a" * */f').toString();
  const before = modes();
  const { runId } = await turnOf('chmod -R 777 700; chmod u+w 555; rm -rf 555 1777 2775');
  expect(notesOn(...checkpoints.sides(runId, p('700')))).toEqual([
    'Permissions changed from 700 to 777.',
  ]);
  expect((await checkpoints.undo(runId)).skipped).toEqual([]);
  expect(modes()).toBe(before);
  sh('chmod u+w 555');
});

test('a folder that undo reopens stays open, though the disk filled up meanwhile', async () => {
  const core = testCoreDeps();
  const { sh, turnOf, checkpoints } = testFiles({}, core);
  sh('mkdir -m 755 box');
  const earlier = await turnOf('touch a.txt');
  const { runId } = await turnOf('chmod 555 box');
  core.database.exec(`CREATE TRIGGER no_room BEFORE INSERT ON settings
    WHEN new.key = 'history-unlocked' AND new.value = '[]' BEGIN SELECT raise(FAIL, 'full'); END`);
  await expect(checkpoints.undo(runId)).rejects.toThrow('full');
  core.database.exec('DROP TRIGGER no_room');

  await checkpoints.undo(runId);
  await checkpoints.undo(earlier.runId);

  expect(sh('stat -c %a box').toString()).toBe('755\n');
});

describe('a moved folder', () => {
  const FILES = Object.fromEntries(
    Array.from({ length: 50 }, (_, n) => [`box/${n % 5}/${n}`, `${n}`]),
  );

  function counting() {
    const calls = { rename: 0, openSync: 0, lstatSync: 0 };
    const disk = new Proxy(nodeDisk, {
      get: (real, name: keyof typeof calls) => (name in calls && calls[name]++, real[name]),
    });
    const files = testFiles({ fullScanBelow: 0 }, testCoreDeps(undefined, { disk }));
    files.put(FILES);
    return { ...files, calls };
  }

  test('is one change, reads no file again, and goes back by one rename', async () => {
    const { tree, turnOf, checkpoints, calls, textsOf } = counting();
    const before = tree();
    await turnOf('true');
    Object.assign(calls, { rename: 0, openSync: 0 });
    const { runId, changes } = await turnOf('mkdir old; mv box old/crate');
    expect(changes).toMatchObject([{ movedTo: 'old/crate' }, { movedFrom: 'box' }]);
    expect(await textsOf('box/1/1')).toEqual(['1']);
    calls.lstatSync = 0;
    expect(await checkpoints.undo(runId)).toMatchObject({ restored: ['box'], skipped: [] });
    const looks = calls.lstatSync;
    expect(tree()).toEqual(before);
    expect(await textsOf('box/1/1')).toEqual(['1']);
    // The other takes `old` to the trash.
    expect(calls).toMatchObject({ rename: 2, openSync: 0 });
    expect(looks).toBeLessThan(20);
  });

  test('goes back whole also after the turn has worked in it', async () => {
    const { tree, turnOf, checkpoints, calls, textsOf } = counting();
    const before = tree();
    const { runId, total } = await turnOf('mv box crate; printf x > crate/1/1; rm crate/2/2');
    expect([total, await textsOf('crate/1/1')]).toEqual([3, ['x', '1']]);
    calls.rename = 0;
    expect((await checkpoints.undo(runId)).skipped).toEqual([]);
    expect(tree()).toEqual(before);
    expect(calls.rename).toBeLessThan(6);
  });

  test('takes along what was done in it since, and a later turn can still be undone', async () => {
    const { put, sh, tree, turnOf, checkpoints, calls, textsOf } = counting();
    const before = tree();
    const { runId } = await turnOf('mv box crate');
    const later = await turnOf('printf later > crate/1/1; touch crate/new');
    put({ 'crate/mine': 'mine', 'crate/2/2': 'edited' });
    sh('rm crate/3/3');
    calls.rename = 0;
    expect(await checkpoints.undo(runId)).toMatchObject({ restored: ['box'], skipped: [] });
    expect(calls.rename).toBe(1);
    const mine = { ...before, 'box/mine': 'mine', 'box/2/2': 'edited', 'box/3/3': undefined };
    expect(tree()).toEqual({ ...mine, 'box/1/1': 'later', 'box/new': '' });
    expect(await textsOf('box/2/2')).toEqual(['edited', '2']);

    expect((await checkpoints.undo(later.runId)).skipped).toEqual([]);
    expect(tree()).toEqual(mine);
  });

  test('goes back by one rename also from a name that the user gave it since', async () => {
    const { put, tree, turnOf, checkpoints, calls, workspace } = counting();
    const before = tree();
    const { runId } = await turnOf('mv box crate');
    await workspace.move(p('crate'), p('chest'), USER);
    put({ 'chest/mine': 'mine' });
    calls.rename = 0;
    expect((await checkpoints.undo(runId)).skipped).toEqual([]);
    expect([tree(), calls.rename]).toEqual([{ ...before, 'box/mine': 'mine' }, 1]);
  });

  test('asks only about a file that both changed, which can follow later', async () => {
    const { put, tree, turnOf, checkpoints } = counting();
    const before = tree();
    const { runId } = await turnOf('mv box crate; printf x > crate/1/1; printf x > crate/2/2');
    put({ 'crate/1/1': 'mine' });
    const skipped = [{ path: 'crate/1/1', reason: 'edited-since' }];
    expect(await checkpoints.undo(runId)).toMatchObject({ refused: true, skipped });
    expect(await checkpoints.undo(runId, { partial: true })).toMatchObject({ skipped });
    expect(tree()).toEqual({ ...before, 'box/1/1': 'mine' });
    expect((await checkpoints.undo(runId, { overwrite: true })).skipped).toEqual([]);
    expect(tree()).toEqual(before);
  });

  test('goes back whole with the turn that worked in it first', async () => {
    const { tree, turnOf, checkpoints, calls } = counting();
    const before = tree();
    const first = await turnOf('printf x > box/1/1; rm box/2/2');
    const later = [(await turnOf('mv box crate')).runId];
    calls.rename = 0;
    expect((await checkpoints.undo(first.runId, { later })).skipped).toEqual([]);
    expect(tree()).toEqual(before);
    expect(calls.rename).toBeLessThan(6);
  });

  test('comes back after one command took a folder out of it and renamed it', async () => {
    const { tree, turnOf, checkpoints } = counting();
    const before = tree();
    const { runId } = await turnOf('mv box/1 apart; mv box crate');
    expect([(await checkpoints.undo(runId)).skipped, tree()]).toEqual([[], before]);
  });

  test('does not take along an earlier turn that had its new name', async () => {
    const { put, tree, turnOf, checkpoints } = counting();
    put({ 'crate/a': 'base' });
    const before = tree();
    const first = await turnOf('printf x > crate/a');
    const second = await turnOf('rm -r crate');
    const third = await turnOf('mv box crate');
    for (const { runId } of [third, second, first]) await checkpoints.undo(runId);
    expect(tree()).toEqual(before);
  });
});

test('a write elsewhere does not wait for an undo, and one to the same file comes after it', async () => {
  const pause = vi.fn<() => Promise<void>>();
  const disk = {
    ...nodeDisk,
    chmod: async (...values) => (await pause(), nodeDisk.chmod(...values)),
  } as Disk;
  const { put, tree, turnOf, checkpoints, workspace, versions } = testFiles(
    {},
    testCoreDeps(undefined, { disk }),
  );
  put({ 'box/a.txt': 'base' });
  const { runId } = await turnOf('printf x > box/a.txt');
  let same!: Promise<unknown>;
  pause.mockImplementation(async () => {
    same = workspace.write(p('box/a.txt'), Buffer.from('mine'), USER);
    await workspace.write(p('box/b.txt'), Buffer.from('elsewhere'), USER);
    expect(tree()).toMatchObject({ 'box/a.txt': 'base', 'box/b.txt': 'elsewhere' });
  });
  expect((await checkpoints.undo(runId)).skipped).toEqual([]);
  await same;
  const authors = (await versions.list(p('box/a.txt'))).map(({ by }) => by);
  expect(authors).toEqual(['user', 'undo', 'agent', 'unknown']);
});

test("nor does it wait for an undo's scans", async () => {
  const { put, tree, turnOf, checkpoints, workspace, history } = setUp();
  put({ 'a.txt': 'base' });
  const { runId } = await turnOf('printf x > a.txt');
  const onScan = history.recorder.onScan.bind(history.recorder);
  vi.spyOn(history.recorder, 'onScan').mockImplementation(async (found, writers) => {
    if (writers[0]?.by === 'undo') await workspace.write(p('b.txt'), Buffer.from('b'), USER);
    return onScan(found, writers);
  });
  await checkpoints.undo(runId);
  expect(tree()).toEqual({ 'a.txt': 'base', 'b.txt': 'b' });
});
