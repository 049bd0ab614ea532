import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { scratchFolder, testCoreDeps } from '../../tests/support/core-deps';
import { testFiles } from '../../tests/support/files';
import { parsePath as p } from '../workspace/path';

/**
 * What the first release stored after three turns, and after `old/` and `binned.txt` were deleted:
 *
 *     first    echo second > report.txt; rm -r box
 *     second   echo third > report.txt; echo made > made.txt
 *     undone   echo spoilt > kept.txt, and then its undo
 */
function openReleased(archive = 'history-1.tar.gz') {
  const dir = scratchFolder();
  execFileSync('tar', ['-xzf', `tests/formats/${archive}`, '-C', dir]);
  // The archive grows older, and nothing in it may expire.
  return testFiles({ watch: false, trashDays: Infinity }, testCoreDeps(dir));
}

test("the first release's turns can be undone, and one that was undone stays so", async () => {
  const { checkpoints, tree, at } = openReleased();
  expect((await checkpoints.changesOf('undone')).undo).toMatchObject({ restored: ['kept.txt'] });
  expect((await checkpoints.preview('first')).later?.turns).toMatchObject([{ runId: 'second' }]);

  expect((await checkpoints.undo('first', { later: ['second'] })).skipped).toEqual([]);

  expect(tree()).toEqual({
    'box/': '',
    'box/empty/': '',
    'box/large.bin': 'large\n'.repeat(50_000),
    'box/link': '-> large.bin',
    'kept.txt': 'kept\n',
    'report.txt': 'first\n',
  });
  expect(fs.statSync(at('box/large.bin')).mode & 0o777).toBe(0o640);
});

test("the first release's checkpoints and trash are versions, and all go into the one store", async () => {
  const { versions, history, trash, textsOf, read, layout } = openReleased();
  await history.storeTrash();
  expect(fs.readdirSync(layout.trash)).toEqual([]);
  expect(await textsOf('report.txt')).toEqual(['third\n', 'second\n', 'first\n']);
  expect(await textsOf('kept.txt')).toEqual(['kept\n', 'spoilt\n', 'kept\n']);
  expect(await textsOf('old/letter.txt')).toEqual(['letter\n']);
  expect((await trash.list('large')).found).toMatchObject([{ path: 'box/large.bin' }]);

  await versions.restore((await versions.list(p('binned.txt')))[0]!.id);
  await trash.restore(trash.items().find(({ path }) => path === 'old')!.id);
  expect([read('binned.txt'), read('old/letter.txt')]).toEqual(['binned\n', 'letter\n']);
});

test("the second release's uploads keep their ids, and its turns and last-seen files are taken over", async () => {
  const { workspace, checkpoints, sh, tree, textsOf } = openReleased(
    'server-2-browser-2/agents.tar.gz',
  );
  const sales = tree()['temp/sales.csv'];
  sh('echo edited while it was down > temp/sales.csv');
  expect(await textsOf('temp/sales.csv')).toEqual(['edited while it was down\n', sales]);
  expect(await workspace.locate('6189cb74b4691772ad62a10c')).toMatchObject({
    path: 'temp/half.bin',
  });
  const [turn] = checkpoints.list();
  expect(await checkpoints.undo(turn!.runId)).toMatchObject({
    removed: ['total.txt'],
    skipped: [],
  });
});
