import { expect, test } from 'vitest';
import { bearer } from '../../../tests/support/http';
import { calling } from '../../../tests/support/model/steps';
import { testModel } from '../../../tests/support/model/test-model';
import { connect } from '../../../tests/support/sync-client';
import { testServer } from '../../../tests/support/test-server';

test('S1 a model saved over HTTP lasts, and its key is in no answer and no log', async () => {
  const model = await testModel();
  const server = await testServer({ env: { HOLDALL_LOG_LEVEL: 'debug' } });
  const choice = { provider: 'anthropic', model: model.name, baseUrl: model.baseUrl };
  expect(await server.json('GET', '/api/model')).toEqual({ fromEnvironment: false });

  await server.json('PUT', '/api/model', { ...choice, apiKey: model.apiKey });
  await server.restart();
  expect(model.requests).toEqual([]);

  expect(await server.json('GET', '/api/model')).toEqual({
    current: { ...choice, id: expect.any(String), hasKey: true, fromEnvironment: false },
    fromEnvironment: false,
  });
  expect(await server.json('POST', '/api/model/list', choice)).toEqual([model.name]);
  model.script({ status: 401, message: `${model.apiKey} was revoked` });
  await expect(server.json('POST', '/api/model/test', choice)).rejects.toThrow(
    /502.*model-failed.*\[key\] was revoked/,
  );
  expect(server.output).not.toContain(model.apiKey);
  expect(await server.json('DELETE', '/api/model')).toEqual([]);
});

test("the environment sets the model, with the provider's usual key variable", async () => {
  const model = await testModel();
  const env = { ...model.env('openai'), HOLDALL_API_KEY: undefined, OPENAI_API_KEY: model.apiKey };
  const server = await testServer({ env });
  const choice = { provider: 'openai', model: model.name, baseUrl: model.baseUrl };

  expect(await server.json('POST', '/api/model/test', choice)).toMatchObject({ callsTools: false });
  await expect(server.json('PUT', '/api/model', choice)).rejects.toThrow(/409.*conflict/);
  await expect(server.json('POST', '/api/conversations/none/retry')).rejects.toThrow(/404/);
});

test('no new environment, script token or search takes a chat to another provider', async () => {
  const [own, other] = [await testModel(), await testModel()];
  const server = await testServer({ env: own.env() });
  const send = (id: string, text: string) =>
    server.json('POST', `/api/conversations/${id}/messages?wait`, { text });
  await send('private', 'The boiler code is 4711');
  await server.stop();
  await server.start({ env: other.env() });
  const { token } = await server.json<{ token: string }>('POST', '/api/tokens', { name: 'Script' });
  const script = await connect(server, { token });
  const operation = {
    type: 'send-message',
    conversationId: 'private',
    text: 'Hi',
    attachments: [],
  };
  const choosing = { ...operation, connectionId: 'environment' };
  const retry = '/api/conversations/private/retry?connection=environment';

  expect(await send('private', 'Again')).toMatchObject({ outcome: 'no-model' });
  expect((await server.fetch(retry, { method: 'POST', headers: bearer(token) })).status).toBe(403);
  expect(
    await script.ask({ type: 'apply', id: 'one', operation: choosing }, 'applied'),
  ).toMatchObject({
    code: 'forbidden',
  });
  other.script(calling('SearchChats', { query: 'boiler' }));
  await send('public', 'What was the code?');

  expect(other.requests.at(-1)?.results.join()).toContain('other providers are left out');
  expect(JSON.stringify([other.requests, other.titleRequests])).not.toContain('code is 4711');
});
