import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { TurnChanges } from '#protocol/history';
import { KiB } from '#protocol/limits';
import { foundationOnTwoMounts, testFiles } from '../../tests/support/files';
import { testCoreDeps } from '../../tests/support/core-deps';
import { nodeDisk, type Disk } from '../storage/disk';
import { USER } from '../workspace/authors';
import { TICK_MS } from '../workspace/catalogue/file-state';
import type { FilesOptions } from '../open-files';
import { parsePath as p } from '../workspace/path';

/** As in a large workspace, where only what the watcher reports is looked at. */
const WATCHED = { fullScanBelow: 0 };

function setUp(options: FilesOptions = WATCHED, core = testCoreDeps()) {
  const files = testFiles(options, core);
  return {
    ...files,
    async upload(name: string, content: string) {
      const source = join(files.layout.state, 'staged');
      fs.writeFileSync(source, content);
      await files.workspace.adopt(p('temp'), [{ source, name }], { kind: 'upload' });
      fs.rmSync(source);
    },
  };
}

function summary({ changes }: TurnChanges) {
  return changes.map(({ change, path, uncertain }) => `${change} ${path}${uncertain ? '?' : ''}`);
}

describe.each([
  ['in a small workspace', {}, () => testCoreDeps()],
  ['in a large workspace', WATCHED, () => testCoreDeps()],
  ['with no watcher', { watch: false as const }, () => testCoreDeps()],
  ['across mounts', WATCHED, foundationOnTwoMounts],
])('%s', (_where, options, core) => {
  test('`rm -r` and a rewrite are undone byte for byte, and an upload during them stays', async () => {
    const { put, at, sh, tree, upload, beginTurn, checkpoints, trash } = setUp(options, core());
    put({ 'data/raw/big.bin': randomBytes(300 * KiB), 'data/run.sh': 'exit', 'a.txt': 'one\n' });
    sh('mkdir data/empty && ln -s run.sh data/link && chmod 750 data/run.sh');
    const before = tree();

    const turn = beginTurn();
    await turn.command(async () => {
      sh('rm -r data && echo two > a.txt');
      await upload('photo.jpg', 'pixels');
      sh('mkdir out && echo chart > out/chart.png');
    });
    expect(summary(await turn.finish())).toEqual([
      'changed a.txt',
      'deleted data/empty',
      'deleted data/link',
      'deleted data/run.sh',
      'created out/chart.png',
      'deleted data/raw/big.bin',
    ]);

    const result = await checkpoints.undo(turn.runId);
    expect(result).toMatchObject({ removed: ['out/chart.png'], skipped: [] });
    expect(result.restored).toHaveLength(5);
    expect(tree()).toEqual({ ...before, 'temp/': '', 'temp/photo.jpg': 'pixels' });
    expect(fs.statSync(at('data/run.sh')).mode & 0o777).toBe(0o750);
    expect(trash.items().map(({ path }) => path)).toEqual(['a.txt', 'out']);
  });
});

test('any run of shell commands is undone exactly', async () => {
  const { put, sh, tree, at, beginTurn, checkpoints } = setUp();
  const path = fc.constantFrom('a', 'b', 'd', 'd/a', 'd/e', 'd/e/a', 'n', 'n/a');
  const templates = [
    'rm -r X',
    'mv X Y',
    'cp -R X Y',
    'mkdir -p X',
    'echo Y >> X',
    'ln -s a X',
    ': > X',
  ];
  const line = fc
    .tuple(fc.constantFrom(...templates), path, path)
    .map(([template, x, y]) => `(${template.replace('X', x).replace('Y', y)}) 2>&-; `);
  const script = fc
    .array(line, { minLength: 1, maxLength: 5 })
    .map((lines) => `${lines.join('')}:`);
  put({ a: '1', b: '2', 'd/a': '3', 'd/e/a': '4' });
  fs.mkdirSync(at('d/empty'));
  const before = tree();
  let changes = 0;

  const property = fc.asyncProperty(
    fc.array(script, { minLength: 1, maxLength: 3 }),
    async (scripts) => {
      const turn = beginTurn();
      for (const one of scripts) await turn.command(() => sh(one));
      changes += (await turn.finish()).total;
      expect((await checkpoints.undo(turn.runId)).skipped).toEqual([]);
      expect(tree()).toEqual(before);
    },
  );
  await fc.assert(property, { seed: 4653, numRuns: 30, endOnFailure: true });
  expect(changes).toBeGreaterThan(30);
});

