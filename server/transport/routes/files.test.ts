import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import http from 'node:http';
import { join } from 'node:path';
import { parse as parseDisposition } from 'content-disposition';
import { expect, test, vi } from 'vitest';
import { MiB } from '#protocol/limits';
import { fileUrl } from '#protocol/paths';
import { newId } from '#protocol/schema';
import { snapshot, testFileRoutes } from '../../../tests/support/files';
import { scratchFolder } from '../../../tests/support/core-deps';
import { bearer, request } from '../../../tests/support/http';

test('ordinary odd names are kept as named through PUT, GET, a listing and DELETE', async () => {
  const { ask, tree } = await testFileRoutes();
  const names = [
    '报告 2026.pdf',
    "Zoë's #1 100%.txt",
    '-rf',
    '.env',
    'Makefile',
    'A.CSV',
    'a.csv',
    '%41+b',
  ];
  for (const name of names)
    expect((await ask('PUT', fileUrl(`box/${name}`), {}, name)).status).toBe(201);
  const { entries } = (await ask('GET', '/api/workspace/list?path=box')).json();
  expect(entries.map(({ name }: { name: string }) => name).sort()).toEqual(names.toSorted());

  for (const name of names) {
    const { bytes, headers } = await ask('GET', `${fileUrl(`box/${name}`)}?download`);
    expect(bytes.toString()).toBe(name);
    expect(parseDisposition(headers['content-disposition']!)).toMatchObject({
      type: 'attachment',
      parameters: { filename: name },
    });
    const text = await ask('GET', `/api/workspace/text?path=${encodeURIComponent(`box/${name}`)}`);
    expect(text.json()).toMatchObject({ text: name, truncated: false });
    expect((await ask('DELETE', fileUrl(`box/${name}`))).status).toBe(200);
  }
  expect(tree()).toEqual({ 'box/': '' });
});

test('clearing temp/ spares what a conversation uses, under whatever name it has now', async () => {
  const { ask, put, at, tree, agent } = await testFileRoutes();
  const upload = async (name: string) =>
    (await ask('POST', `/api/uploads?name=${name}`, {}, name)).json();
  const { path } = await upload('sent.txt');
  await upload('unused.txt');
  put({ 'temp/project/a.py': 'a', 'temp/project/b.py': 'b', 'notes.txt': 'notes' });
  await agent.apply(newId(), {
    type: 'send-message',
    conversationId: newId(),
    text: 'Read these',
    attachments: [{ path }, { path: 'temp/project/a.py' }],
  });
  await expect.poll(() => agent.isRunActive()).toBe(false);

  const unused = { files: 1, bytes: 10 };
  expect((await ask('GET', '/api/workspace/temp')).json()).toEqual({ files: 4, bytes: 20, unused });
  fs.renameSync(at(path), at('temp/renamed.txt'));
  expect((await ask('POST', '/api/workspace/temp/clear')).json()).toMatchObject(unused);
  expect(Object.keys(tree()).filter((name) => !name.endsWith('/'))).toEqual([
    'notes.txt',
    'temp/project/a.py',
    'temp/project/b.py',
    'temp/renamed.txt',
  ]);
  expect((await ask('GET', '/api/trash')).json().items).toMatchObject([
    { path: 'temp/unused.txt', reason: 'cleared' },
  ]);
});

test('S4 a file is served so that it can neither run, fetch, nor be loaded by another site', async () => {
  const { ask, put } = await testFileRoutes();
  const served = {
    'a.html': ['text/html; charset=utf-8', 'attachment'],
    'a.svg': ['image/svg+xml', 'attachment'],
    'a.js': ['text/plain; charset=utf-8', 'inline'],
    'a.css': ['text/plain; charset=utf-8', 'inline'],
    'a.png': ['image/png', 'inline'],
    Makefile: ['text/plain; charset=utf-8', 'inline'],
  };
  for (const [name, [type, disposition]] of Object.entries(served)) {
    put({ [name]: '<script>alert(1)</script>' });
    const { headers } = await ask('GET', fileUrl(name));
    expect(headers).toMatchObject({
      'content-type': type,
      'content-disposition': expect.stringMatching(`^${disposition}`),
      'content-security-policy': "sandbox; default-src 'none'",
      'x-content-type-options': 'nosniff',
      'cross-origin-resource-policy': 'same-origin',
    });
  }
});

