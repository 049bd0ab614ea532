import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { KiB, MiB } from '#protocol/limits';
import { testCoreDeps } from '../../tests/support/core-deps';
import { testFiles } from '../../tests/support/files';
import { nodeDisk, type Disk } from '../storage/disk';
import { Space } from '../uploads/space';
import { USER } from '../workspace/authors';
import { parsePath as p } from '../workspace/path';
import { indexPath } from './index-database';

const DAY = 24 * 60 * 60_000;
const NO_REFLINKS: Disk = {
  ...nodeDisk,
  copyFile: (from, to, mode) =>
    mode === fs.constants.COPYFILE_FICLONE_FORCE
      ? Promise.reject(new Error('ENOTSUP'))
      : nodeDisk.copyFile(from, to),
};

test('versions of a large file share their blocks, also past a lost index and an eviction', async () => {
  const first = testFiles({}, testCoreDeps(undefined, { disk: NO_REFLINKS }));
  const original = randomBytes(21 * MiB);
  first.put({ 'big.bin': original });
  const edit = (at: number) =>
    `printf "${at}-" | dd of=big.bin bs=1 seek=${at} conv=notrunc status=none`;
  const turns = [];
  for (const at of [20 * MiB, 20 * MiB + 20]) turns.push((await first.turnOf(edit(at))).runId);
  expect((await first.history.use()).bytes).toBe(23 * MiB);
  await first.close();
  fs.writeFileSync(indexPath(first.layout), Buffer.alloc(4096, 'damage'));

  const { history, checkpoints, at, layout } = testFiles(
    {},
    testCoreDeps(first.layout.dir, { disk: NO_REFLINKS }),
  );
  expect((await checkpoints.undo(turns[0]!, { later: [turns[1]!] })).skipped).toEqual([]);
  expect(fs.readFileSync(at('big.bin')).equals(original)).toBe(true);
  await history.recorder.fill();
  await history.trash.empty();
  await history.setBudget(22 * MiB);
  expect(await history.use()).toMatchObject({ bytes: 22 * MiB, uncopied: { files: 0 } });
  expect(fs.readdirSync(`${layout.checkpoints}/blocks`)).toHaveLength(7);
});

test('large files in the trash share their blocks too, and come back as they were', async () => {
  const first = testFiles({ watch: false }, testCoreDeps(undefined, { disk: NO_REFLINKS }));
  const start = randomBytes(16 * MiB);
  const contents = ['one', 'two', 'end'].map((end) =>
    Buffer.concat([start, Buffer.alloc(4 * MiB, end)]),
  );
  for (const content of contents) {
    first.put({ 'big.bin': content });
    first.sh('chmod 640 big.bin; touch -d 2020-02-02 big.bin');
    await first.trash.put(p('big.bin'), USER, 'deleted');
  }
  expect(first.history.budget.bytes).toBe(60 * MiB);
  await first.history.storeTrash(undefined, Date.now() + DAY);
  expect([first.history.budget.bytes, fs.readdirSync(first.layout.trash)]).toEqual([28 * MiB, []]);
  await first.history.clear();
  await first.history.setBudget(0);
  await first.close();

  const { trash, history, versions, at, layout } = testFiles({}, testCoreDeps(first.layout.dir));
  await trash.reconcile();
  expect(await versions.list(p('big.bin'))).toHaveLength(3);
  await trash.restore(trash.items()[1]!.id);
  expect(fs.readFileSync(at('big.bin')).equals(contents[1]!)).toBe(true);
  const { mode, mtime } = fs.statSync(at('big.bin'));
  expect([mode & 0o777, mtime.getFullYear()]).toEqual([0o640, 2020]);
  await trash.empty();
  expect(history.budget.bytes).toBe(0);
  expect(fs.readdirSync(`${layout.checkpoints}/blocks`)).toEqual([]);
}, 60_000);

