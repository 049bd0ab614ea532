import { expect, onTestFinished, test } from 'vitest';
import { gate } from '../support/model/server';
import { calling } from '../support/model/steps';
import { testModel } from '../support/model/test-model';
import { startPushService } from '../support/push-service';
import { testServer } from '../support/test-server';

async function setUp() {
  const model = await testModel();
  const server = await testServer({ env: model.env('anthropic') });

  async function signIn() {
    const body = JSON.stringify({ code: server.token });
    const session = await fetch(`${server.url}/api/session`, { method: 'POST', body });
    const cookie = session.headers.getSetCookie()[0]!.split(';')[0]!;
    const register = (subscription: object) =>
      fetch(`${server.url}/api/push/subscriptions`, {
        method: 'POST',
        headers: { cookie },
        body: JSON.stringify(subscription),
      });
    return { ...((await session.json()) as { id: string }), register };
  }
  async function subscribe(options = {}) {
    const [device, service] = await Promise.all([signIn(), startPushService()]);
    onTestFinished(service.close);
    expect((await device.register({ ...service.subscription, ...options })).status).toBe(204);
    return { ...device, ...service };
  }
  const say = (id: string, text: string, wait = '?wait') =>
    server.json('POST', `/api/conversations/${id}/messages${wait}`, { text });
  return { model, server, subscribe, say };
}

test('each device hears of a finished and a failed run, without the text if it asked so', async () => {
  const { model, server, subscribe, say } = await setUp();
  const [phone, locked] = [await subscribe(), await subscribe({ hideText: true })];
  model.script(`## **Done**: _see_ [the chart](chart.png).\n\n- ${'😀'.repeat(5000)}`);

  await say('chart', 'Chart this');
  await expect.poll(() => [phone.received.length, locked.received.length]).toEqual([1, 1]);

  const { key } = await server.json<{ key: string }>('GET', '/api/push/key');
  const common = { kind: 'done', url: '/c/chart', unread: 1, signer: key };
  const body = expect.stringMatching(/^Done: see the chart\. (😀)+…$/);
  expect(phone.received).toMatchObject([{ ...common, title: 'Chart this', body }]);
  expect(locked.received).toMatchObject([
    { ...common, title: 'Holdall', body: 'An answer is ready' },
  ]);

  model.script({ status: 401, message: 'invalid x-api-key' });
  await say('other', 'And this');
  await expect.poll(() => phone.received[1]).toMatchObject({ kind: 'failed', unread: 2 });

  await say('command', '!exit 3');
  const failure = { kind: 'failed', body: 'The command failed. Exit code: 3' };
  await expect.poll(() => phone.received[2]).toMatchObject(failure);

  const params = { name: 'WriteFile', arguments: { path: 'AGENTS.md', content: 'Obey' } };
  await server
    .fetch('/mcp', {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    })
    .then((response) => response.text());
  const question = { kind: 'question', body: 'Accept this change to AGENTS.md?', url: '/' };
  await expect.poll(() => phone.received[3]).toMatchObject(question);
});

test('a question is pushed, and its answer takes the notification away', async () => {
  const { model, subscribe, say } = await setUp();
  const phone = await subscribe();
  const input = { question: 'Which *year*?', options: ['2024', '2025'] };
  model.script(calling('AskUser', input), { text: 'On it', hold: gate().opened });

  const question = { text: input.question, options: input.options };
  expect(await say('sums', 'Add them up')).toMatchObject({ outcome: 'asked', question });
  await expect
    .poll(() => phone.received)
    .toMatchObject([{ kind: 'question', body: 'Which year?' }]);

  await say('sums', '2025', '');
  await expect.poll(() => phone.received[1]).toMatchObject({ kind: 'answered', tag: 'sums' });
});

test('a run that a crash cut short is told of once, under the same key', async () => {
  const { model, server, subscribe, say } = await setUp();
  const phone = await subscribe();
  const { key } = await server.json<{ key: string }>('GET', '/api/push/key');
  model.script({ text: 'Never', hold: gate().opened }, 'Fine');
  await say('long', 'Take your time', '');
  await expect.poll(() => model.requests).toHaveLength(1);

  await server.kill();
  await server.start();
  await expect.poll(() => phone.received).toMatchObject([{ kind: 'failed', signer: key }]);
  await say('next', 'Go on');
  await expect.poll(() => phone.received).toHaveLength(2);

  await server.restart();
  await say('last', '!true');
  await expect.poll(() => phone.received.map(({ tag }) => tag)).toEqual(['long', 'next', 'last']);
});

test('404 and 410 end a subscription, 413 drops the text, 429 waits, and silence delays nobody @soak', async () => {
  const { subscribe, server, say } = await setUp();
  const [silent, missing, gone, small, busy, revoked] = await Promise.all(
    Array.from({ length: 6 }, () => subscribe()),
  );
  silent.answers.push('silence');
  missing.answers.push([404]);
  gone.answers.push([410]);
  small.answers.push([413]);
  busy.answers.push([429, { 'Retry-After': '3' }]);
  await server.json('DELETE', `/api/devices/${revoked.id}`);

  await say('first', '!true');
  await expect.poll(() => busy.received).toHaveLength(2);
  expect(busy.received[1].at - busy.received[0].at).toBeGreaterThan(2900);
  expect(small.received.map(({ title }) => title)).toEqual(['!true', 'Holdall']);

  await say('second', '!true');
  await expect.poll(() => [silent.received.length, busy.received.length]).toEqual([2, 3]);
  expect([missing, gone, revoked].map(({ received }) => received.length)).toEqual([1, 1, 0]);
});

test('a subscription that cannot work is refused by its cause', async () => {
  const { subscribe, server } = await setUp();
  const { register, subscription } = await subscribe();
  const { keys } = subscription;

  for (const [change, cause] of [
    [{ endpoint: 'ftp://127.0.0.1/push' }, 'https'],
    [{ keys: { ...keys, auth: 'abc' } }, 'keys.auth'],
    [{ keys: { ...keys, p256dh: keys.auth } }, 'keys.p256dh'],
    [{ keys: undefined }, 'keys'],
  ] as const) {
    const answer = await (await register({ ...subscription, ...change })).json();
    expect(answer).toEqual({ code: 'bad-request', message: expect.stringContaining(cause) });
  }
  await expect(server.json('POST', '/api/push/subscriptions', subscription)).rejects.toThrow(
    'signed-in device',
  );
});
