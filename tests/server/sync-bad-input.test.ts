import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { deflateRawSync } from 'node:zlib';
import { blake3 } from 'hash-wasm';
import { expect, test } from 'vitest';
import { LIMITS, MiB } from '#protocol/limits';
import { scratchFolder } from '../support/core-deps';
import { BUILT_SERVER } from '../support/server';
import { BLOCK, connect, frame, servedHash, sha256 } from '../support/sync-client';
import { testServer } from '../support/test-server';

const ANY_HASH = '0'.repeat(64);

/** A server with an upload half sent, which must outlive whatever the test does beside it. */
async function withUploadUnderWay() {
  const server = await testServer();
  const client = await connect(server);
  const content = randomBytes(2000);
  const bystander = await client.start('bystander.bin', content).stage(1000);
  async function expectOnlyBystanderLands() {
    expect(await bystander.finish()).toMatchObject({ type: 'complete', hash: sha256(content) });
    expect(await server.json('GET', '/api/hash-index')).toEqual({
      'temp/bystander.bin': sha256(content),
    });
    expect(readdirSync(server.layout.workspace)).toEqual(['temp']);
  }
  return { server, client, expectOnlyBystanderLands };
}

test('bad input gets its code, while another upload on the socket goes on', async () => {
  const { server, client, expectOnlyBystanderLands } = await withUploadUnderWay();
  const refusalOf = async (name: string, request = {}) => {
    const { code, message } = await client.start(name, 'text', request).ending;
    return `${code}: ${message}`;
  };
  expect(await refusalOf('Setup.EXE')).toBe('extension-not-allowed: Extension not allowed: .exe');
  expect(await refusalOf('setup.exe. ')).toMatch(/^extension-not-allowed/);
  for (const into of ['..', 'temp/../../state', '/etc']) {
    expect(await refusalOf('a', { into })).toBe('outside-workspace: Path must be under workspace');
  }
  expect(await refusalOf('a', { size: 2 ** 52 })).toMatch(/^disk-full: .* needed, .* free$/);
  expect(await refusalOf('a', { size: -1 })).toMatch(/^bad-message: "size"/);
  expect(await refusalOf('a', { id: '../a' })).toMatch(/^bad-message: "id"/);

  /** What ends a four-byte upload that goes on like this. */
  const endingOf = async (sends: (stream: number) => object[], hash = ANY_HASH) => {
    const upload = client.start('a.txt', 'text', { hash } as object);
    for (const message of sends(upload.stream)) client.send(message);
    return (await upload.ending).code;
  };
  const text = Buffer.from('text');
  const bomb = deflateRawSync(Buffer.alloc(64 * MiB), { level: 1 });
  expect({
    wrongHash: await endingOf((s) => [frame(s, 0, text)]),
    pastTheEnd: await endingOf((s) => [frame(s, 0, Buffer.from('texts'))]),
    endedEarly: await endingOf((stream) => [{ type: 'end', stream }], await blake3(text)),
    gap: await endingOf((s) => [frame(s, 2, text.subarray(2))]),
    noSuchBlock: await endingOf((stream) => [{ type: 'block', stream, index: 1, hash: ANY_HASH }]),
    copyOfUnknown: await endingOf((stream) => [{ type: 'copy', stream, index: 0 }]),
    noPayload: await endingOf((s) => [frame(s, 0, Buffer.alloc(0))]),
    unknownEncoding: await endingOf((s) => [frame(s, 0, text, 2)]),
    notDeflate: await endingOf((s) => [frame(s, 0, Buffer.from([255, 255]), 1)]),
    oversized: await endingOf((s) => [frame(s, 0, Buffer.alloc(BLOCK + 1))]),
    deflateBomb: await endingOf((s) => [frame(s, 0, bomb, 1)]),
  }).toEqual({
    wrongHash: 'hash-mismatch',
    pastTheEnd: 'wrong-length',
    endedEarly: 'wrong-length',
    gap: 'wrong-offset',
    noSuchBlock: 'wrong-length',
    copyOfUnknown: 'block-missing',
    noPayload: 'bad-frame',
    unknownEncoding: 'bad-frame',
    notDeflate: 'bad-frame',
    oversized: 'too-large',
    deflateBomb: 'too-large',
  });

  const unknown = { code: 'unknown-upload', stream: 999 };
  expect(await client.ask(frame(999, 0, text))).toMatchObject(unknown);
  expect(await client.ask({ type: 'end', stream: 999 })).toMatchObject(unknown);
  expect(await client.ask(Buffer.from([1, 2, 3]))).toMatchObject({ code: 'bad-frame' });
  for (const message of ['{', 'null', '{"type":"dance"}', { type: 'hello', version: 1 }]) {
    expect(await client.ask(message)).toMatchObject({ code: 'bad-message' });
  }
  const escape = { type: 'write-file', path: '../x.txt', version: null, text: 'x' };
  expect(await client.apply(escape, 'op')).toMatchObject({ code: 'outside-workspace', id: 'op' });

  const stranger = await connect(server, { greet: false });
  expect(await stranger.ask({ type: 'cancel', ids: [] })).toMatchObject({ code: 'bad-message' });
  expect(await stranger.ask({ type: 'hello', version: 2 })).toMatchObject({
    code: 'unsupported-version',
  });

  await expectOnlyBystanderLands();
  expect(readdirSync(server.layout.staging)).toEqual([]);
});

