import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { layoutOf } from '../../server/storage/layout';
import { holdall } from '../support/cli';
import { scratchFolder } from '../support/core-deps';

test('doctor passes a sound machine, and leaves nothing in a new folder', async () => {
  const dir = scratchFolder();
  const { code, stdout } = await holdall(['doctor', '--dir', dir], {
    HOLDALL_COMMAND_MEMORY_MB: '750',
  });
  expect(stdout).toContain('750 MB of memory and 512 processes');
  expect(stdout.match(/^\w+ +\w+/gm)).toEqual(
    ['Sandbox', 'Python', 'Limits', 'Disk', 'Database', 'History', 'HTTPS'].map(
      (name) => `ok   ${name}`,
    ),
  );
  expect(code).toBe(0);
  expect(readdirSync(dir)).toEqual([]);
});

test('doctor names each fault, and says how to fix it', async () => {
  const { dir, state, database } = layoutOf(scratchFolder());
  mkdirSync(state, { recursive: true });
  writeFileSync(database, 'not a database');
  const env = { PATH: scratchFolder(), HOLDALL_PYTHON: '/no/python' };

  const { code, stdout } = await holdall(['doctor', '--dir', dir, '--host', '0.0.0.0'], env);
  expect(stdout).toMatch(/^FAIL Sandbox .*not installed: .*bwrap/m);
  expect(stdout).toMatch(/^FAIL Python .*not found\n +To fix it: unset HOLDALL_PYTHON/m);
  expect(stdout).toMatch(/^FAIL Database .*is damaged.*Restore a backup/m);
  expect(stdout).toMatch(/^FAIL HTTPS +Plain HTTP.*\n +To fix it: .*--tls-cert/m);
  expect(code).toBe(1);

  const onFile = await holdall(['doctor', '--dir', join(database, 'below')], env);
  expect(onFile.stdout).toMatch(/^FAIL Disk .*not a folder.*\n +To fix it: .*--dir/m);
});
