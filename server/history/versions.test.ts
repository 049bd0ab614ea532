import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { KiB, MiB } from '#protocol/limits';
import { testCoreDeps } from '../../tests/support/core-deps';
import { testFiles } from '../../tests/support/files';
import { checkHistory } from '../commands/doctor/doctor';
import { HTTP, USER } from '../workspace/authors';
import { parsePath as p } from '../workspace/path';
import { indexPath } from './index-database';

test('a file has a version for each change, whoever made it, and Restore loses none', async () => {
  const { put, sh, read, turnOf, textsOf, versions, workspace } = testFiles();
  const authors = async () => (await versions.list(p('b.txt'))).map(({ by }) => by);
  put({ 'a.txt': 'found' });
  await turnOf('printf agent > a.txt');
  await workspace.write(p('a.txt'), Buffer.from('editor'), USER);
  await workspace.move(p('a.txt'), p('b.txt'), USER);
  await workspace.write(p('b.txt'), Buffer.from('script'), HTTP);
  sh('printf cron > b.txt');
  expect(await authors()).toEqual(['outside', 'http', 'user', 'agent', 'unknown']);

  const agents = (await versions.list(p('b.txt')))[3]!;
  expect(agents).toMatchObject({ formerPath: 'a.txt', size: 5 });
  sh('printf unseen > b.txt');
  await versions.restore(agents.id);

  expect(read('b.txt')).toBe('agent');
  expect((await textsOf('b.txt')).join()).toBe('agent,unseen,cron,script,editor,agent,found');
});

test.each([
  ['a link', 'ln -s other.txt box/a.txt', 'box/a (2).txt'],
  ['a link that leads outside', 'ln -s /nowhere box/a.txt', 'box/a (2).txt'],
  ['a folder', 'mkdir box/a.txt', 'box/a (2).txt'],
  ['a file in place of its folder', 'mv box/other.txt x; rmdir box; mv x box', 'a.txt'],
])('a file that gave way to %s is found, and restored beside it', async (_, script, path) => {
  const { put, tree, turnOf, textsOf, versions, trash } = testFiles();
  put({ 'box/a.txt': 'mine', 'box/other.txt': 'other' });
  await turnOf(`rm box/a.txt; ${script}`);
  const before = tree();
  expect(await textsOf('box/a.txt')).toEqual(['mine']);
  expect((await trash.list('A.TXT')).found).toMatchObject([{ path: 'box/a.txt' }]);
  const [deleted] = await versions.list(p('box/a.txt'));
  expect(await versions.restore(deleted!.id)).toMatchObject({ path });
  expect(tree()).toEqual({ ...before, [path]: 'mine' });
});

test('what the owner removes from the trash goes with all its versions', async () => {
  const { put, turnOf, textsOf, trash, history } = testFiles();
  put({ 'secret.txt': 'one' });
  await turnOf('printf two > secret.txt');
  await trash.put(p('secret.txt'), USER, 'deleted');
  expect(await textsOf('secret.txt')).toEqual(['two', 'one']);
  await trash.empty();
  expect(await textsOf('secret.txt')).toEqual([]);
  expect((await history.use()).bytes).toBe(0);
});

test('a file that is replaced while nothing can be logged is still a version', async () => {
  const { put, sh, textsOf, workspace, database } = testFiles();
  put({ 'a.txt': 'logged' });
  await textsOf('a.txt');
  database.exec(`CREATE TRIGGER full BEFORE INSERT ON history BEGIN SELECT RAISE(FAIL, ''); END`);
  sh('printf unlogged > a.txt');
  await workspace.write(p('a.txt'), Buffer.from('saved'), USER);
  database.exec('DROP TRIGGER full');
  expect(await textsOf('a.txt')).toEqual(['saved', 'unlogged', 'logged']);
});

