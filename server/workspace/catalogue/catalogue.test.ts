import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { testCoreDeps } from '../../../tests/support/core-deps';
import { testFiles } from '../../../tests/support/files';
import { nodeDisk, type Disk } from '../../storage/disk';
import { USER } from '../authors';
import { HashIndex } from '../index/hash-index';
import { parsePath as p, ROOT } from '../path';

async function following(files = testFiles(), cursor?: number) {
  const { catalogue } = files.workspace;
  await catalogue.catchUp();
  cursor ??= catalogue.feed.read(undefined).cursor;
  async function news() {
    await catalogue.catchUp();
    const page = catalogue.feed.read(cursor);
    cursor = page.cursor;
    return page.changes?.map((c) => `${c.by} ${c.kind} ${c.from ? `${c.from} to ` : ''}${c.path}`);
  }
  return {
    ...files,
    catalogue,
    cursor,
    news,
    idOf: (path: string) => catalogue.entries.get(p(path))?.id,
  };
}

test('the feed tells of each change once, with its author, and ids outlast edits and renames', async () => {
  const { workspace, catalogue, trash, layout, put, sh, turnOf, news, idOf, ...core } =
    await following();
  put({ 'box/deep/a.txt': 'a' });
  expect(await news()).toEqual([
    'outside created box',
    'outside created box/deep',
    'outside created box/deep/a.txt',
  ]);
  const id = idOf('box/deep/a.txt');

  await workspace.write(p('box/deep/a.txt'), Buffer.from('b'), USER);
  await turnOf('mv box crate; echo new > crate/new.txt');
  sh('mv crate/deep/a.txt top.txt');
  expect(await news()).toEqual([
    'user changed box/deep/a.txt',
    'agent moved box to crate',
    'agent created crate/new.txt',
    'outside moved crate/deep/a.txt to top.txt',
  ]);
  expect(catalogue.entries.byId(id!)).toMatchObject({
    path: 'top.txt',
    state: { hash: hash('sha256', 'b') },
  });

  const source = join(layout.state, 'staged');
  fs.writeFileSync(source, 'c');
  const [placed] = await workspace.adopt(ROOT, [{ source, name: 'c.txt' }], { kind: 'upload' });
  const content = { size: 1, hash: `sha256:${hash('sha256', 'c')}`, blocks: [] };
  new HashIndex({ ...core, layout }, workspace).note(p('c.txt'), {
    ...(placed as { version: string }),
    ...content,
  });
  await trash.put(p('top.txt'), USER, 'deleted');
  expect(await news()).toEqual(['upload created c.txt', 'user deleted top.txt']);
  expect(await news()).toEqual([]);
});

test('a cursor misses nothing that happened while the server was down, or says to start over', async () => {
  const first = testFiles();
  first.put({ 'box/a.txt': 'a', 'b.txt': 'b' });
  const early = first.workspace.catalogue.feed.read(undefined).cursor;
  const { cursor, catalogue } = await following(first);
  expect(catalogue.feed.read(early).changes).toBeUndefined();
  await first.close();
  first.sh('mv box crate; rm crate/a.txt; echo more >> b.txt');

  const second = await following(testFiles({}, testCoreDeps(first.layout.dir)), cursor);
  expect(await second.news()).toEqual([
    'outside moved box to crate',
    'outside changed b.txt',
    'outside deleted crate/a.txt',
  ]);
  await second.history.tidy(Date.now() + 100 * 24 * 60 * 60_000);
  expect(second.catalogue.feed.read(cursor).changes).toBeUndefined();
  second.sh('rm b.txt');
  expect(await second.news()).toEqual(['outside deleted b.txt']);
});

