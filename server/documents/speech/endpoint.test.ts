import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer, text as collect } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder, testCoreDeps } from '../../../tests/support/core-deps';
import { silence } from '../../../tests/support/media';
import { writeTo } from '../../../tests/support/toolbox';
import { Documents, type Opening } from '../documents';

const KEY = 'sk-of-the-test';

const endpoint = (...answers: [number, object][]) => endpointFor(silence(1), answers);

async function endpointFor(recording: Buffer, answers: [status: number, body: object][]) {
  const requests: { url?: string; authorization?: string; form: FormData }[] = [];
  const server = createServer((request, response) => {
    const { url, headers } = request;
    void buffer(request).then(async (bytes) => {
      const sent = new Response(new Uint8Array(bytes), {
        headers: { 'content-type': headers['content-type']! },
      });
      requests.push({ url, authorization: headers.authorization, form: await sent.formData() });
      const [status, body] = answers.shift()!;
      response.writeHead(status).end(JSON.stringify(body));
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const documents = new Documents(testCoreDeps(), { speech: { url, key: KEY } });
  const file = await open(writeTo(join(scratchFolder(), 'memo'), recording));
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await documents.close();
    await file.close();
  });
  const read = async (opening?: Opening) =>
    collect((await documents.open(file, 'memo', opening))!.text());
  return { requests, read };
}

test('a recording is sent once, and comes back with times', async () => {
  const segments = [
    { start: 0, text: ' Buy rope.' },
    { start: 3723, text: 'And tar.' },
  ];
  const { requests, read } = await endpoint([200, { segments }]);
  expect(await read()).toMatch(
    /^\[Transcribed by whisper-1.*\n\[0:00\] Buy rope.\n\[1:02:03\] And tar.\n$/,
  );
  await read();
  expect(requests).toMatchObject([
    { url: '/v1/audio/transcriptions', authorization: `Bearer ${KEY}` },
  ]);
  const sent = requests[0]!.form.get('file') as File;
  expect([sent.name, Buffer.from(await sent.arrayBuffer())]).toEqual(['recording.wav', silence(1)]);
});

test('a model that has no times is asked again without them', async () => {
  const refusal = { error: { message: "response_format 'verbose_json' is not compatible" } };
  const { read } = await endpoint([400, refusal], [200, { text: 'Buy rope.' }]);
  expect(await read()).toContain('It gives no times]\nBuy rope.');
});

test('a refusal gives the cause, without the key', async () => {
  const { read } = await endpoint([401, { error: { message: `Wrong key ${KEY}` } }]);
  await expect(read()).rejects.toThrow('(status 401): Wrong key …');
});

test('nothing is sent that nobody asked to have read', async () => {
  const { requests, read } = await endpoint();
  await expect(read({ priority: 'background' })).rejects.toThrow('when it is first read');
  expect(requests).toEqual([]);
});

test('a recording that is too large for the endpoint is refused with the way on', async () => {
  const { read } = await endpoint([
    413,
    { error: { message: 'Maximum content size limit exceeded' } },
  ]);
  await expect(read()).rejects.toThrow('Split the recording');
});

test('a recording of over 25 MB is sent in parts, with all of its sound and the times of the whole', async () => {
  const texts = ['One.', 'Two.', 'Three.'];
  const { requests, read } = await endpointFor(
    silence(3300),
    texts.map((text) => [200, { duration: 900, segments: [{ start: 5, text }] }]),
  );
  expect(await read()).toMatch(/Length 55:00\]\n\[0:05\] One.\n\[20:05\] Two.\n\[40:05\] Three./);
  const sizes = requests.map(({ form }) => (form.get('file') as File).size - 44);
  expect(sizes.reduce((sum, size) => sum + size)).toBe(3300 * 8000);
});
