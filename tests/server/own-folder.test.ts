import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { WorkspaceStatus } from '#protocol/files';
import type { DeletedFiles } from '#protocol/history';
import type { SearchResults } from '#protocol/search/results';
import { holdall } from '../support/cli';
import { scratchFolder } from '../support/core-deps';
import { snapshot } from '../support/files';
import type { ServerProcess } from '../support/server';
import { smallDisk } from '../support/small-disk';
import { connect } from '../support/sync-client';
import { testServer } from '../support/test-server';
import { writeTo } from '../support/toolbox';

const PATIENT = { timeout: 30_000 };
const status = (server: ServerProcess) => server.json<WorkspaceStatus>('GET', '/api/workspace');
const run = (server: ServerProcess, command: string) =>
  server.json<{ runId: string }>('POST', '/api/conversations/c/messages?wait', {
    text: `!${command}`,
  });

function documents(parent = scratchFolder()) {
  const folder = join(parent, 'My Documents');
  writeTo(join(folder, 'Taxes/2026.txt'), 'Xylophone lessons');
  writeTo(join(folder, 'notes.txt'), 'first');
  return folder;
}

test('a folder on another disk is opened untouched, and can be searched, changed and undone', async () => {
  const disk = await smallDisk(50e6);
  onTestFinished(disk.remove);
  const { dir: mount, command } = disk.serverOptions;
  const folder = documents(disk.reach(mount));
  const times = () => execFileSync('find', [folder, '-printf', '%p %C@ %m\n']).toString();
  const [before, untouched] = [snapshot(folder), times()];
  const server = await testServer({ command, args: ['--workspace', `${mount}/My Documents`] });
  await expect.poll(() => status(server), PATIENT).toEqual({});
  const found = await server.json<SearchResults>('GET', '/api/search?q=xylophone');
  expect(found.files).toMatchObject([{ path: 'Taxes/2026.txt' }]);
  await server.restart();
  await run(server, 'true');
  expect([times(), fs.existsSync(server.layout.workspace)]).toEqual([untouched, false]);

  const { runId } = await run(server, 'echo second > notes.txt; rm -r Taxes; mkdir made');
  expect(snapshot(folder)).toEqual({ 'made/': '', 'notes.txt': 'second\n' });
  await server.json('POST', `/api/turns/${runId}/undo`, {});
  const { trashId } = await server.json<{ trashId: string }>('DELETE', '/api/files/Taxes');
  await server.json('POST', `/api/trash/${trashId}/restore`);
  await (await connect(server)).upload('a.txt', Buffer.from('sent'));
  expect(snapshot(folder)).toEqual({ ...before, 'temp/': '', 'temp/a.txt': 'sent' });
}, 50_000);

test('a folder that is missing or unmounted is refused, and nothing in it counts as deleted', async () => {
  const folder = documents();
  const server = await testServer({ args: ['--workspace', folder] });
  await expect.poll(() => status(server), PATIENT).toEqual({});
  const refusesWork = async (cause: string) => {
    await expect.poll(async () => (await status(server)).missing, PATIENT).toContain(cause);
    await expect(server.json('PUT', '/api/files/new.txt', 'new')).rejects.toThrow(cause);
    await expect(server.json('GET', '/api/workspace/list')).rejects.toThrow(cause);
    expect(JSON.stringify(await run(server, 'touch made'))).toContain(cause);
  };

  fs.renameSync(folder, `${folder} away`);
  await refusesWork('is missing');
  expect(fs.existsSync(folder)).toBe(false);
  fs.mkdirSync(folder);
  await refusesWork('holds none of');
  await expect(server.restart()).rejects.toThrow('If its disk is not connected');
  await expect(server.start({ args: [] })).rejects.toThrow(`They were in ${folder}`);
  expect(fs.readdirSync(folder)).toEqual([]);

  // A disk may come back with other inode numbers.
  fs.cpSync(`${folder} away`, folder, { recursive: true });
  await server.start({ args: ['--workspace', folder] });
  const deleted = () => server.json<DeletedFiles>('GET', '/api/history/deleted');
  expect((await deleted()).files).toEqual([]);
  fs.renameSync(folder, `${folder} again`);
  await refusesWork('is missing');
  fs.renameSync(`${folder} again`, folder);
  await expect.poll(async () => (await status(server)).missing, PATIENT).toBeUndefined();

  for (const name of fs.readdirSync(folder)) fs.rmSync(join(folder, name), { recursive: true });
  await expect.poll(async () => (await deleted()).files.length, PATIENT).toBe(2);
}, 120_000);

test('a folder that would open too much to the agent is refused before anything is written', async () => {
  const dir = scratchFolder();
  fs.mkdirSync(join(dir, 'home'));
  const refusal = async (workspace: string, env = {}) =>
    JSON.stringify(await holdall(['--dir', dir, '--workspace', workspace, '--port', '0'], env));
  expect(await refusal(join(dir, 'nothing'))).toContain('is missing');
  expect(await refusal(dir)).toContain('must not hold each other');
  expect(await refusal(join(dir, 'home'), { HOME: join(dir, 'home') })).toContain('must not reach');
  expect(fs.readdirSync(dir)).toEqual(['home']);
}, 60_000);