test('renaming a folder rewrites no row of its files, and keeps an upload that landed first', async () => {
  const { catalogue, database, put, news, idOf } = await following();
  const { entries } = catalogue;
  const notes = Array.from({ length: 100 }, (_, nth) => `box/deep/${nth}.txt`);
  put({ ...Object.fromEntries(notes.map((path) => [path, path])), 'box 2/beside.txt': '' });
  await news();
  const id = idOf('box/deep/7.txt');
  const upload = catalogue.note(p('crate/deep/new.txt'), {
    version: 'v',
    size: 0,
    hash: 'h',
    blocks: [],
  });
  const written = database.prepare<[], number>('SELECT total_changes()').pluck();
  const before = written.get()!;

  entries.move(p('box'), p('crate'));

  expect(written.get()! - before).toBeLessThan(10);
  expect([idOf('crate/deep/7.txt'), idOf('crate/deep/new.txt')]).toEqual([id, upload]);
  expect([entries.below(p('box')), entries.below(p('crate')).length]).toEqual([[], 102]);
  expect(idOf('box 2/beside.txt')).toBeDefined();
  await news();
  expect(entries.unlistedFolders()).toEqual([]);
});

test('a file is complete once it has rested, nobody holds it open and it has its final name', async () => {
  const { workspace, catalogue, put, at, news, idOf } = await following();
  const names = ['rested.csv', 'held.csv', 'saved.csv', 'big.zip.crdownload'];
  put({ 'rested.csv': 'a', 'big.zip.crdownload': 'b' });
  const writer = spawn('sh', ['-c', 'exec 3> "$0"; echo open; exec cat', at('held.csv')]);
  onTestFinished(() => void writer.kill());
  await once(writer.stdout, 'data');
  await workspace.write(p('saved.csv'), Buffer.from('c'), USER);
  await news();
  const complete = async () =>
    (await catalogue.completeAmong(names.map((name) => idOf(name)!))).map(({ path }) => path);
  vi.useFakeTimers({ toFake: ['Date'], now: fs.statSync(at('held.csv')).ctimeMs });
  onTestFinished(() => void vi.useRealTimers());
  expect(await complete()).toEqual(['saved.csv']);

  vi.setSystemTime(Date.now() + 60_000);
  expect(await complete()).toEqual(['rested.csv', 'saved.csv']);
  writer.stdin.end();
  await once(writer, 'exit');
  expect(await complete()).toEqual(['rested.csv', 'held.csv', 'saved.csv']);
});

test('a folder whose move is recorded is not scanned again', async () => {
  const lstatSync = vi.fn(nodeDisk.lstatSync);
  const core = testCoreDeps(undefined, { disk: { ...nodeDisk, lstatSync } as Disk });
  const { checkpoints, turnOf, put, sh, news } = await following(testFiles({}, core));
  put(Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`box/${n % 5}/${n}`, `${n}`])));
  const { runId } = await turnOf('mkdir old; mv box old/crate');
  await news();
  lstatSync.mockClear();
  await checkpoints.undo(runId);
  await news();
  expect(lstatSync.mock.calls.length).toBeLessThan(50);
  sh('printf later > box/4/4; touch box/4/new');
  expect((await news())?.sort()).toEqual(['outside changed box/4/4', 'outside created box/4/new']);
});

test('no change is missed in a folder while an undo moves it', async () => {
  const { checkpoints, workspace, turnOf, put, sh, news } = await following();
  put({ 'box/1/1': '1', 'box/2/2': '2', 'box/3/3': '3' });
  const { runId } = await turnOf('mkdir old; mv box old/crate');
  await news();
  const move = workspace.move.bind(workspace);
  vi.spyOn(workspace, 'move').mockImplementation(async (...values) => {
    sh('printf heard > old/crate/1/1');
    await workspace.catalogue.catchUp();
    sh('printf before > old/crate/2/2; mkdir old/crate/new');
    return move(...values).finally(() => sh('printf after > box/3/3'));
  });

  await checkpoints.undo(runId);

  await news();
  const known = workspace.catalogue.entries.below(p('box'));
  expect(
    Object.fromEntries(known.map(({ path, state }) => [path, state.kind === 'file' && state.size])),
  ).toMatchObject({ 'box/1/1': 5, 'box/2/2': 6, 'box/3/3': 5, 'box/new': false });
});

test('folders that move into and out of each other at once are all still watched', async () => {
  const { put, sh, news } = await following();
  put({ 'a/b/1': '1', 'c/2': '2' });
  await news();
  sh('mv a/b out; mv a moved; mv c moved/b');
  await news();
  sh('touch out/x moved/y moved/b/z');
  expect((await news())?.sort()).toEqual(
    ['moved/b/z', 'moved/y', 'out/x'].map((path) => `outside created ${path}`),
  );
});