describe('no file goes without a copy unnoticed', () => {
  test('a file over 256 MiB has one, and so has a small one that comes after it', async () => {
    const { put, at, read, turnOf, checkpoints } = testFiles();
    put({ 'film.mov': 'start' });
    fs.truncateSync(at('film.mov'), 257 * MiB);
    await turnOf('true');
    put({ 'temp/sales.csv': 'a,b\n'.repeat(MiB) });
    const { runId } = await turnOf('rm film.mov; echo edited > temp/sales.csv');
    expect((await checkpoints.undo(runId)).skipped).toEqual([]);
    expect(fs.statSync(at('film.mov')).size).toBe(257 * MiB);
    expect(read('temp/sales.csv')).toHaveLength(4 * MiB);
  });

  test('old versions go before the only copy of a present file', async () => {
    const size = 200 * KiB;
    const { put, turnOf, versions, history } = testFiles();
    await history.setBudget(3 * size);
    put({ 'a.bin': randomBytes(size) });
    for (const script of [`head -c ${size} /dev/urandom > a.bin`, 'touch b']) await turnOf(script);
    put({ 'c.bin': randomBytes(size), 'd.bin': randomBytes(size) });
    const permit = vi.fn();
    await turnOf('true', { permit });
    expect(permit).not.toHaveBeenCalled();
    expect(await versions.list(p('a.bin'))).toMatchObject([{ current: true }]);
    expect(await history.use()).toMatchObject({ bytes: 3 * size, uncopied: { files: 0 } });
  });

  test('without room a command asks first, and "always" holds until the budget is set', async () => {
    const { put, read, turnOf, history } = testFiles();
    await history.setBudget(4);
    put({ 'film.mov': 'too large' });
    const deny = () => Promise.reject(new Error('Denied'));
    await expect(turnOf('rm film.mov', { permit: deny })).rejects.toThrow('Denied');
    expect(read('film.mov')).toBe('too large');

    const permit = vi.fn().mockResolvedValue('always');
    await turnOf('true', { permit });
    await turnOf('true', { permit });
    expect(permit.mock.calls).toMatchObject([[{ detail: expect.stringContaining('film.mov') }]]);
    await history.setBudget(5);
    await turnOf('true', { permit });
    expect(permit).toHaveBeenCalledTimes(2);
  });

  test('nothing that a running turn may need is swept or cleared', async () => {
    const { put, sh, read, beginTurn, checkpoints, history } = testFiles();
    put({ 'a.txt': 'precious' });
    const turn = beginTurn();
    await turn.command(async () => {
      sh('rm a.txt');
      await history.tidy();
      await history.catalogue.catchUp();
      await history.clear();
      await history.setBudget(0);
    });
    await turn.finish();
    await checkpoints.undo(turn.runId);
    expect(read('a.txt')).toBe('precious');
  });
});

test('a damaged index is set aside and reported, and commands and undo go on', async () => {
  const first = testFiles();
  const { layout } = first;
  first.put({ 'large.bin': 'L'.repeat(200 * KiB), 'a.txt': 'small' });
  const earlier = await first.turnOf('rm large.bin');
  await first.close();
  const index = fs.openSync(indexPath(layout), 'r+');
  fs.writeSync(index, Buffer.alloc(6 * 4096, 'damage'), 0, undefined, 4096);
  fs.closeSync(index);
  expect(checkHistory(layout)).toMatchObject({
    works: false,
    detail: expect.stringContaining('is damaged'),
  });

  const { turnOf, checkpoints, history, tree } = testFiles({}, testCoreDeps(layout.dir));
  const permit = vi.fn();
  const later = await turnOf('rm a.txt', { permit });
  for (const { runId } of [later, earlier]) await checkpoints.undo(runId);

  expect(permit).not.toHaveBeenCalled();
  expect(tree()).toEqual({ 'large.bin': 'L'.repeat(200 * KiB), 'a.txt': 'small' });
  const { damage } = await history.use();
  const kept = /\.agents\S+\.db/.exec(damage ?? '')?.[0];
  expect(fs.readFileSync(`${layout.dir}/${kept}`, 'latin1')).toContain('damagedamage');
  expect(checkHistory(layout)).toEqual({ works: false, detail: damage });
});
