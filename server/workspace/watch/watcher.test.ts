import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { foundationOnTwoMounts, testFiles } from '../../../tests/support/files';
import { USER } from '../authors';
import { parsePath as p } from '../path';

async function watching(files = testFiles()) {
  const { heard, watcher, at } = files;
  files.put({ 'docs/deep/a.txt': 'a', 'docs/b.txt': 'b' });
  await watcher!.settle();
  await expect.poll(() => heard.length).toBeGreaterThan(0);
  const notices = () => heard.filter((notice) => notice.topic === 'files');
  return {
    ...files,
    moves: () => notices().flatMap(({ moves }) => moves),
    /** Runs a shell command, and waits until each of `folders` is said to have changed. */
    async expectNotice(command: string, folders: string[]) {
      heard.length = 0;
      execFileSync('sh', ['-c', command], { cwd: at('') });
      const named = () => notices().flatMap((notice) => notice.folders ?? folders);
      await expect.poll(named).toEqual(expect.arrayContaining(folders));
    },
  };
}

test('tells which folders any program changed, in new and renamed folders too', async () => {
  const { expectNotice } = await watching();
  await expectNotice('echo more >> docs/deep/a.txt', ['docs/deep']);
  await expectNotice('mkdir -p new/er && echo c > new/er/c.txt', ['', 'new', 'new/er']);
  await expectNotice('mv new moved', ['', 'moved', 'moved/er']);
  await expectNotice('echo more >> moved/er/c.txt', ['moved/er']);
  await expectNotice('rm -r docs && mkdir -p docs/deep', ['', 'docs', 'docs/deep']);
  await expectNotice('touch docs/deep/d.txt', ['docs/deep']);
});

test('watches a workspace on another mount', async () => {
  const { expectNotice } = await watching(testFiles({}, foundationOnTwoMounts()));
  await expectNotice('rm docs/b.txt', ['docs']);
});

test('goes on after the whole workspace is replaced', async () => {
  const { expectNotice, watcher } = await watching();
  await expectNotice('cd .. && mv vfs old && mkdir -p vfs/fresh', ['']);
  await watcher!.settle();
  await expectNotice('touch fresh/a.txt', ['fresh']);
});

test('keeps a folder that is open through a link live', async () => {
  const { expectNotice, workspace, changeNotices } = await watching();
  await expectNotice('ln -s docs/deep latest', ['']);
  changeNotices.alias(p('latest'), await workspace.root.resolve(p('latest')));
  await expectNotice('touch docs/deep/c.txt', ['docs/deep', 'latest']);
});

test('reports a rename, so that the viewer can follow, whoever made it', async () => {
  const { workspace, moves, at } = await watching();
  await workspace.move(p('docs'), p('papers'), USER);
  await expect.poll(moves).toEqual([{ from: 'docs', to: 'papers' }]);
  fs.renameSync(at('papers/deep/a.txt'), at('top.txt'));
  await expect.poll(moves).toContainEqual({ from: 'papers/deep/a.txt', to: 'top.txt' });
});

test('says so, and polls, when the system has no watches left', async () => {
  const watch = () => {
    throw Object.assign(new Error('watch'), { code: 'ENOSPC' });
  };
  const { expectNotice, watcher } = await watching(testFiles({ watch }));
  expect(watcher!.warning).toContain('fs.inotify.max_user_watches');
  expect(await watcher!.settle()).toBe(false);
  await expectNotice('touch docs/deep/c.txt && touch -d 2001-01-01 docs/deep', ['docs/deep']);
});

test('misses nothing when a burst overflows the queue of events', async () => {
  const { workspace, at } = await watching(testFiles({}, foundationOnTwoMounts()));
  await workspace.findByName('', 1);
  // Events alternate, or the kernel would merge them.
  for (let n = 0; n < 17_000; n++)
    fs.chmodSync(at(n % 2 ? 'docs/b.txt' : 'docs/deep/a.txt'), 0o644);
  fs.writeFileSync(at('last.txt'), '');
  expect((await workspace.findByName('last', 1)).entries).toMatchObject([{ path: 'last.txt' }]);
});
