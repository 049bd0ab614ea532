import { createServer, type RequestListener } from 'node:http';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { HELLO, setUp } from '../../tests/support/model/remote';
import { testModel } from '../../tests/support/model/test-model';
import { ContextOverflow, type ModelEvent } from './model';

async function serving(listener: RequestListener) {
  const server = createServer(listener);
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const limited = (retryAfter: string) => ({
  status: 429,
  message: 'Slow down',
  headers: { 'retry-after': retryAfter },
});

test('waits as long as Retry-After says, and can be stopped meanwhile', async () => {
  const { server, remote } = await setUp('anthropic');
  server.script(limited('90'));
  const controller = new AbortController();
  const earliest = Date.now() + 90_000;
  let until = 0;
  const onEvent = (event: ModelEvent) => {
    if (event.type === 'waiting') until = event.until ?? 0;
    controller.abort(new Error('Stopped'));
  };

  const request = { system: 'Be brief.', tools: [], messages: [HELLO] };
  const reply = remote.respond(request, { signal: controller.signal, onEvent });

  await expect(reply).rejects.toThrow('Stopped');
  expect(until).toBeGreaterThanOrEqual(earliest);
});

test.each([
  ['a limit that keeps coming', limited('0'), /is limiting your requests/, 3],
  ['a limit that lasts an hour', limited('3600'), /is limiting your requests/, 1],
  ['no credit', { status: 429, message: 'You exceeded your current quota' }, /out of credit/, 1],
  ['an unknown model', { status: 404, message: 'model not found' }, /no such model/, 1],
])('gives up on %s, and names it', async (_, refusal, cause, attempts) => {
  const { server, ask } = await setUp('chat-completions');
  server.fallback = refusal;

  await expect(ask()).rejects.toThrow(cause);
  expect(server.requests).toHaveLength(attempts);
});

test("C4 a request over the account's limit for a minute is made shorter, not repeated", async () => {
  const { server, remote, ask } = await setUp('chat-completions');
  const message = 'Request too large for m on tokens per min (TPM): Limit 30000, Requested 37313.';
  server.fallback = { status: 429, message };

  await expect(ask()).rejects.toBeInstanceOf(ContextOverflow);
  expect(server.requests).toHaveLength(1);
  expect(remote.contextTokens).toBeLessThanOrEqual(30_000);
});

test('says that a server which is not running cannot be reached', async () => {
  const { server, ask } = await setUp('chat-completions');
  await server.close();

  await expect(ask()).rejects.toThrow(/127\.0\.0\.1:\d+ cannot be reached/);
});

test.each([
  ['text/html', '<h1>Welcome</h1>', 'it answered with text/html'],
  ['application/json', '{"error":"Unexpected endpoint"}', 'Unexpected endpoint'],
])('blames the base URL at once for a 200 with %s', async (type, body, detail) => {
  const baseUrl = await serving((_, response) => {
    response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(body);
  });
  const { ask, events } = await setUp('chat-completions', { baseUrl });

  await expect(ask()).rejects.toThrow(new RegExp(`ends in /v1.*${detail}`));
  expect(events).toEqual([]);
});

test('asks again for a reply that the server says it gave up on', async () => {
  const endings = ['error', 'insufficient_system_resource', 'stop'];
  const baseUrl = await serving((_, response) => {
    const content = endings.shift();
    const chunk = { choices: [{ delta: { content }, finish_reason: content }] };
    response.setHeader('content-type', 'application/json');
    response.end(`data: ${JSON.stringify(chunk)}\n\n`);
  });
  const { ask } = await setUp('chat-completions', { baseUrl });

  expect((await ask()).message.text).toBe('stop');
});

test('S1 follows no redirect to an address that the user has not chosen', async () => {
  const elsewhere = await testModel();
  const baseUrl = await serving((_, response) => {
    response.writeHead(307, { location: `${elsewhere.baseUrl}/messages` }).end();
  });
  const { ask } = await setUp('anthropic', { baseUrl });

  await expect(ask()).rejects.toThrow('points to another address');
  expect([...elsewhere.requests, ...elsewhere.rejections]).toEqual([]);
});
