import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { foundationOnTwoMounts, testFiles } from '../../tests/support/files';
import { testCoreDeps } from '../../tests/support/core-deps';
import { USER } from '../workspace/authors';
import { Folder } from '../workspace/disk/folder';
import { parsePath as p } from '../workspace/path';
import { smallBlob } from './blob-store';
import { recordStrays } from './strays';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

test.each([
  ['at once', () => testCoreDeps(), 0],
  ['across mounts', foundationOnTwoMounts, 0],
  ['from the store', () => testCoreDeps(), DAY],
  ['from the store, across mounts', foundationOnTwoMounts, DAY],
])('a folder and a replaced file come back as they were, %s', async (_how, core, later) => {
  const { workspace, history, trash, put, at, tree, heard, layout } = testFiles({}, core());
  put({ 'box/a.txt': 'aaa', 'box/deep/run.sh': 'bb', 'note.txt': 'old' });
  fs.mkdirSync(at('box/empty'));
  fs.symlinkSync('a.txt', at('box/link'));
  fs.chmodSync(at('box/deep/run.sh'), 0o755);
  fs.chmodSync(at('box/deep'), 0o750);
  const dates = { 'box/a.txt': 1e12, 'box/deep/run.sh': -1e11, 'box/deep': 2e11, box: 3e11 };
  for (const [path, ms] of Object.entries(dates)) fs.utimesSync(at(path), 0, String(ms / 1000));
  const before = tree();

  await trash.put(p('box'), USER, 'deleted');
  await workspace.write(p('note.txt'), Buffer.from('new'), USER, {
    onReplace: (folder, path) => trash.keep(folder, path, 'replaced'),
  });
  expect(tree()).toEqual({ 'note.txt': 'new' });
  expect(heard).toContainEqual({ topic: 'trash' });
  expect({ bytes: trash.bin.bytes, items: trash.items() }).toMatchObject({
    bytes: 8,
    items: [
      { path: 'note.txt', kind: 'file', size: 3, reason: 'replaced' },
      { path: 'box', kind: 'folder', size: 5, reason: 'deleted' },
    ],
  });

  await history.storeTrash(undefined, Date.now() + later);
  expect(fs.readdirSync(layout.trash)).toHaveLength(later ? 0 : 2);
  await history.clear();
  await history.setBudget(0);

  for (const { id } of trash.items()) await trash.restore(id);
  expect(tree()).toEqual({ ...before, 'note.txt': 'new', 'note (2).txt': 'old' });
  expect(fs.statSync(at('box/deep/run.sh')).mode & 0o777).toBe(0o755);
  expect(fs.statSync(at('box/deep')).mode & 0o777).toBe(0o750);
  for (const [path, ms] of Object.entries(dates)) expect(fs.statSync(at(path)).mtimeMs).toBe(ms);
  expect([trash.items(), fs.readdirSync(layout.trash)]).toEqual([[], []]);
});

test('one list has all that was deleted, by anyone, and each can be restored or removed', async () => {
  const { trash, checkpoints, put, turnOf, tree, textsOf } = testFiles();
  const listed = async (query?: string) => (await trash.list(query)).found;
  put({ 'box/a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c' });
  await turnOf('rm b.txt c.txt');
  await trash.put(p('box'), USER, 'deleted');
  await checkpoints.undo((await turnOf('echo d > d.txt')).runId);
  expect((await listed()).map(({ path, reason, by }) => [path, by ?? reason]).sort()).toEqual([
    ['b.txt', 'agent'],
    ['box', 'deleted'],
    ['c.txt', 'agent'],
    ['d.txt', 'undone'],
  ]);

  await trash.restore((await listed('B.TXT'))[0]!.id);
  for (const name of ['c.txt', 'd.txt']) await trash.remove((await listed(name))[0]!.id);

  expect(await listed()).toMatchObject([{ path: 'box' }]);
  expect([tree(), await textsOf('c.txt')]).toEqual([{ 'b.txt': 'b' }, []]);
});