test('lists the net effect of all tools', async () => {
  const { put, sh, workspace, beginTurn } = setUp();
  put({ 'a.txt': 'one\r\ntwo\r\n', 'same.txt': 'same', 'sly.txt': 'old', 'b.bin': '\0\0\0' });
  sh('touch -d 2001-01-01 sly.txt');
  const turn = beginTurn();
  await workspace.write(p('a.txt'), Buffer.from('one\r\n2\r\n'), turn.author);
  await workspace.write(p('scratch/x.py'), Buffer.from('x'), turn.author);
  await turn.command(() =>
    sh(
      'rm -r scratch b.bin; printf same > same.txt; printf new > sly.txt; touch -d 2001-01-01 sly.txt',
    ),
  );
  expect(summary(await turn.finish())).toEqual([
    'changed a.txt',
    'deleted b.bin',
    'changed sly.txt',
  ]);
});

describe('authorship', () => {
  test("a drawer edit, another run's write and a change between commands are not the turn's", async () => {
    const { put, sh, workspace, trash, beginTurn } = setUp();
    put({ 'old.txt': 'old' });
    const [turn, other] = [beginTurn(), beginTurn()];
    await turn.command(async () => {
      sh('echo mine > mine.txt');
      await workspace.write(p('docs/drawer.txt'), Buffer.from('user'), USER);
      await trash.put(p('old.txt'), USER, 'deleted');
      await workspace.write(p('other.txt'), Buffer.from('other'), other.author);
    });
    sh('echo cron > cron.txt');
    await turn.command(() => sh('true'));
    expect(summary(await turn.finish())).toEqual(['created mine.txt']);
    expect(summary(await other.finish())).toEqual(['created other.txt']);
  });

  test('an upload that the turn goes on to edit returns to what was uploaded', async () => {
    const { sh, read, upload, beginTurn, checkpoints } = setUp();
    const turn = beginTurn();
    await upload('a.csv', 'uploaded');
    await turn.command(() => sh('echo edited > temp/a.csv'));
    await turn.finish();
    await checkpoints.undo(turn.runId);
    expect(read('temp/a.csv')).toBe('uploaded');
  });

  test('an upload that was seen before its staged link was removed still gets a copy', async () => {
    const { at, read, layout, history, turnOf, checkpoints } = setUp();
    const [staged, content] = [join(layout.state, 'staged'), 'a'.repeat(200 * KiB)];
    await history.catalogue.catchUp();
    fs.writeFileSync(staged, content);
    fs.linkSync(staged, at('a.csv'));
    await history.catalogue.catchUp();
    // The removal changes the file's times, and the watcher hears nothing of it.
    await sleep(TICK_MS);
    fs.rmSync(staged);
    const { runId } = await turnOf('echo edited > a.csv');
    expect(await checkpoints.undo(runId)).toMatchObject({ restored: ['a.csv'], skipped: [] });
    expect(read('a.csv')).toBe(content);
  });

  test("undo asks about what happened while two runs' commands overlapped", async () => {
    const { sh, tree, beginTurn, checkpoints } = setUp();
    const [turn, other] = [beginTurn(), beginTurn()];
    await turn.command(async () => {
      sh('touch alone');
      await other.command(() => sh('touch either or'));
    });
    expect(summary(await turn.finish())).toEqual([
      'created alone',
      'created either?',
      'created or?',
    ]);
    expect(await checkpoints.undo(turn.runId)).toMatchObject({
      refused: true,
      removed: [],
      skipped: [{ reason: 'uncertain' }, { reason: 'uncertain' }],
    });
    expect(await checkpoints.undo(turn.runId, { confirmed: ['either'] })).toMatchObject({
      removed: ['alone', 'either'],
      skipped: [{ path: 'or' }],
    });
    expect(tree()).toEqual({ or: '' });
  });

  test("undo asks about a file that the user edited between two of the turn's changes", async () => {
    const { put, sh, workspace, beginTurn } = setUp();
    put({ 'a.txt': 'base' });
    const turn = beginTurn();
    await turn.command(() => sh('echo first >> a.txt'));
    await workspace.write(p('a.txt'), Buffer.from('user'), USER);
    await turn.command(() => sh('echo second >> a.txt'));
    expect(summary(await turn.finish())).toEqual(['changed a.txt?']);
  });

  test('what a command did before a crash is listed after it, as uncertain', async () => {
    const first = setUp();
    first.put({ 'a.txt': 'precious' });
    const turn = first.beginTurn();
    await new Promise((started) => void turn.command(() => new Promise(() => started(null))));
    await first.close();
    first.sh('rm a.txt');

    const { checkpoints, read } = setUp(WATCHED, testCoreDeps(first.layout.dir));
    expect(summary(await checkpoints.changesOf(turn.runId))).toEqual(['deleted a.txt?']);
    await checkpoints.undo(turn.runId, { confirmed: 'all' });
    expect(read('a.txt')).toBe('precious');
  });
});