test('edits of a large file cost neither a small version nor the only copy of a deleted file', async () => {
  const size = 200 * KiB;
  const { put, turnOf, textsOf, history } = testFiles();
  await history.setBudget(3.5 * size);
  put({ 'thesis.txt': 'years of research', 'notes.txt': 'one', 'big.bin': randomBytes(size) });
  await turnOf('rm thesis.txt; printf two > notes.txt');
  for (let n = 0; n < 5; n++) await turnOf(`head -c ${size} /dev/urandom > big.bin`);
  expect(await textsOf('thesis.txt')).toEqual(['years of research']);
  expect(await textsOf('notes.txt')).toEqual(['two', 'one']);
  expect(history.warning).toBeUndefined();
});

test.each([0, DAY])(
  'the trash shares the budget, and a last copy goes only days after the owner was told (%i ms on)',
  async (later) => {
    const size = 200 * KiB;
    const { put, turnOf, trash, history } = testFiles();
    const trashed = () => trash.items().map(({ path }) => path);
    await history.setBudget(2.5 * size);
    put({ 'old/film.mov': randomBytes(size), 'letter.txt': 'Dear' });
    await turnOf('true');
    for (const path of ['letter.txt', 'old']) await trash.put(p(path), USER, 'deleted');
    await history.storeTrash(undefined, Date.now() + later);
    put({ 'a.bin': randomBytes(size) });
    await turnOf('true');
    expect(await history.use()).toMatchObject({
      bytes: 2 * size + (later ? 4 : 8),
      uncopied: { files: 0 },
    });
    expect(history.warning).toBeUndefined();

    put({ 'b.bin': randomBytes(size) });
    await turnOf('true');
    expect(history.warning).toContain('for good: old.');
    expect(trashed()).toEqual(['old', 'letter.txt']);

    vi.setSystemTime(Date.now() + 4 * DAY);
    onTestFinished(() => void vi.useRealTimers());
    await history.recorder.fill();
    expect(trashed()).toEqual(['letter.txt']);
    expect([history.warning, (await history.use()).uncopied.files]).toEqual([undefined, 0]);
  },
);

test('an upload that is refused for room names the history', async () => {
  const { put, turnOf, history, ...core } = testFiles();
  put({ 'a.txt': 'a'.repeat(5000) });
  await turnOf('rm a.txt');
  await expect(new Space(core, history).claim(2 ** 60)).rejects.toThrow(
    /free\. The history and the trash take 5/,
  );
});

test('what is removed for good is nowhere in the state folder', async () => {
  const { put, turnOf, trash, history, layout } = testFiles();
  const holders = (word: string) =>
    execFileSync('sh', ['-c', `grep -rl ${word} . || :`], { cwd: layout.state, encoding: 'utf8' });
  const padded = (word: string) =>
    [0, 3000, 50_000, 200_000].map(
      (n) => [`${word[0]!.toLowerCase()}/${n}`, word + ' '.repeat(n) + word] as const,
    );
  put(
    Object.fromEntries([...['EDITED1', 'REMOVED1', 'BINNED1'].flatMap(padded), ['kept', 'stays']]),
  );
  await turnOf('rm -r r; for f in e/*; do echo new > $f; done');
  await trash.put(p('b'), USER, 'deleted');
  for (const word of ['EDITED1', 'REMOVED1', 'BINNED1']) expect(holders(word)).not.toBe('');

  await history.storeTrash(undefined, Date.now() + DAY);
  await trash.remove(trash.items()[0]!.id);
  expect(holders('BINNED1')).toBe('');
  expect((await trash.list()).found).toHaveLength(4);
  await trash.empty();
  expect([holders('REMOVED1'), (await trash.list()).found]).toEqual(['', []]);
  await history.clear();
  expect(holders('EDITED1')).toBe('');
  expect(holders('stays')).not.toBe('');
});

test('a deleted folder without copies does not fill the disk on its way into the store', async () => {
  const { put, trash, history, layout } = testFiles({ watch: false });
  put({ 'films/a': randomBytes(200 * KiB), 'films/b': randomBytes(200 * KiB) });
  const id = await trash.put(p('films'), USER, 'deleted');
  vi.spyOn(history.budget, 'spareDisk').mockImplementation(
    async () => 300 * KiB - history.blobs.bytes,
  );

  await history.storeTrash(undefined, Date.now() + DAY);

  expect([history.blobs.bytes, fs.readdirSync(layout.trash)]).toEqual([0, [id]]);
});
