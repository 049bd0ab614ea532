import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { LIMITS, MiB } from '#protocol/limits';
import { foundationOnTwoMounts, testFiles } from '../../tests/support/files';
import { testCoreDeps } from '../../tests/support/core-deps';
import { nodeDisk } from '../storage/disk';
import { USER } from './authors';
import { parsePath as p } from './path';
import { readText } from './text/text-files';

const bytes = (text: string) => Buffer.from(text);

describe.each([
  ['on one mount', () => testCoreDeps()],
  ['on another mount than the state folder', foundationOnTwoMounts],
])('a workspace %s', (_where, core) => {
  test('takes a write with its folders, and keeps the permissions of what it replaces', async () => {
    const { workspace, at, tree } = testFiles({}, core());
    await workspace.write(p('src/bin/run.sh'), bytes('one'), USER);
    fs.chmodSync(at('src/bin/run.sh'), 0o750);
    const written = await workspace.write(p('src/bin/run.sh'), bytes('two'), USER);
    expect(tree()).toEqual({ 'src/': '', 'src/bin/': '', 'src/bin/run.sh': 'two' });
    expect(fs.statSync(at('src/bin/run.sh')).mode & 0o777).toBe(0o750);
    expect(await workspace.stat(written.path)).toEqual(written);
  });

  test('U4 takes staged files, and replaces nothing', async () => {
    const { workspace, layout, put, tree } = testFiles({}, core());
    put({ 'temp/taken.txt': 'old' });
    const source = join(layout.state, 'staged');
    fs.writeFileSync(source, 'new');
    const staged = ['taken.txt', 'free.txt'].map((name) => ({ source, name }));
    const outcomes = await workspace.adopt(p('temp'), staged, { kind: 'upload' });
    expect(outcomes[0]).toMatchObject({ code: 'name-taken' });
    expect(outcomes[1]).toEqual(await workspace.stat(p('temp/free.txt')));
    expect(tree()).toEqual({ 'temp/': '', 'temp/taken.txt': 'old', 'temp/free.txt': 'new' });
  });

  test('keeps the old file, and no part of the new, when a write breaks off', async () => {
    const { workspace, layout, put, tree } = testFiles({}, core());
    put({ 'a.txt': 'old' });
    async function* broken() {
      yield bytes('half');
      throw new Error('The link was cut');
    }
    await expect(workspace.write(p('a.txt'), broken(), USER)).rejects.toThrow('The link was cut');
    expect(tree()).toEqual({ 'a.txt': 'old' });
    expect(fs.readdirSync(join(layout.state, 'writes'))).toEqual([]);
  });

  test('C5 lets one of several writers of the same version win', async () => {
    const { workspace, put, read, versionOf } = testFiles({}, core());
    put({ 'a.txt': 'old' });
    const version = await versionOf('a.txt');
    const results = await Promise.allSettled(
      ['0', '1', '2'].map((text) => workspace.write(p('a.txt'), bytes(text), USER, { version })),
    );
    const winners = results.flatMap(({ status }, nth) => (status === 'fulfilled' ? `${nth}` : []));
    expect(winners).toEqual([read('a.txt')]);
  });
});

test('says that the disk is full', async () => {
  const open: typeof nodeDisk.open = (path, flags) =>
    flags === 'wx'
      ? Promise.reject(Object.assign(new Error('write'), { code: 'ENOSPC' }))
      : nodeDisk.open(path, flags);
  const { workspace } = testFiles({}, testCoreDeps(undefined, { disk: { ...nodeDisk, open } }));
  await expect(workspace.write(p('a.txt'), bytes('a'), USER)).rejects.toMatchObject({
    code: 'disk-full',
  });
});

test('hides, then removes, what a crash left of a write', async () => {
  const { workspace, put, tree } = testFiles({ watch: false });
  put({ [`.holdall-partial-${'0'.repeat(48)}`]: 'half', 'a.txt': 'a' });
  expect(await workspace.list(p(''))).toMatchObject([{ name: 'a.txt' }]);
  expect(tree()).toEqual({ 'a.txt': 'a' });
});

