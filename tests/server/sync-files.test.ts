import { randomBytes } from 'node:crypto';
import {
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { blake3 } from 'hash-wasm';
import { expect, onTestFinished, test } from 'vitest';
import type { Attachment } from '#protocol/attachments';
import { layoutOf } from '../../server/storage/layout';
import { snapshot } from '../support/files';
import { scratchFolder } from '../support/core-deps';
import { BLOCK, connect, frame, servedHash, sha256, type SyncClient } from '../support/sync-client';
import { testServer } from '../support/test-server';

async function connected(options?: { dir: string }) {
  const server = await testServer(options);
  return { server, client: await connect(server), temp: () => snapshot(server.pathOf('temp')) };
}

/** Sends a message with these files, and gives them as its log entry has them. */
async function attach(client: SyncClient, ...attachments: object[]) {
  const conversationId = crypto.randomUUID();
  await client.apply({ type: 'send-message', conversationId, text: 'Look', attachments });
  const page = await client.ask({ type: 'follow', conversationId, after: 0 }, 'entries');
  client.send({ type: 'unfollow', conversationId });
  await client.ask({ type: 'cancel', ids: [] }, 'cancelled');
  return page.entries[0].event.attachments as Attachment[];
}

test('U1 U5 files of awkward sizes arrive whole, and known blocks are not sent again', async () => {
  const { server, client } = await connected();
  const longest = randomBytes(BLOCK + 1);
  for (const size of [0, 1, BLOCK, BLOCK + 1]) {
    const content = longest.subarray(0, size);
    const landed = await client.upload(`${size}.bin`, content);
    expect(landed).toMatchObject({ path: `temp/${size}.bin`, size, hash: sha256(content) });
    expect(await servedHash(server, landed.path)).toBe(sha256(content));
  }
  expect(client.sentBytes).toBe(1 + BLOCK + 1);

  // As after site data is wiped: the same file under a new id finds the block that is staged.
  const film = randomBytes(BLOCK + 10);
  await client.start('film.bin', film).stage(BLOCK);
  client.sentBytes = 0;
  expect(await client.upload('film.bin', film)).toMatchObject({ hash: sha256(film) });
  expect(client.sentBytes).toBe(10);
});

test('U7 names are kept, or made safe, and never overwrite each other', async () => {
  const { server, client, temp } = await connected();
  const kept = ['报告 2026.pdf', "Zoë's #1 100%.txt", '-rf', '.env', 'Makefile', 'A.CSV', 'a.csv'];
  const names = [
    ...kept.map((name) => [name, name]),
    ['image.jpg', 'image.jpg'],
    ['image.jpg', 'image (2).jpg'],
    ['Caf\u00e9.txt', 'Caf\u00e9.txt'],
    ['Cafe\u0301.txt', 'Caf\u00e9 (2).txt'],
    ['at 9 PM.png', 'at 9 PM.png'],
    ['at 9\u202fPM.png', 'at 9 PM (2).png'],
    [`${'é'.repeat(200)}.txt`, `${'é'.repeat(125)}.txt`],
    [`${'é'.repeat(201)}.txt`, `${'é'.repeat(123)} (2).txt`],
    ['con.txt', '_con.txt'],
    ['a:b', 'a_b'],
    ['notes.', 'notes'],
    ['../x', '.._x'],
    ['..', 'unnamed'],
  ];
  const landed = [];
  for (const [nth, [name]] of names.entries())
    landed.push(await client.upload(name, `file ${nth}`));

  expect(temp()).toEqual(Object.fromEntries(names.map(([, as], nth) => [as, `file ${nth}`])));
  for (const [nth, { path }] of landed.entries()) {
    expect(await servedHash(server, path)).toBe(sha256(`file ${nth}`));
  }
  expect(await attach(client, ...landed)).toMatchObject(
    names.map(([, name]) => ({ name, state: 'intact' })),
  );
  for (const typed of ["Zoe\u0308's #1 100%.txt", "zoë's\u00a0#1 100%.TXT"]) {
    expect(await servedHash(server, `temp/${typed}`)).toBe(sha256('file 1'));
  }
});

test('U7 a folder of 250 entries arrives in place, and a second drop lands beside it', async () => {
  const { client, temp } = await connected();
  const files = [
    ...Array.from({ length: 247 }, (_, nth) => [`src/${nth}.py`, `print(${nth})`]),
    ['__init__.py', '# same'],
    ['src/__init__.py', '# same'],
  ];
  const folder = { id: 'first', name: 'project' };
  await Promise.all([
    ...files.map(([name, text]) => client.upload(name, text, { folder })),
    client.upload('empty', '', { folder, isFolder: true }),
  ]);
  const again = await client.upload('__init__.py', '# same', { folder: { ...folder, id: 'next' } });

  expect(again.folder).toBe('temp/project (2)');
  expect(temp()).toEqual({
    ...Object.fromEntries(files.map(([name, text]) => [`project/${name}`, text])),
    ...{ 'project/': '', 'project/src/': '', 'project/empty/': '' },
    ...{ 'project (2)/': '', 'project (2)/__init__.py': '# same' },
  });
});

test('U6 the same content keeps one file, whose old name redirects until reused', async () => {
  const { server, client, temp } = await connected();
  const first = await client.upload('old.txt', 'same');
  expect(await client.upload('new.txt', 'same')).toMatchObject({ fileId: first.fileId });
  expect(temp()).toEqual({ 'new.txt': 'same' });
  const redirect = await server.fetch('/api/files/temp/old.txt', { redirect: 'manual' });
  expect(redirect.headers.get('location')).toBe('/api/files/temp/new.txt');

  await client.upload('old.txt', 'other');
  expect(await servedHash(server, 'temp/old.txt')).toBe(sha256('other'));
  expect((await client.upload('old.txt', 'same')).path).toBe('temp/new.txt');

  writeFileSync(server.pathOf('temp/outside.txt'), 'from outside');
  await server.json('GET', '/api/hash-index');
  await client.upload('claimed.txt', 'from outside');
  await client.upload('empty-1', '');
  await client.upload('empty-2', '');
  expect((await client.upload('new.txt', 'same', { into: 'docs' })).path).toBe('docs/new.txt');
  expect(Object.keys(temp())).toEqual(['claimed.txt', 'empty-1', 'empty-2', 'new.txt', 'old.txt']);
});

test('U6 a duplicate is staged only for a sender that waits, and nothing is lost to a lookalike', async () => {
  const { server, client } = await connected();
  const content = randomBytes(2 * BLOCK + 5);
  const first = await client.upload('first.bin', content);
  const staged = new Set<string>();
  const watcher = watch(server.layout.staging, (event, name) => {
    if (event === 'change') staged.add(name!);
  });
  onTestFinished(() => watcher.close());

  const again = await client.upload('again.bin', content, { id: 'again' });
  expect(again).toMatchObject({ path: 'temp/again.bin', fileId: first.fileId });

  const otherEnd = Buffer.concat([content.subarray(0, -1), Buffer.of(content.at(-1)! ^ 1)]);
  await client.upload('other.bin', otherEnd, { id: 'other' });
  expect(await servedHash(server, 'temp/other.bin')).toBe(sha256(otherEnd));
  await expect.poll(() => [...staged]).toEqual(['other']);

  const waiting = await client.start('again.bin', content).stage(BLOCK);
  expect(await waiting.finish()).toMatchObject({ fileId: first.fileId });

  writeFileSync(server.pathOf('temp/again.bin'), Buffer.alloc(content.length));
  const { path } = await client.upload('third.bin', content);
  expect(await servedHash(server, path)).toBe(sha256(content));
});

test('C2 an attachment follows its file, and says if that has changed or vanished', async () => {
  const { server, client, temp } = await connected();
  const [moved, edited, deleted] = await Promise.all(
    ['moved', 'edited', 'deleted'].map((name) => client.upload(`${name}.txt`, name)),
  );
  renameSync(server.pathOf(moved.path), server.pathOf('temp/elsewhere.txt'));
  writeFileSync(server.pathOf(edited.path), 'EDITED');
  rmSync(server.pathOf(deleted.path));

  const again = await client.upload('edited.txt', 'edited');
  expect(temp()).toMatchObject({ 'edited.txt': 'EDITED', 'edited (2).txt': 'edited' });
  expect(await attach(client, moved, edited, deleted, again)).toMatchObject([
    { state: 'intact', path: 'temp/elsewhere.txt', renamedFrom: 'temp/moved.txt' },
    { state: 'changed', path: 'temp/edited.txt', hash: sha256('edited') },
    { state: 'missing' },
    { state: 'intact', path: 'temp/edited (2).txt', hash: sha256('edited') },
  ]);
});

test('U4 U10 a repeat gets the first answer, and a cancel deletes only what is staged', async () => {
  const { server, client, temp } = await connected();
  const { stream, ...landed } = await client.upload('a.txt', 'landed', { id: 'landed' });
  expect(await client.start('a.txt', 'landed', { id: 'landed' }).ending).toEqual({
    ...landed,
    stream: stream + 1,
  });
  await client.start('b.txt', 'staged', { id: 'staged' }).stage(3);
  await client.ask({ type: 'cancel', ids: ['landed', 'staged'] }, 'cancelled');

  expect((await client.start('b.txt', 'staged', { id: 'staged' }).ending).code).toBe('cancelled');
  expect(temp()).toEqual({ 'a.txt': 'landed' });
  expect(readdirSync(server.layout.staging)).toEqual([]);
});

test('uploads and the trash work with the workspace on another mount', async () => {
  const { dir, workspace } = layoutOf(scratchFolder());
  mkdirSync(dirname(workspace));
  symlinkSync(scratchFolder('/dev/shm'), workspace);
  expect(statSync(workspace).dev).not.toBe(statSync(dir).dev);
  const { server, client, temp } = await connected({ dir });

  await client.upload('a.txt', 'across mounts');
  const { trashId } = await server.json<{ trashId: string }>('DELETE', '/api/files/temp/a.txt');
  expect(temp()).toEqual({});
  await server.json('POST', `/api/trash/${trashId}/restore`);
  expect(temp()).toEqual({ 'a.txt': 'across mounts' });
  expect(readdirSync(server.layout.staging)).toEqual([]);
});

test('U1 a frame that comes in fragments, as a browser sends it, arrives whole', async () => {
  const { server, client } = await connected();
  const content = randomBytes(500_000);
  const hash = await blake3(content);
  client.send({ type: 'start', stream: 1, id: 'film', name: 'film.mp4', size: 500_000, hash });
  const whole = frame(1, 0, content);
  for (const [from, to] of [[0, 7], [7, 131_000], [131_000, 400_000], [400_000]]) {
    client.socket.send(whole.subarray(from, to), { fin: to === undefined });
  }

  expect(await client.ask({ type: 'end', stream: 1 }, 'complete')).toHaveProperty('size', 500_000);
  expect(await servedHash(server, 'temp/film.mp4')).toBe(sha256(content));
});