test('an original stays if its copy is damaged, or if it changes on its way into the store', async () => {
  const { trash, history, put, turnOf, tree, layout } = testFiles();
  put({ 'big.bin': 'B'.repeat(200_000), 'box/log': 'one' });
  await turnOf('true');
  const copies = join(layout.checkpoints, 'copies');
  for (const name of fs.readdirSync(copies)) fs.writeFileSync(join(copies, name), 'damage');
  await trash.put(p('big.bin'), USER, 'deleted');
  const box = await trash.put(p('box'), USER, 'deleted');
  const markStored = trash.markStored.bind(trash);
  vi.spyOn(trash, 'markStored').mockImplementation((...values) => {
    fs.appendFileSync(join(layout.trash, box, 'log'), ' two');
    return markStored(...values);
  });

  await history.storeTrash(undefined, Date.now() + DAY);

  for (const { id } of trash.items()) await trash.restore(id);
  expect(tree()).toEqual({ 'big.bin': 'B'.repeat(200_000), 'box/': '', 'box/log': 'one two' });
});

test('a copy that is damaged later keeps no other file of its folder from coming back', async () => {
  const { trash, history, put, tree, layout } = testFiles();
  put({ 'box/big.bin': 'B'.repeat(200_000), 'box/small': 'small' });
  const id = await trash.put(p('box'), USER, 'deleted');
  await history.storeTrash(undefined, Date.now() + DAY);
  const copies = join(layout.checkpoints, 'copies');
  for (const name of fs.readdirSync(copies)) fs.truncateSync(join(copies, name), 10);
  await expect(trash.restore(id)).rejects.toThrow('All is back but box/big.bin');
  expect(tree()).toEqual({ 'box/': '', 'box/small': 'small' });
});

test('restores into a folder that is gone, or to the top if a file took its place', async () => {
  const { trash, put, at, tree } = testFiles();
  put({ 'gone/a.txt': 'a', 'blocked/b.txt': 'b' });
  const ids = [
    await trash.put(p('gone/a.txt'), USER, 'deleted'),
    await trash.put(p('blocked/b.txt'), USER, 'deleted'),
  ];
  for (const name of ['gone', 'blocked']) fs.rmdirSync(at(name));
  put({ blocked: 'a file' });
  for (const id of ids) await trash.restore(id);
  expect(tree()).toEqual({ 'gone/': '', 'gone/a.txt': 'a', blocked: 'a file', 'b.txt': 'b' });
  await expect(trash.restore(ids[0]!)).rejects.toThrow('That is no longer in the trash');
});

test('keeps an item for 30 days, whatever its size', async () => {
  const { trash, put, at, layout } = testFiles({ watch: false });
  put({ small: '1234', huge: '' });
  fs.truncateSync(at('huge'), 5_300_000_000);
  for (const name of ['small', 'huge']) await trash.put(p(name), USER, 'deleted');
  const keptAfter = async (ms: number) => {
    await trash.prune(Date.now() + ms);
    expect(fs.readdirSync(layout.trash)).toHaveLength(trash.items().length);
    return trash.items().map(({ path }) => path);
  };
  expect(await keptAfter(29 * DAY)).toEqual(['huge', 'small']);
  expect(await keptAfter(31 * DAY)).toEqual([]);
});

test('outlives a restart, less the items that a crash left without content', async () => {
  const first = testFiles();
  first.put({ 'a.txt': 'a', 'b.txt': 'b' });
  const kept = await first.trash.put(p('a.txt'), USER, 'deleted');
  const lost = await first.trash.put(p('b.txt'), USER, 'deleted');
  await first.close();
  fs.renameSync(join(first.layout.trash, lost), first.at('b.txt'));

  const { trash, tree } = testFiles({}, testCoreDeps(first.layout.dir));
  await expect.poll(() => trash.items().map(({ id }) => id)).toEqual([kept]);
  await trash.restore(kept);
  expect(tree()).toEqual({ 'a.txt': 'a', 'b.txt': 'b' });
});

test('what is removed for good has left the disk before its row goes', async () => {
  const { trash, put, layout } = testFiles();
  put({ 'secret.txt': 'secret' });
  await trash.put(p('secret.txt'), USER, 'deleted');
  const atSyncs: unknown[] = [];
  const sync = vi.spyOn(Folder.prototype, 'sync').mockImplementation(async () => {
    atSyncs.push({ files: fs.readdirSync(layout.trash).length, rows: trash.items().length });
  });
  onTestFinished(() => sync.mockRestore());

  await trash.empty();

  expect(atSyncs).toContainEqual({ files: 0, rows: 1 });
});