test('finds a file by the name that a person would type, unless two fit', async () => {
  const { workspace, put } = testFiles();
  const stored = ['Cafe\u0301/Re\u0301sume\u0301.txt', 'Shot 9.41\u202fAM.png', 'A.csv', 'a.csv'];
  put(Object.fromEntries(stored.map((name) => [name, name])));
  const find = async (typed: string) => (await workspace.find(p(typed)))?.entry.path;
  expect(await find('café/résumé.txt')).toBe(stored[0]);
  expect(await find('Shot 9.41 AM.png')).toBe(stored[1]);
  expect([await find('A.csv'), await find('a.csv')]).toEqual(['A.csv', 'a.csv']);
  expect(await find('a.CSV')).toBeUndefined();
});

test('U6 an old name leads to the file, through a restart, until any program reuses it', async () => {
  const first = testFiles();
  first.put({ 'temp/old.txt': 'a' });
  await first.workspace.move(p('temp/old.txt'), p('temp/new.txt'), USER, { redirect: true });
  await first.workspace.move(p('temp/new.txt'), p('docs/new.txt'), USER);
  await first.close();

  const { workspace, watcher, put, at } = testFiles({}, testCoreDeps(first.layout.dir));
  expect(await workspace.find(p('temp/old.txt'))).toMatchObject({
    via: 'redirect',
    entry: { path: 'docs/new.txt' },
  });
  await watcher!.settle();
  put({ 'temp/old.txt': 'a stranger' });
  await workspace.catalogue.catchUp();
  fs.rmSync(at('temp/old.txt'));
  expect(await workspace.find(p('temp/old.txt'))).toBeUndefined();
});

test('a huge line, a pipe, a loop of links and a name that is not UTF-8 get bounded answers', async () => {
  const { workspace, trash, put, at } = testFiles();
  put({ 'line.txt': Buffer.alloc(50 * MiB, 'x') });
  execFileSync('mkfifo', [at('pipe')]);
  fs.symlinkSync('loop', at('loop'));
  fs.writeFileSync(Buffer.concat([bytes(at('caf')), Buffer.of(0xe9)]), 'legacy');

  const [legacy, ...rest] = (await workspace.list(p(''))).sort((a, b) =>
    a.name < b.name ? -1 : 1,
  );
  expect(rest.map(({ name, kind }) => `${name} ${kind}`)).toEqual([
    'line.txt file',
    'loop other',
    'pipe other',
  ]);
  const line = await readText(workspace, p('line.txt'));
  expect([line.text.length, line.truncated]).toEqual([LIMITS.textBytes, true]);
  await expect(readText(workspace, p('pipe'))).rejects.toThrow('a pipe, socket or device');
  await expect(readText(workspace, p('loop'))).rejects.toThrow('a loop of links');
  expect((await readText(workspace, p(legacy!.path))).text).toBe('legacy');

  await workspace.move(p(legacy!.path), p('café'), USER);
  for (const name of ['pipe', 'loop', 'line.txt']) await trash.put(p(name), USER, 'deleted');
  expect(fs.readdirSync(at(''))).toEqual(['café']);
});

test('U8 a staged file that must be copied to another mount is refused if it cannot fit', async () => {
  const statfs = () => Promise.resolve({ blocks: 100, bavail: 3, bsize: 1 });
  const disk = { ...nodeDisk, statfs } as unknown as Disk;
  const { workspace, layout, tree } = testFiles({}, { ...foundationOnTwoMounts(), disk });
  const source = join(layout.state, 'staged');
  fs.writeFileSync(source, 'new');
  const outcomes = await workspace.adopt(p('temp'), [{ source, name: 'a' }], { kind: 'upload' });
  expect(outcomes).toMatchObject([{ code: 'disk-full' }]);
  expect(tree()).toEqual({ 'temp/': '' });
});
