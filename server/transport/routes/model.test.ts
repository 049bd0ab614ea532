import { expect, test } from 'vitest';
import { testModel } from '../../../tests/support/model/test-model';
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
    current: { ...choice, hasKey: true },
    fromEnvironment: false,
  });
  expect(await server.json('POST', '/api/model/list', choice)).toEqual([model.name]);
  model.script({ status: 401, message: `${model.apiKey} was revoked` });
  await expect(server.json('POST', '/api/model/test', choice)).rejects.toThrow(
    /502.*model-failed.*\[key\] was revoked/,
  );
  expect(server.output).not.toContain(model.apiKey);
  expect(await server.json('DELETE', '/api/model')).toEqual({ fromEnvironment: false });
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
