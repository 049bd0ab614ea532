import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { expect, test } from 'vitest';
import type { BackupStatus } from '#protocol/backups';
import type { Outcome } from '#protocol/operations';
import type { Routine } from '#protocol/routines';
import { openSqlite } from '../../server/storage/sqlite';
import { holdall, shell } from '../support/cli';
import { scratchFolder } from '../support/core-deps';
import { redeem } from '../support/http';
import { testModel } from '../support/model/test-model';
import { BUILT_SERVER, type ServerProcess } from '../support/server';
import { connect } from '../support/sync-client';
import { testServer } from '../support/test-server';

const put = (server: ServerProcess, path: string, body: string) =>
  server.fetch(`/api/files/${path}`, { method: 'PUT', body });
const read = async (server: ServerProcess, path: string) =>
  (await server.fetch(`/api/files/${path}`)).text();
const say = (server: ServerProcess, chat: string, text: string) =>
  server.json<{ runId: string }>('POST', `/api/conversations/${chat}/messages?wait`, { text });
const chats = async (server: ServerProcess) =>
  (await connect(server)).next(({ type }) => type === 'conversations');
const noticeOf = async (server: ServerProcess) =>
  (await server.json<BackupStatus>('GET', '/api/backups')).restored?.notice;
const treeOf = (dir: string) =>
  shell(`find . -type f -exec sha1sum {} + | sort; find . -printf '%p %y %m %l\\n' | sort`, dir);

test('a backup of a running server brings everything back elsewhere, and no work is redone', async () => {
  const model = await testModel();
  const env = model.env('anthropic');
  const workspace = scratchFolder();
  const first = await testServer({ env, args: ['--workspace', workspace] });
  const { cookie } = await redeem(first.url, first.token);
  await first.json('PUT', '/api/projects/acme', { name: 'Acme', folder: 'acme' });
  const rule = { name: 'File it', prompt: 'File it', when: { folder: 'acme' } };
  await first.json('PUT', '/api/routines/filing', rule);
  const runsOn = async (server: ServerProcess) =>
    (await server.json<Routine>('GET', '/api/routines/filing')).runs.map(({ outcome }) => outcome);
  await put(first, 'acme/plan.txt', 'first');
  await expect.poll(() => runsOn(first)).toEqual(['done']);
  const odd = `ln -s acme link; mkdir empty; printf x >"$(printf 'caf\\351')"; chmod 500 empty`;
  const { runId } = await say(first, 'edit', `!echo second >acme/plan.txt; ${odd}`);
  await put(first, 'binned.txt', 'binned');
  const { trashId } = await first.json<Outcome>('DELETE', '/api/files/binned.txt');

  const dir = scratchFolder();
  const archive = join(scratchFolder(), 'all.tar.gz');
  expect(await holdall(['backup', archive, '--dir', first.dir])).toMatchObject({ code: 0 });
  expect(fs.statSync(archive).mode & 0o077).toBe(0);
  expect(await first.json('GET', '/api/backups')).toHaveProperty('lastBackupAt');
  expect((await holdall(['restore', archive, '--dir', first.dir])).stderr).toMatch(
    /already running/,
  );
  expect(await holdall(['restore', archive, '--dir', dir])).toMatchObject({ code: 0 });
  const [was, is] = [await treeOf(workspace), await treeOf(join(dir, '.agents/vfs'))];
  expect(is).toBe(was);

  const second = await testServer({ dir, env });
  expect(await noticeOf(second)).toMatch(/restored from the backup of/);
  expect((await second.fetch('/api/session', { headers: { cookie } })).status).toBe(200);
  expect(await second.json('GET', '/api/projects')).toEqual(
    await first.json('GET', '/api/projects'),
  );
  await second.json('POST', `/api/trash/${trashId}/restore`);
  await second.json('POST', `/api/turns/${runId}/undo`, {});
  expect([await read(second, 'binned.txt'), await read(second, 'acme/plan.txt')]).toEqual([
    'binned',
    'first',
  ]);
  await put(second, 'acme/new.txt', 'new');
  await expect.poll(() => runsOn(second)).toEqual(['done', 'done']);
  expect(JSON.stringify(model.requests.at(-1)?.body.messages)).not.toContain('plan.txt');
});

test('a chosen folder is never taken as emptied, by a backup or after a restore', async () => {
  const disk = scratchFolder();
  const [workspace, other, archive] = ['mine', 'other', 'a.tar.gz'].map((name) => join(disk, name));
  await shell(
    `mkdir -p mine/shut; echo x >"mine/shut/$(printf 'caf\\351')"; chmod 500 mine/shut`,
    disk,
  );
  const server = await testServer({ args: ['--workspace', workspace!] });
  await put(server, 'kept.txt', 'kept');
  const { url } = await server.json<{ url: string }>('POST', '/api/backups');
  fs.writeFileSync(archive!, Buffer.from(await (await server.fetch(url)).arrayBuffer()));
  await server.stop();

  await shell('mv mine unmounted; mkdir mine', disk);
  const backup = await holdall(['backup', archive!, '--dir', server.dir]);
  expect(backup).toMatchObject({ code: 1, stderr: expect.stringMatching(/connect it/) });

  const dir = scratchFolder();
  const restore = await holdall(['restore', archive!, '--dir', dir, '--workspace', other!]);
  expect(restore).toMatchObject({ code: 0 });
  expect(await treeOf(other!)).toBe(await treeOf(join(disk, 'unmounted')));
  expect((await holdall(['--dir', dir, '--port', '0'])).stderr).toMatch(/They were in .*other/);
  expect(await read(await testServer({ dir, args: ['--workspace', other!] }), 'kept.txt')).toBe(
    'kept',
  );
});