test('copies are shared by content and capped, and the oldest turns are evicted first', async () => {
  const size = 150 * KiB;
  const { put, turnOf, checkpoints, layout, history } = setUp();
  await history.setBudget(4 * size);
  const content = randomBytes(size);
  put({ 'a.bin': content, 'copy.bin': content });
  const stored = () => fs.readdirSync(join(layout.checkpoints, 'copies')).length;
  await turnOf('rm copy.bin');
  expect(stored()).toBe(1);

  const runIds: string[] = [];
  for (let n = 0; n < 6; n++)
    runIds.push((await turnOf(`head -c ${size} /dev/urandom > a.bin`)).runId);
  expect(stored()).toBeLessThanOrEqual(4);
  // What the first replaced is also the last copy of `copy.bin`, and so stays.
  expect((await checkpoints.changesOf(runIds[0]!)).changes[0]?.unrestorable).toBeUndefined();
  expect((await checkpoints.changesOf(runIds[1]!)).changes).toMatchObject([{ unrestorable: true }]);
  expect(await checkpoints.undo(runIds[5]!)).toMatchObject({ restored: ['a.bin'] });
});

test('a turn in an unchanged large workspace reads none of it', async () => {
  let calls = 0;
  const disk = new Proxy(nodeDisk, { get: (real, name: keyof Disk) => (calls++, real[name]) });
  const { put, turnOf } = setUp(WATCHED, testCoreDeps(undefined, { disk }));
  put(Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`${n % 10}/${n}.txt`, `${n}`])));
  await turnOf('true');
  expect(calls).toBeGreaterThan(200);
  calls = 0;
  expect((await turnOf('true')).total).toBe(0);
  expect(calls).toBe(0);
});

test('a start follows the feed from where the copies were complete, and misses nothing', async () => {
  const first = setUp(WATCHED);
  first.put({ 'a.txt': 'a', 'b.txt': 'b' });
  await first.turnOf('true');
  await first.close();
  first.put({ 'meanwhile.bin': randomBytes(200 * KiB) });

  const { history, turnOf, checkpoints } = setUp(WATCHED, testCoreDeps(first.layout.dir));
  const listAll = vi.spyOn(history.catalogue.entries, 'hashes');
  const { runId } = await turnOf('rm *');
  expect(listAll).not.toHaveBeenCalled();
  expect((await checkpoints.undo(runId)).restored).toHaveLength(3);

  await history.setBudget(0);
  expect([history.blobs.completeAt, (await history.use()).uncopied.files]).toEqual([undefined, 3]);
});

test('Stop ends the wait for a checkpoint, and the command never runs', async () => {
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const disk = { ...nodeDisk, statfs: (path) => held.then(() => nodeDisk.statfs(path)) } as Disk;
  const { put, beginTurn, workspace } = setUp(WATCHED, testCoreDeps(undefined, { disk }));
  onTestFinished(release);
  put({ 'slow-to-copy.bin': 'content' });
  const turn = beginTurn();
  const [stop, work] = [new AbortController(), vi.fn()];
  const waiting = workspace.whileCommandRuns(turn.author, work, { signal: stop.signal });
  stop.abort(new Error('Stopped'));
  await expect(waiting).rejects.toThrow('Stopped');
  expect((await turn.finish()).changes).toEqual([]);
  expect(work).not.toHaveBeenCalled();
});