test('serves ranges, and answers conditional requests by the version', async () => {
  const { ask, put } = await testFileRoutes();
  put({ 'a.bin': '0123456789', empty: '' });
  const get = async (headers: object, method = 'GET') => {
    const response = await ask(method, '/api/files/a.bin', headers);
    return [response.status, response.headers['content-range'], response.bytes.toString()];
  };
  expect(await get({ range: 'bytes=2-4' })).toEqual([206, 'bytes 2-4/10', '234']);
  expect(await get({ range: 'bytes=7-' })).toEqual([206, 'bytes 7-9/10', '789']);
  expect(await get({ range: 'bytes=-2' })).toEqual([206, 'bytes 8-9/10', '89']);
  expect(await get({ range: 'bytes=-99' })).toEqual([200, undefined, '0123456789']);
  expect(await get({ range: 'bytes=9-99' })).toEqual([206, 'bytes 9-9/10', '9']);
  expect(await get({ range: 'bytes=10-' })).toEqual([
    416,
    'bytes */10',
    expect.stringContaining('10 bytes'),
  ]);
  expect(await get({ range: 'bytes=0-1,4-5' })).toEqual([200, undefined, '0123456789']);
  expect(await get({ range: 'bytes=2-4', 'if-range': '"old"' })).toEqual([
    200,
    undefined,
    '0123456789',
  ]);

  const { headers } = await ask('HEAD', '/api/files/a.bin');
  const { entry } = (await ask('GET', '/api/workspace/entry?path=a.bin')).json();
  expect(headers).toMatchObject({ 'content-length': '10', etag: `"${entry.version}"` });
  expect(await get({ 'if-none-match': headers.etag })).toEqual([304, undefined, '']);
  expect((await ask('GET', '/api/files/empty')).bytes).toHaveLength(0);
});

test('serves a range past 4 GiB', async () => {
  const { ask, at } = await testFileRoutes();
  const file = fs.openSync(at('sparse.bin'), 'w');
  fs.writeSync(file, 'z', 2 ** 32);
  fs.closeSync(file);
  const { bytes, headers } = await ask('GET', '/api/files/sparse.bin', { range: 'bytes=-2' });
  expect(bytes.toString()).toBe('\0z');
  expect(headers['content-range']).toBe('bytes 4294967295-4294967296/4294967297');
});

test('C5 PUT and DELETE honour the version, and what they take is in the trash', async () => {
  const { ask, tree } = await testFileRoutes();
  const url = '/api/files/a.txt';
  const first = { 'if-match': (await ask('PUT', url, {}, 'one')).headers.etag };
  expect((await ask('PUT', url, { 'if-none-match': '*' }, 'x')).json().code).toBe('name-taken');
  expect((await ask('PUT', url, first, 'two')).status).toBe(200);
  expect((await ask('PUT', url, first, 'x')).json().code).toBe('version-changed');
  expect((await ask('DELETE', url, first)).json().code).toBe('version-changed');
  const { trashId } = (await ask('DELETE', url)).json();

  const { items } = (await ask('GET', '/api/trash')).json();
  expect(items).toMatchObject([{ id: trashId, reason: 'deleted' }, { reason: 'replaced' }]);
  expect((await ask('POST', `/api/trash/${items[1].id}/restore`)).json().path).toBe('a.txt');
  expect(tree()).toEqual({ 'a.txt': 'one' });
  expect((await ask('DELETE', '/api/trash')).status).toBe(204);
  expect((await ask('DELETE', `/api/trash/${trashId}`)).status).toBe(404);
});

test('S2 bad requests get a coded error', async () => {
  const { ask, put, at, layout } = await testFileRoutes();
  put({ 'box/a.txt': 'a', 'b.bin': '\0\0\0\0' });
  fs.symlinkSync(layout.state, at('state'));
  const refusals = {
    'GET /api/files/..%2Fstate%2Fholdall.db': '403 outside-workspace',
    'GET /api/files/../../state/holdall.db': '404 not-found',
    'GET /api/files/state/holdall.db': '403 outside-workspace',
    'PUT /api/files/state/x': '403 outside-workspace',
    'DELETE /api/files/state/holdall.db': '403 outside-workspace',
    'GET /api/workspace/list?path=..': '403 outside-workspace',
    'GET /api/workspace/zip?path=state': '403 outside-workspace',
    'GET /api/files/%ff': '400 bad-request',
    'GET /api/files/a%00': '400 invalid-name',
    'GET /api/files/box': '400 not-a-file',
    'GET /api/files/gone': '404 not-found',
    'PUT /api/files/box': '400 not-a-file',
    'PUT /api/files/a.exe': '415 extension-not-allowed',
    'DELETE /api/files/': '400 invalid-name',
    'GET /api/workspace/list?path=gone': '404 not-found',
    'GET /api/workspace/list?path=b.bin': '400 not-a-folder',
    'GET /api/workspace/text?path=b.bin': '415 unreadable',
    'GET /api/workspace/zip?path=b.bin': '400 not-a-folder',
    'GET /api/workspace/search?q=a&limit=0': '400 bad-request',
    'GET /api/turns/none/diff?path=a': '404 not-found',
    'POST /api/turns/none/undo': '404 not-found',
  };
  for (const [line, refusal] of Object.entries(refusals)) {
    const [method, path] = line.split(' ') as [string, string];
    const response = await ask(method, path, { accept: 'application/json' });
    expect.soft(`${response.status} ${response.json().code}`, line).toBe(refusal);
  }
});