test('a folder that keeps moving during a backup is in it, whole', async () => {
  const server = await testServer();
  for (let nth = 0; nth < 30; nth++) {
    fs.mkdirSync(server.pathOf(`m${nth}`), { recursive: true });
    fs.writeFileSync(server.pathOf(`m${nth}/filler`), randomBytes(200_000));
  }
  fs.mkdirSync(server.pathOf('z'));
  fs.writeFileSync(server.pathOf('z/thesis.txt'), 'only copy');
  const archive = server.pathOf('inside.tar.gz');
  let [at, other] = ['z', 'a'];
  const moving = setInterval(() => {
    fs.renameSync(server.pathOf(at), server.pathOf(other));
    [at, other] = [other, at];
  }, 40);
  const made = await holdall(['backup', archive, '--dir', server.dir]).finally(() =>
    clearInterval(moving),
  );
  expect(made).toMatchObject({ code: 0 });

  const dir = scratchFolder();
  await holdall(['restore', archive, '--dir', dir]);
  expect(await shell('cat .agents/vfs/[az]/thesis.txt; ls .agents/vfs', dir)).toMatch(
    /^only copy(?!.*inside)/s,
  );
});

test('a bad archive, a kill and a full disk change nothing', async () => {
  const server = await testServer();
  await put(server, 'kept.txt', 'the kept text');
  fs.writeFileSync(server.pathOf('large.bin'), randomBytes(20_000_000));
  await server.stop();
  const folder = scratchFolder();
  const archive = join(folder, 'good.tar.gz');
  const killedOnce = async (path: string, ...args: string[]) => {
    const child = spawn(BUILT_SERVER[0]!, [BUILT_SERVER[1]!, ...args, '--dir', server.dir]);
    await expect.poll(() => fs.existsSync(path), { interval: 1 }).toBe(true);
    child.kill('SIGKILL');
    await once(child, 'exit');
  };
  // It takes no room, and minutes to read.
  await shell('truncate -s 100G endless', server.layout.workspace);
  await killedOnce(`${archive}.part`, 'backup', archive);
  fs.rmSync(server.pathOf('endless'));
  expect(fs.existsSync(archive)).toBe(false);
  await holdall(['backup', archive, '--dir', server.dir]);
  expect(fs.readdirSync(folder)).toEqual(['good.tar.gz']);
  const small = `mount -t tmpfs -o size=1m none small && "$@" 2>&1; ls -A small`;
  const onSmallDisk = (args: string) =>
    shell(
      `mkdir -p small; unshare -rm sh -c '${small}' sh ${BUILT_SERVER.join(' ')} ${args}`,
      folder,
    );
  for (const args of [`backup small/a --dir ${server.dir}`, `restore ${archive} --dir small`]) {
    expect(await onSmallDisk(args)).toMatch(/The disk is full, so nothing was changed$/);
  }

  const good = fs.readFileSync(archive);
  const edited = (from: string, to: string) =>
    gzipSync(Buffer.from(gunzipSync(good).toString('latin1').replace(from, to), 'latin1'), {
      level: 0,
    });
  const flipped = Buffer.from(good);
  flipped[good.length >> 1]! ^= 1;
  const escaping = pack();
  escaping.entry({ name: 'holdall-backup.json' }, '{"format":1,"database":1}');
  escaping.entry({ name: '.agents/out', type: 'symlink', linkname: folder });
  escaping.entry({ name: '.agents/out/planted' }, 'x');
  escaping.finalize();
  const chunks = [];
  for await (const chunk of escaping) chunks.push(chunk as Buffer);

  const before = createHash('sha1')
    .update(await treeOf(server.dir))
    .digest('hex');
  for (const [bytes, cause] of [
    [good.subarray(0, -4), /cut short or altered/],
    [flipped, /cut short or altered/],
    [edited('the kept text', 'the lost text'), /cut short or altered/],
    [edited('"format":1', '"format":2'), /newer Holdall/],
    [gzipSync(Buffer.concat(chunks)), /not in a folder/],
    [Buffer.from('Hello'), /is no backup/],
  ] as const) {
    fs.writeFileSync(join(folder, 'bad'), bytes);
    const refused = await holdall(['restore', join(folder, 'bad'), '--dir', server.dir]);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
  }
  for (const [command, file, cause] of [
    ['restore', folder, /There is no file/],
    ['backup', join(folder, 'unplugged/a'), /There is no folder/],
  ] as const) {
    expect((await holdall([command, file, '--dir', server.dir])).stderr).toMatch(cause);
  }
  expect(
    createHash('sha1')
      .update(await treeOf(server.dir))
      .digest('hex'),
  ).toBe(before);
  expect(fs.existsSync(join(folder, 'planted'))).toBe(false);

  const agents = await treeOf(join(server.dir, '.agents'));
  await shell('mkfifo stalled', folder);
  const stalled = fs.createWriteStream(join(folder, 'stalled')).on('error', () => {});
  stalled.write(good.subarray(0, good.length >> 1));
  await killedOnce(
    join(server.dir, '.agents.restoring/.agents'),
    'restore',
    stalled.path as string,
  );
  stalled.destroy();
  expect(await treeOf(join(server.dir, '.agents'))).toBe(agents);
  expect((await holdall(['restore', archive, '--dir', server.dir])).stdout).toMatch(/before is in/);
  expect(fs.readdirSync(server.dir)).toEqual([
    '.agents',
    expect.stringMatching(/^\.agents\.before-/),
  ]);
}, 120_000);

