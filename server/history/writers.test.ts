// Real commands in the real sandbox, beside real other programs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import type { TurnChanges } from '#protocol/history';
import { MiB } from '#protocol/limits';
import { testCoreDeps } from '../../tests/support/core-deps';
import { testFiles } from '../../tests/support/files';
import { testToolbox } from '../../tests/support/toolbox';
import { ProcessTree } from '../sandbox/activity';
import { orElse } from '../storage/processes';

async function setUp() {
  const core = testCoreDeps();
  const files = testFiles({}, core);
  const { run } = await testToolbox({}, core, files.workspace);
  const runTurn = async (command: string, onOutput?: () => void) => {
    const { runId, finish } = files.beginTurn();
    expect(await run(command, { runId, onOutput })).toMatchObject({ isError: false });
    return finish();
  };
  /** A turn whose command sleeps, before `command`, until it is woken. */
  async function sleepingTurn(command: string) {
    const pipe = `pipe-${Math.random()}`;
    files.sh(`mkfifo ${pipe}`);
    let turn!: Promise<TurnChanges>;
    await new Promise<void>((up) => (turn = runTurn(`echo up; read < ${pipe}; ${command}`, up)));
    await allAsleep();
    return () => fs.promises.writeFile(files.at(pipe), '\n').then(() => turn);
  }
  async function otherProgram(code: string) {
    const child = spawn('python3', ['-uc', code], { cwd: files.at('') });
    onTestFinished(() => void child.kill());
    await once(child.stdout, 'data');
    return child;
  }
  return { ...files, runTurn, sleepingTurn, otherProgram };
}

function runningCommands() {
  const nameOf = (id: string) =>
    orElse(() => fs.readFileSync(`/proc/${id}/comm`, 'utf8').trim(), '');
  const supervisors = fs.readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8');
  const trees = supervisors.match(/\d+/g)!.map((id) => new ProcessTree(Number(id)));
  return trees.filter((tree) => tree.ids().map(nameOf).includes('bwrap'));
}

/** The server knows sleep by readings that are alike, which it takes at this pace. */
async function allAsleep() {
  const trees = runningCommands();
  let last: string | undefined;
  for (let alike = 0; alike < 4;) {
    await sleep(100);
    const now = trees.map((tree) => tree.counters()?.ran).join();
    alike = now === last ? alike + 1 : 0;
    last = now;
  }
}

const listed = ({ changes }: TurnChanges) =>
  changes.map(({ path, uncertain }) => path + (uncertain ? '?' : ''));

test('what another program saves during a command has its versions, and outlasts the undo', async () => {
  const { put, read, at, history, textsOf, checkpoints, sleepingTurn } = await setUp();
  put({ 'notes.txt': 'one' });
  const wake = await sleepingTurn('echo made > made.txt');
  for (const text of ['two', 'three']) {
    const { bytes } = await history.use();
    put({ 'notes.txt': text, [`${text}.txt`]: text });
    await expect.poll(() => history.use(), { timeout: 10_000 }).not.toMatchObject({ bytes });
    await expect.poll(() => textsOf('notes.txt')).toContain(text);
  }
  const turn = await wake();
  expect(listed(turn)).toEqual(['made.txt']);
  expect(await checkpoints.undo(turn.runId)).toMatchObject({ removed: ['made.txt'], skipped: [] });
  expect(await textsOf('notes.txt')).toEqual(['three', 'two', 'one']);
  expect([read('two.txt'), fs.existsSync(at('made.txt'))]).toEqual(['two', false]);
});

test('a database that another program holds open is never undone from under it', async () => {
  const { sh, runTurn, otherProgram, checkpoints } = await setUp();
  const open = `import sqlite3, sys; db = sqlite3.connect('shop.db', isolation_level=None)`;
  const shop = await otherProgram(`${open}
db.executescript('PRAGMA journal_mode = WAL; CREATE TABLE sales (n)')
while not print(): db.execute('INSERT INTO sales VALUES (?)', [input()])`);
  const sell = () => (shop.stdin.write('1\n'), once(shop.stdout, 'data'));

  const busy = await runTurn('echo; until [ -e sold ]; do echo x > made.txt; done; rm sold', () => {
    void sell().then(() => sh('touch sold'));
  });
  expect(listed(busy)).toEqual(['made.txt']);
  expect(await checkpoints.undo(busy.runId)).toMatchObject({ restored: [], skipped: [] });

  const named = await runTurn(`python3 -c "${open}; db.execute('INSERT INTO sales VALUES (2)')"`);
  expect(await checkpoints.undo(named.runId, { overwrite: true })).toMatchObject({
    refused: true,
    skipped: expect.arrayContaining([
      expect.objectContaining({ path: 'shop.db-wal', reason: 'in-use' }),
    ]),
  });
  await sell();
  const count = `python3 -c "${open}; print(*db.execute('SELECT count(*) FROM sales').fetchone())"`;
  expect(sh(count).toString()).toBe('3\n');
});

test("a save beside a command that is awake but writes nothing is not among the turn's results", async () => {
  const { put, runTurn, checkpoints, read } = await setUp();
  put({ 'notes.txt': 'one' });
  // The command's first output must be two readings back.
  const save = () => {
    runningCommands();
    void sleep(1000).then(() => put({ 'notes.txt': 'two' }));
  };
  const turn = await runTurn('echo; until grep -q two *.txt; do sleep 0.05; done; sleep 1', save);
  expect(turn.changes.filter(({ contested }) => !contested)).toEqual([]);
  await checkpoints.undo(turn.runId);
  expect(read('notes.txt')).toBe('two');
});

test('overlapping turns list their own files alone', async () => {
  const { runTurn, sleepingTurn, checkpoints, read } = await setUp();
  const wake = await sleepingTurn('echo 1 > $(echo a).txt');
  expect(listed(await runTurn('echo 2 > $(echo b).txt'))).toEqual(['b.txt']);
  expect(listed(await wake())).toEqual(['a.txt']);

  const racing = (own: string) =>
    runTurn(`until [ $(ls | grep -c csv) = 2 ]; do echo 3 > ${own}; done; echo 4 > ${own}`);
  const turns = await Promise.all([racing('c.csv'), racing('d.csv')]);
  expect(turns.map(listed)).toEqual([['c.csv'], ['d.csv']]);
  expect(await checkpoints.undo(turns[0].runId)).toMatchObject({ removed: ['c.csv'], skipped: [] });
  expect(read('d.csv')).toBe('4\n');
});

test.each([
  ['a log that grows', `open('busy.log', 'ab').write(b'line\\n')`, 'wc -l busy.log'],
  [
    'a file that is rewritten in place',
    `open('busy.log', 'r+b').write(os.urandom(9))`,
    'echo made',
  ],
])('%s holds up no command, and is no part of its turn', async (_, write, command) => {
  const { put, runTurn, otherProgram, checkpoints } = await setUp();
  put({ 'busy.log': Buffer.alloc(8 * MiB, 'line\n') });
  await otherProgram(`import os, time
for n in range(10 ** 6): ${write}; time.sleep(0.002); n == 300 and print()`);
  for (const name of ['a.txt', 'b.txt']) {
    const turn = await runTurn(`${command} > ${name}`);
    expect(listed(turn)).toEqual([name]);
    expect(await checkpoints.undo(turn.runId)).toMatchObject({ removed: [name], skipped: [] });
  }
});