test('odd names and empty files come back from the store', async () => {
  const { trash, history, put, at, tree, layout } = testFiles();
  put({ 'box/empty': '', 'box/a\\b\n ': 'odd' });
  const before = tree();
  const raw = Buffer.concat([Buffer.from(at('box/')), Buffer.of(0xff)]);
  fs.writeFileSync(raw, 'raw');
  const id = await trash.put(p('box'), USER, 'deleted');
  await history.storeTrash(undefined, Date.now() + DAY);
  expect(fs.readdirSync(layout.trash)).toEqual([]);
  await trash.restore(id);
  expect(fs.readFileSync(raw, 'utf8')).toBe('raw');
  fs.rmSync(raw);
  expect(tree()).toEqual(before);
});

test('an item stands for its own files alone, whatever has had its name since', async () => {
  const { trash, put, turnOf, tree } = testFiles();
  const listed = async () => (await trash.list()).found.map(({ path }) => path).sort();
  put({ 'box/a.txt': 'a', 'next/thesis.txt': 'thesis', 'next/b.txt': 'b' });
  await turnOf('true');
  const first = await trash.put(p('box'), USER, 'deleted');
  await turnOf('mv next box');
  await turnOf('rm box/thesis.txt');
  expect(await listed()).toEqual(['box', 'box/thesis.txt']);
  await trash.put(p('box'), USER, 'deleted');
  expect(await listed()).toEqual(['box', 'box', 'box/thesis.txt']);

  await trash.remove(first);

  await trash.restore((await trash.list('thesis')).found[0]!.id);
  expect(tree()).toEqual({ 'box/': '', 'box/thesis.txt': 'thesis' });
});

test('a copy that has lost its record can be restored', async () => {
  const { trash, history, tree } = testFiles();
  history.blobs.register([smallBlob(Buffer.from('stray'))]);
  await recordStrays(history);
  const { path } = await trash.restore((await trash.list()).found[0]!.id);
  expect(tree()).toEqual({ 'recovered/': '', [path]: 'stray' });
});

test('a search finds a file in a deleted folder, which can come back alone', async () => {
  const { trash, put, turnOf, tree } = testFiles();
  const listed = async (query?: string) => (await trash.list(query)).found;
  put({ 'box/lease.txt': 'lease', 'box/b.txt': 'b' });
  await turnOf('true');
  await trash.put(p('box'), USER, 'deleted');
  expect(await listed('box')).toMatchObject([{ path: 'box' }]);
  const found = await listed('lease');
  expect(found).toMatchObject([{ path: 'box/lease.txt', within: 'box' }]);
  await expect(trash.remove(found[0]!.id)).rejects.toThrow('only with its folder');

  await trash.restore(found[0]!.id);

  expect(tree()).toEqual({ 'box/': '', 'box/lease.txt': 'lease' });
  expect(await listed()).toMatchObject([{ path: 'box' }]);
});

test('what was restored is listed no more, wherever it is now', async () => {
  const { trash, put, turnOf, textsOf } = testFiles();
  put({ 'box/a.txt': 'first', 'taken/b.txt': 'b' });
  await turnOf('printf second > box/a.txt');
  await trash.restore(await trash.put(p('box'), USER, 'deleted'));
  const taken = await trash.put(p('taken'), USER, 'deleted');
  await turnOf('mkdir taken');
  await trash.restore(taken);
  await turnOf('mv box moved');
  await turnOf('printf third > moved/a.txt');
  expect((await trash.list()).found).toEqual([]);
  await trash.empty();
  expect((await textsOf('moved/a.txt')).sort()).toEqual(['first', 'second', 'third']);
});

test('a file that was restored once leaves no version when it is removed for good', async () => {
  const { trash, history, put, turnOf } = testFiles();
  put({ 'a.txt': 'first' });
  await turnOf('printf second > a.txt');
  await trash.restore(await trash.put(p('a.txt'), USER, 'deleted'));
  await trash.remove(await trash.put(p('a.txt'), USER, 'deleted'));
  expect(history.blobs.all()).toEqual([]);
});

