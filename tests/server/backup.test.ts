import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Outcome } from '#protocol/operations';
import { holdall, shell } from '../support/cli';
import { scratchFolder } from '../support/core-deps';
import { redeem } from '../support/http';
import { manualLine } from '../support/manual';
import type { ServerProcess } from '../support/server';
import { testServer } from '../support/test-server';

const ARCHIVE = 'holdall-backup.tar.gz';

const upload = (server: ServerProcess, name: string, body: string) =>
  server.fetch(`/api/uploads?name=${name}`, { method: 'POST', body });
const read = async (server: ServerProcess, path: string) =>
  (await server.fetch(`/api/files/${path}`)).text();

test("the manual's backup brings back files, devices and the trash in another folder", async () => {
  const first = await testServer();
  const { cookie } = await redeem(first.url, first.token);
  await upload(first, 'kept.txt', 'kept');
  await upload(first, 'binned.txt', 'binned');
  const { trashId } = await first.json<Outcome>('DELETE', '/api/files/temp/binned.txt');
  const index = await first.json('GET', '/api/hash-index');
  await first.stop();

  const dir = scratchFolder();
  await shell(manualLine('configuration.md', 'tar --create'), first.dir);
  renameSync(join(first.dir, ARCHIVE), join(dir, ARCHIVE));
  await first.dispose();
  expect(statSync(join(dir, ARCHIVE)).mode & 0o077).toBe(0);
  await shell(manualLine('configuration.md', 'tar --extract'), dir);

  const second = await testServer({ dir });
  expect((await second.fetch('/api/session', { headers: { cookie } })).status).toBe(200);
  expect(await second.json('GET', '/api/hash-index')).toEqual(index);
  await second.json('POST', `/api/trash/${trashId}/restore`);
  expect(await read(second, 'temp/kept.txt')).toBe('kept');
  expect(await read(second, 'temp/binned.txt')).toBe('binned');
});

test('a damaged database is reported and kept, and moving it aside keeps the files', async () => {
  const server = await testServer();
  const { database } = server.layout;
  await upload(server, 'kept.txt', 'kept');
  const index = await server.json('GET', '/api/hash-index');
  await server.stop();
  writeFileSync(database, 'not a database');

  const { code, stderr } = await holdall(['--dir', server.dir, '--port', '0']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^holdall: .*is damaged.*\n$/)]);
  expect(readFileSync(database, 'utf8')).toBe('not a database');

  renameSync(database, `${database}.damaged`);
  await server.start();
  expect(await read(server, 'temp/kept.txt')).toBe('kept');
  expect(await server.json('GET', '/api/hash-index')).toEqual(index);
});
