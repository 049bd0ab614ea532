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

const QUOTA = 'You exceeded your current quota, please check your plan and billing details.';
const gemini = (status: number, message: string) => ({
  status,
  message,
  body: [{ error: { code: status, message } }],
});

const coded = (status: number, message: string, code: unknown, metadata?: object) => ({
  status,
  message,
  body: { error: { message, code, metadata } },
});
const openRouter = (status: number, limit_source: string) =>
  coded(status, 'This request would exceed your available credits.', status, { limit_source });

test.each([
  ['Retry-After', limited('90')],
  ["Gemini's text", gemini(429, `${QUOTA}\nPlease retry in 90.578569677s.`)],
])('waits as long as %s says, and can be stopped meanwhile', async (_, refusal) => {
  const { server, remote } = await setUp('chat-completions');
  server.script(refusal);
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
  [
    'an empty account',
    coded(429, 'Add some to go on.', 'credit_balance_exhausted'),
    /out of credit/,
    1,
  ],
  ['a spending limit', coded(429, 'Stopped.', 'project_spend_limit_exceeded'), /out of credit/, 1],
  [
    'credit that stays held',
    openRouter(402, 'openrouter_in_flight_budget'),
    /holds your credit/,
    3,
  ],
  ["a key's limit", openRouter(402, 'openrouter_key_limit'), /out of credit/, 1],
  [
    'moderation',
    coded(403, 'm requires moderation. Your input was flagged for "violence"', 403),
    /filter.*violence/,
    1,
  ],
  ['a filter by another name', { text: 'Half', finish: 'sensitive' }, /refused or filtered/, 1],
  ['a plan without the model', gemini(429, `${QUOTA} limit: 0. Please retry in 0.01s.`), /plan/, 1],
  [
    "Gemini's quota",
    gemini(429, `${QUOTA} limit: 10. Please retry in 0.01s.`),
    /limiting.*quota/,
    3,
  ],
  ["Gemini's refusal of a key", gemini(400, 'API key not valid.'), /accept the API key/, 1],
  ['a model without tools', { status: 400, message: 'm does not support tools' }, /give tools/, 1],
  [
    'a model for the other API',
    { status: 400, message: 'Please use /v1/responses' },
    /Responses/,
    1,
  ],
  [
    'a malformed call',
    { finish: 'MALFORMED_FUNCTION_CALL' },
    /gave up.*MALFORMED_FUNCTION_CALL/,
    3,
  ],
  ['an unknown ending', { text: 'Half', finish: 'OTHER' }, /gave up.*OTHER/, 3],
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

test.each([
  ['LM Studio', 400, { error: 'Cannot truncate prompt with n_keep (11378) >= n_ctx (4096)' }, 4096],
  [
    'llama.cpp',
    400,
    {
      error: {
        message:
          'request (9030 tokens) exceeds the available context size (8192 tokens), try increasing it',
      },
    },
    8192,
  ],
  ['vLLM', 400, { object: 'error', message: 'max_tokens must be at least 1, got -2119.' }, 16_000],
  ['Ollama', 500, { error: { message: 'no user query found in messages' } }, 16_000],
])("C4 %s's way to say that the context is full is understood", async (_, status, body, size) => {
  const { server, remote, ask } = await setUp('chat-completions');
  server.fallback = { status, message: '', body };

  await expect(ask([{ role: 'user', text: 'x'.repeat(60_000) }])).rejects.toThrow(ContextOverflow);
  expect(server.requests).toHaveLength(1);
  expect(remote.contextTokens / size).toBeCloseTo(1, 1);
});

test.each(['eos_token', 'end_turn', 'STOP'])('%s is a normal end of a reply', async (finish) => {
  const { server, ask } = await setUp('chat-completions');
  server.script({ text: 'Whole', finish });

  expect(await ask()).toMatchObject({ finish: 'complete', message: { text: 'Whole' } });
});

test.each([
  ['before its reply', () => new Promise<never>(() => {})],
  ['within its reply', { text: 'Half', hold: new Promise(() => {}) }],
])('a local server that is silent %s for the set wait is not asked again', async (_, step) => {
  const { server, ask } = await setUp('chat-completions', { waitSeconds: 1 });
  server.fallback = step;

  await expect(ask()).rejects.toThrow(/silent for too long. Raise the wait/);
  expect(server.requests).toHaveLength(1);
});

test.each(['anthropic', 'chat-completions', 'google', 'responses'] as const)(
  'a reply over %s that never ends, or only keeps the line alive, is ended',
  async (wire) => {
    const { server, remote, ask } = await setUp(wire, { waitSeconds: 1 });
    Object.assign(server.traits, { posesAs: 'vLLM', contextTokens: 4096 });
    await remote.prepare({ signal: new AbortController().signal, onEvent: () => {} });
    server.script(
      { text: 'Again and on', endless: 'text' },
      { text: 'Half', endless: 'keep-alives' },
    );

    await expect(ask()).rejects.toThrow('would not end');
    await expect(ask()).rejects.toThrow('silent for too long');
    expect(server.requests).toHaveLength(2);
  },
);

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

test('ends an endless reply that is labelled as JSON', async () => {
  const chunk = { choices: [{ delta: { content: 'and on '.repeat(1000) } }] };
  const baseUrl = await serving((_, response) => {
    const write = () =>
      response.destroyed || response.write(`data: ${JSON.stringify(chunk)}\n\n`, write);
    response.setHeader('content-type', 'application/json');
    write();
  });
  const { ask } = await setUp('chat-completions', { baseUrl });

  await expect(ask()).rejects.toThrow('would not end');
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