test('after the undo of work in a renamed folder, the list has each thing once, by its name now', async () => {
  const { trash, history, checkpoints, put, beginTurn, sh } = testFiles();
  put({ 'old/kept.txt': 'kept', 'old/gone.txt': 'gone' });
  const turn = beginTurn();
  await turn.command(() => sh('mv old new'));
  await turn.command(() => sh('rm new/gone.txt; echo made > new/made.txt'));
  await checkpoints.undo((await turn.finish()).runId);
  expect((await trash.list()).found).toMatchObject([{ path: 'old/made.txt', reason: 'undone' }]);

  await trash.put(p('old'), USER, 'deleted');
  await trash.empty();
  expect(history.blobs.all()).toEqual([]);
});

test('emptying leaves nothing of the files that a command deleted under one name', async () => {
  const { trash, history, put, turnOf } = testFiles();
  put({ 'a.txt': 'first' });
  for (const script of ['rm a.txt', 'echo second > a.txt', 'rm a.txt']) await turnOf(script);
  await trash.empty();
  expect(history.blobs.all()).toEqual([]);
});

test('half an original, as a busy backup can hold, gives way to the stored copy', async () => {
  const { trash, history, put, tree, layout } = testFiles();
  put({ 'box/a.txt': 'a', 'box/b.txt': 'b' });
  const id = await trash.put(p('box'), USER, 'deleted');
  await history.storeTrash(undefined, Date.now() + DAY);
  fs.mkdirSync(join(layout.trash, id));
  fs.writeFileSync(join(layout.trash, id, 'a.txt'), 'a');
  await trash.reconcile();
  await trash.restore(id);
  expect(tree()).toEqual({ 'box/': '', 'box/a.txt': 'a', 'box/b.txt': 'b' });
});

test('the files of an item that is too old are not listed, and go when the trash is emptied', async () => {
  const { trash, history, put, turnOf } = testFiles();
  put({ 'box/a.txt': 'a', 'b.txt': 'b' });
  await turnOf('rm b.txt');
  await trash.put(p('box'), USER, 'deleted');
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 31 * DAY, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await trash.prune();
  expect((await trash.list()).found).toMatchObject([{ path: 'b.txt' }]);
  await trash.empty();
  expect(history.blobs.all()).toEqual([]);
});

test('removing a file for good spares the others that had its name and size', async () => {
  const { trash, history, put, turnOf, tree } = testFiles();
  put({ 'a.txt': 'mine 1' });
  await turnOf('printf "mine 2" > a.txt');
  const mine = await trash.put(p('a.txt'), USER, 'deleted');
  for (const script of ['printf thesis > a.txt', 'rm a.txt']) await turnOf(script);
  await trash.restore(mine);

  await trash.remove(await trash.put(p('a.txt'), USER, 'deleted'));

  expect(history.blobs.hashes()).toEqual([smallBlob(Buffer.from('thesis')).hash]);
  await trash.restore((await trash.list()).found[0]!.id);
  expect(tree()).toEqual({ 'a.txt': 'thesis' });
});

test('removing an item spares what is deleted in its place meanwhile', async () => {
  const { trash, put, turnOf, at } = testFiles({ watch: false });
  put({ 'box/a.txt': 'a' });
  const id = await trash.put(p('box'), USER, 'deleted');
  await turnOf('mkdir box; printf thesis > box/b.txt');
  fs.rmSync(at('box/b.txt'));
  await trash.remove(id);
  expect((await trash.list()).found).toMatchObject([{ path: 'box/b.txt' }]);
});

test('a deleted file is listed again once the one that took its name has moved on', async () => {
  const { trash, put, turnOf, tree } = testFiles();
  put({ 'scan.txt': 'lease' });
  for (const script of ['rm scan.txt', 'printf bills > scan.txt', 'mv scan.txt bills.txt']) {
    await turnOf(script);
  }
  await trash.restore((await trash.list()).found[0]!.id);
  expect(tree()).toEqual({ 'scan.txt': 'lease', 'bills.txt': 'bills' });
});

test('what came back under a numbered name is listed once, and can be removed for good', async () => {
  const { trash, history, put, turnOf } = testFiles();
  put({ 'box/a (1).txt': 'first' });
  await turnOf('printf second > "box/a (1).txt"');
  const id = await trash.put(p('box'), USER, 'deleted');
  await turnOf('mkdir box');
  await trash.restore(id);
  const again = await trash.put(p('box (2)'), USER, 'deleted');
  expect((await trash.list()).found).toMatchObject([{ path: 'box (2)' }]);
  await trash.remove(again);
  expect(history.blobs.all()).toEqual([]);
});