test('after damage it starts from a snapshot, says what is missing, and keeps every copy', async () => {
  const server = await testServer();
  const { database, checkpoints, state } = server.layout;
  await say(server, 'early', '!echo one >early.txt');
  await say(server, 'early', '!echo two >early.txt');
  await say(server, 'secret', '!echo swordfish');
  await server.json('PUT', '/api/routines/filing', {
    name: 'File',
    prompt: 'File',
    when: { folder: 'in' },
  });
  await server.restart();
  // What a killed snapshot and a killed backup leave behind.
  fs.mkdirSync(join(state, 'backup-99999999'));
  for (const draft of ['snapshots/2020-01-01.db.new', 'backup-99999999/holdall.db']) {
    fs.writeFileSync(join(state, draft), 'swordfish');
  }
  const operation = { type: 'delete-conversation', conversationId: 'secret' };
  await (await connect(server)).apply(operation);
  await expect.poll(() => shell('grep -rls swordfish *.db* snap* backup* || true', state)).toBe('');
  await say(server, 'late', '!echo only copy >thesis.txt');
  await say(server, 'late', '!rm thesis.txt');
  await put(server, 'binned.txt', 'binned');
  await server.json('DELETE', '/api/files/binned.txt');
  await server.kill();
  const sqlite = openSqlite(database);
  const anyTable = 'SELECT rootpage - 1 FROM sqlite_schema WHERE rootpage > 0 ORDER BY random()';
  const page = sqlite.prepare<[], number>(anyTable).pluck().get()!;
  sqlite.close();
  const file = fs.openSync(database, 'r+');
  fs.writeSync(file, randomBytes(4096), 0, 4096, page * 4096);
  fs.closeSync(file);
  const damaged = fs.readFileSync(database);

  await server.start();
  const notice = await noticeOf(server);
  expect(notice, `page ${page}`).toMatch(/was damaged.*from .* to .* are missing/);
  expect(server.output).not.toContain('start afresh');
  expect(fs.readFileSync(join(state, /damaged-\S+\.db/.exec(notice!)![0]))).toEqual(damaged);
  expect(await chats(server)).toMatchObject({ conversations: [{ id: 'early' }] });
  expect(await server.json('GET', '/api/routines/filing')).toMatchObject({ paused: true });
  const deleted = async () => (await server.fetch('/api/history/deleted')).text();
  await expect
    .poll(deleted)
    .toContain(createHash('sha256').update('only copy\n').digest('hex').slice(0, 8));
  expect(await (await server.fetch('/api/trash')).text()).toContain('recovered/');

  await server.stop();
  fs.truncateSync(join(checkpoints, 'index-1.db'));
  await server.start();
  const { versions } = await server.json<{ versions: { id: string }[] }>(
    'GET',
    '/api/history?path=early.txt',
  );
  const texts = versions.map(async ({ id }) => (await server.fetch(`/api/history/${id}`)).text());
  expect(await Promise.all(texts)).toContain('one\n');
  expect(await (await server.fetch('/api/settings/history')).text()).toContain('index was damaged');
});

test('with no snapshot a damaged database is refused and kept, and moving it aside keeps the files', async () => {
  const server = await testServer();
  const { database } = server.layout;
  await put(server, 'kept.txt', 'kept');
  const index = await server.json('GET', '/api/hash-index');
  await server.stop();
  fs.rmSync(join(server.layout.state, 'snapshots'), { recursive: true });
  fs.writeFileSync(database, 'not a database');

  const { code, stderr } = await holdall(['--dir', server.dir, '--port', '0']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^holdall: .*is damaged.*\n$/)]);
  expect(fs.readFileSync(database, 'utf8')).toBe('not a database');

  fs.renameSync(database, `${database}.damaged`);
  await server.start();
  expect(await read(server, 'kept.txt')).toBe('kept');
  expect(await server.json('GET', '/api/hash-index')).toEqual(index);
});
