import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Credential, IssuedToken, Pairing } from '#protocol/access';
import { bearer, dial, redeem } from '../support/http';
import { gate } from '../support/model/server';
import { testModel } from '../support/model/test-model';
import { SyncClient } from '../support/sync-client';
import { testServer } from '../support/test-server';

async function setUp() {
  const model = await testModel();
  const server = await testServer({ env: model.env('anthropic') });
  const post = async (chat: string, body: object, headers: object, query = '') => {
    const init = { method: 'POST', body: JSON.stringify(body), headers: { ...headers } };
    return (await server.fetch(`/api/conversations/${chat}/messages${query}`, init)).json();
  };
  const answerTo = (chat: string, body: object) => post(chat, body, bearer(server.token), '?wait');
  return { model, server, post, answerTo };
}

test("S1 revoking a token withdraws its queued commands and stops its run, and nobody else's", async () => {
  const { model, server, post, answerTo } = await setUp();
  const { id, token } = await server.json<IssuedToken>('POST', '/api/tokens', { name: 'Leaked' });
  const owners = gate();
  model.script({ text: 'Mine', hold: owners.opened }, { text: 'Theirs', hold: gate().opened });
  await post('shared', { id: 'mine', text: 'Think' }, bearer(server.token));
  await expect.poll(() => model.requests.length).toBe(1);
  await post('other', { id: 'theirs', text: 'Think' }, bearer(token));
  await expect.poll(() => model.requests.length).toBe(2);

  await post('shared', { text: '!touch by-http' }, bearer(token));
  const client = new SyncClient((await dial(server.url, { headers: bearer(token) })).socket);
  await client.ask({ type: 'hello', version: 1 }, 'welcome');
  const message = { conversationId: 'shared', text: '!touch by-socket', attachments: [] };
  expect(await client.apply({ type: 'send-message', ...message })).toMatchObject({
    type: 'applied',
  });

  await server.json('DELETE', `/api/tokens/${id}`);
  owners.open();

  expect(await answerTo('other', { id: 'theirs' })).toMatchObject({ outcome: 'stopped' });
  expect(await answerTo('shared', { id: 'mine' })).toMatchObject({ outcome: 'done' });
  await answerTo('shared', { text: '!touch last' });
  const made = ['by-http', 'by-socket', 'last'].filter((name) => existsSync(server.pathOf(name)));
  expect(made).toEqual(['last']);
});

test('a device that signs out still gets its answer', async () => {
  const { model, server, post, answerTo } = await setUp();
  const { cookie, json } = await redeem(server.url, server.token);
  const thinking = gate();
  model.script({ text: 'Here', hold: thinking.opened });
  await post('chat', { id: 'asked', text: 'Think' }, { cookie });

  await server.fetch(`/api/devices/${json().id}`, { method: 'DELETE', headers: { cookie } });
  thinking.open();

  expect(await server.json('GET', '/api/devices')).toEqual([]);
  expect(await answerTo('chat', { id: 'asked' })).toMatchObject({ outcome: 'done' });
});

test('S1 revoking can take along all that a device made, also through one that has signed out', async () => {
  const server = await testServer();
  const call = async <T>(
    { cookie }: { cookie: string },
    method: string,
    path: string,
    body?: object,
  ) => {
    const response = await server.fetch(path, {
      method,
      headers: { cookie },
      body: JSON.stringify(body),
    });
    return (await response.json().catch(() => undefined)) as T;
  };
  const pair = async (from: { cookie: string }) =>
    redeem(server.url, (await call<Pairing>(from, 'POST', '/api/pairings')).code);
  const lost = await redeem(server.url, server.token);
  const [mine, between] = [await pair(lost), await pair(lost)];
  const last = await pair(between);
  await call(between, 'DELETE', '/api/session');
  await call(last, 'POST', '/api/tokens', { name: 'Planted' });
  await call(mine, 'POST', '/api/tokens', { name: 'Mine' });

  const [listed] = await call<Credential[]>(mine, 'GET', '/api/devices');
  expect(listed?.made).toEqual(['Unknown device', 'Planted']);
  await call(mine, 'DELETE', `/api/devices/${lost.json().id}?made`);

  expect(await call(mine, 'GET', '/api/devices')).toMatchObject([{ id: mine.json().id }]);
  expect(await call(mine, 'GET', '/api/tokens')).toMatchObject([{ name: 'Mine' }]);
});