test('each limit is refused just past it, while another upload goes on', async () => {
  const { server, client, expectOnlyBystanderLands } = await withUploadUnderWay();

  const padded = (length: number) => '{"type":"cancel","ids":[]}'.padEnd(length);
  expect((await client.ask(padded(LIMITS.messageBytes), 'cancelled')).type).toBe('cancelled');
  expect(await client.ask(padded(LIMITS.messageBytes + 1))).toMatchObject({ code: 'too-large' });

  const flooder = await connect(server);
  flooder.send(Buffer.alloc(8 * MiB));
  expect(await flooder.closed).toBe(1009);

  const atDepth = (depth: number) => ({ into: 'd/'.repeat(depth - 1) });
  const deepest = client.start('a.txt', 'a', atDepth(LIMITS.pathDepth));
  expect(await deepest.resumedAt).toBe(0);
  expect(await client.start('a.txt', 'a', atDepth(LIMITS.pathDepth + 1)).ending).toMatchObject({
    code: 'invalid-name',
    message: 'A path can be at most 64 levels deep',
  });

  const open = Array.from({ length: LIMITS.openUploads - 2 }, () => client.start('a.txt', 'a'));
  expect(await client.start('a.txt', 'a').ending).toMatchObject({ code: 'too-many-uploads' });
  client.send({ type: 'cancel', ids: [deepest, ...open].map(({ id }) => id) });
  const endings = await Promise.all(open.map(({ ending }) => ending));
  expect(new Set(endings.map(({ code }) => code))).toEqual(new Set(['cancelled']));
  expect(await client.start('a.txt', 'a').resumedAt).toBe(0);

  for (let nth = 0; nth < LIMITS.follows; nth++) {
    client.send({ type: 'follow', conversationId: `chat-${nth}`, after: 0 });
  }
  const oneMore = { type: 'follow', conversationId: 'one-more', after: 0 };
  expect(await client.ask(oneMore)).toMatchObject({ code: 'too-large' });

  await expectOnlyBystanderLands();
});

test('a client that never reads is dropped', async () => {
  const { server, expectOnlyBystanderLands } = await withUploadUnderWay();
  const client = await connect(server);
  const makeFolder = (path: string) => ({ type: 'make-folder', path });
  await client.apply(makeFolder(`temp${`/${'a'.repeat(250)}`.repeat(12)}`), 'long');
  client.socket.pause();
  // A repeated id gets the first answer, so each of these short messages is owed 3 KB.
  const repeat = JSON.stringify({ type: 'apply', id: 'long', operation: makeFolder('a') });
  const ask = () => new Promise((resolve) => client.socket.send(repeat, resolve));
  let failure;
  for (let asked = 0; asked < 100_000 && !failure; asked += 500) {
    failure = (await Promise.all(Array.from({ length: 500 }, ask))).find(Boolean);
    await server.fetch('/api/health');
  }
  expect(failure).toBeInstanceOf(Error);
  await expectOnlyBystanderLands();
});

test('U8 of two 8 MB uploads with 10 MB free, one lands and the other waits for room', async () => {
  const dir = scratchFolder();
  const smallDisk = ['--dev-bind', '/', '/', '--size', '11000000', '--tmpfs', dir];
  const command = ['bwrap', '--die-with-parent', ...smallDisk, ...BUILT_SERVER];
  const server = await testServer({ dir, command });
  const client = await connect(server);
  const [first, second] = [randomBytes(8e6), randomBytes(8e6)];

  const admitted = client.start('first.bin', first);
  await admitted.resumedAt;
  const refused = client.start('second.bin', second);
  expect(await refused.ending).toMatchObject({
    code: 'disk-full',
    message: expect.stringMatching(/^The server's disk is too full: .+ needed, .+ free$/),
  });
  expect(await admitted.finish()).toMatchObject({ hash: sha256(first) });

  await server.json('DELETE', '/api/files/temp/first.bin');
  await server.json('DELETE', '/api/trash');
  await client.upload('second.bin', second, { id: refused.id });
  expect(await servedHash(server, 'temp/second.bin')).toBe(sha256(second));
});
