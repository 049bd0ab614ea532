import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testCoreDeps } from '../../tests/support/core-deps';
import { uniqueSleep } from '../../tests/support/processes';
import { testToolbox } from '../../tests/support/toolbox';

test('a command is ended at the memory limit, counting its files in memory but not what forks share', async () => {
  const { call, run } = await testToolbox({ limits: { memoryBytes: 100e6 } });
  const hold = (megabytes: number) => `import os, time; held = b"x" * ${megabytes}_000_000`;

  const greedy = await call('RunPython', { code: `${hold(150)}; time.sleep(60)` });
  const files = await run('head -c 150M /dev/zero > /tmp/big; sleep 60');
  const forks = await call('RunPython', {
    code: `${hold(40)}; os.fork(); os.fork(); time.sleep(1)`,
  });

  expect(greedy.text).toMatch(/^Ended at the memory limit of 100 MB/);
  expect(files).toEqual(greedy);
  expect(forks.text).toBe('Exit code: 0');
});

test('a command is ended at the limit of processes, and runs at a low priority', async () => {
  const { run } = await testToolbox({ limits: { processes: 30 } });
  const { command, count } = uniqueSleep();

  const { text } = await run(`nice; for _ in {1..40}; do setsid ${command} & done; wait`);

  expect(text).toMatch(/^[1-9]\d?\nEnded at the limit of 30 processes/);
  expect(count()).toBe(0);
});

test("a command is ended at the disk's reserve, and the next can still clear up", async () => {
  const core = testCoreDeps();
  const file = join(core.layout.workspace, 'big');
  // A disk of 1 GB, with its reserve of 10 MB and 5 MB more.
  const statfs = async (path: string) => {
    const bavail = 15e6 - (statSync(file, { throwIfNoEntry: false })?.size ?? 0);
    return { ...(await core.disk.statfs(path)), bsize: 1, blocks: 1e9, bavail };
  };
  const disk = { ...core.disk, statfs } as typeof core.disk;
  const { run } = await testToolbox({}, { ...core, disk });

  const filling = await run('while head -c 500K /dev/zero >> big; do sleep 0.02; done');
  expect(filling.text).toMatch(/^Ended at the disk limit/);

  const clearing = await run('echo x > note; sleep 0.2; rm big');
  expect(clearing.text).toBe('Exit code: 0');
});

test('a time limit may be twelve hours, and no more', async () => {
  const { call } = await testToolbox();
  const within = (timeoutSeconds: number) =>
    call('ExecuteCommand', { command: 'true', timeoutSeconds });

  expect((await within(43_200)).text).toBe('Exit code: 0');
  expect((await within(43_201)).text).toContain('at most 43200 seconds');
});