test('redirects to the file whose name a person meant', async () => {
  const { ask, put } = await testFileRoutes();
  put({ 'cafe\u0301.txt': 'a' });
  const { status, headers } = await ask('GET', `${fileUrl('café.txt')}?download`);
  expect([status, headers.location]).toEqual([307, `${fileUrl('cafe\u0301.txt')}?download`]);
});

test('a folder downloads as a zip that another program opens to the same tree', async () => {
  const { ask, put, at } = await testFileRoutes();
  put({ 'box/报告.txt': 'text', 'box/deep/photo.jpg': randomBytes(MiB + 1), 'box/empty.txt': '' });
  fs.mkdirSync(at('box/empty'));
  const expected = snapshot(at('box'));
  execFileSync('mkfifo', [at('box/pipe')]);
  fs.symlinkSync('.', at('box/loop'));
  fs.symlinkSync('nothing', at('box/lost'));

  const { bytes, headers } = await ask('GET', '/api/workspace/zip?path=box');
  expect(headers['content-disposition']).toContain('filename=box.zip');
  const out = scratchFolder();
  fs.writeFileSync(join(out, 'box.zip'), bytes);
  execFileSync('python3', ['-m', 'zipfile', '-e', 'box.zip', '.'], { cwd: out });
  expect(snapshot(join(out, 'box'))).toEqual(expected);
  expect(fs.readFileSync(join(out, 'box - left out.txt'), 'utf8')).toBe(
    'box/loop: a link to a folder\nbox/lost: a link to no file in the workspace\n' +
      'box/pipe: a pipe, socket or device\n',
  );
});

test.each(['/api/files/box/big.mp4', '/api/workspace/zip?path=box'])(
  'an abandoned download of %s leaves no file open',
  async (path) => {
    const { url, token, put, at } = await testFileRoutes();
    put({ 'box/big.mp4': '' });
    fs.truncateSync(at('box/big.mp4'), 1024 * MiB);
    const isOpen = () =>
      fs.readdirSync('/proc/self/fd').some((fd) => {
        const stats = fs.statSync(`/proc/self/fd/${fd}`, { throwIfNoEntry: false });
        return stats?.size === 1024 * MiB;
      });
    const request = http.get(url + path, { headers: bearer(token) });
    await once(request, 'response');
    await expect.poll(isOpen).toBe(true);
    request.destroy();
    await expect.poll(isOpen).toBe(false);
  },
);

test('a client that offers HTTP/2 by `Upgrade` is answered as usual', async () => {
  const { ask, read } = await testFileRoutes();
  const offer = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
  const text = 'x'.repeat(MiB);
  expect((await ask('PUT', '/api/files/a.txt', offer, text)).status).toBe(201);
  expect(read('a.txt')).toBe(text);
  expect((await ask('GET', '/api/files/a.txt', offer)).bytes.toString()).toBe(text);
});

test('a download that is given up before it starts leaves no file open', async () => {
  const { put, url, token, workspace } = await testFileRoutes();
  put({ 'film.mp4': randomBytes(4 * MiB) });
  const sent = http.get(`${url}/api/files/film.mp4`, { headers: bearer(token) });
  const open = workspace.open.bind(workspace);
  const [hungUp, files] = [once(sent, 'error'), [] as FileHandle[]];
  // The history and the search open the new file too.
  vi.spyOn(workspace, 'open').mockImplementation(async (path) => {
    sent.destroy();
    await hungUp;
    // An answer to a later connection shows that the server has seen this one close.
    await request(`${url}/api/health`);
    const file = await open(path);
    files.push(file);
    return file;
  });
  await expect.poll(() => [...new Set(files.map(({ fd }) => fd))]).toEqual([-1]);
});
