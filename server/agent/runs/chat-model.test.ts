import { expect, test } from 'vitest';
import { CHAT, testAgent } from '../../../tests/support/agent';
import { gate } from '../../../tests/support/model/server';
import { testModel } from '../../../tests/support/model/test-model';

const NO_MODEL = { outcome: 'no-model' };

async function withTwoProviders() {
  const [own, other] = [await testAgent(), await testModel()];
  const { settings } = own.agent.models;
  const { name: model, baseUrl, apiKey } = other;
  const elsewhere = { provider: 'openai-compatible', model, baseUrl, apiKey } as const;
  settings.save(elsewhere, 'other');
  const leaked = () => [...other.requests, ...other.titleRequests];
  return { ...own, other, settings, elsewhere, leaked, first: settings.list()[0]!.id };
}

test('a new default gets neither the queue, a Retry, an edit nor the title of a chat', async () => {
  const { agent, model, settings, send, ask, ended, streamed, leaked } = await withTwoProviders();
  const { opened, open } = gate();
  model.script({ text: 'Noted', hold: opened });
  const secret = await send('A secret');
  await streamed('text-delta', 'Noted');
  await send('Queued');
  settings.makeDefault('other');
  open();
  await ended();
  agent.resume(CHAT, 'retry');
  await ended();
  await ask('Another secret', { replaces: secret });

  await expect.poll(() => model.titleRequests.length).toBeGreaterThan(0);
  expect([model.requests.length, leaked()]).toEqual([4, []]);
});

test.each(['removed', 'pointed elsewhere'])(
  'a chat whose connection is %s waits for the owner to choose',
  async (change) => {
    const { agent, settings, elsewhere, first, ask, ended, leaked } = await withTwoProviders();
    await ask('A secret');
    if (change === 'removed') settings.remove(first);
    else settings.save(elsewhere, first);

    expect(await ask('More')).toMatchObject(NO_MODEL);
    expect(await ask('!true')).toMatchObject({ outcome: 'done' });
    expect(await ask('Still more')).toMatchObject(NO_MODEL);
    expect(() => agent.resume(CHAT, 'retry')).toThrow('Choose one in the chat');
    expect(leaked()).toEqual([]);

    agent.resume(CHAT, 'retry', undefined, settings.list()[0]?.id);
    expect(await ended()).toMatchObject({ outcome: 'done' });
    expect(await ask('Thanks')).toMatchObject({ outcome: 'done' });
  },
);

test('a chat that no model has answered follows the default, and a choice holds', async () => {
  const { model, other, settings, first, ask } = await withTwoProviders();
  model.script({ status: 401, message: 'No' });
  await ask('One');
  settings.makeDefault('other');
  await ask('Two');
  await ask('Three', { connectionId: first });
  await ask('Four');

  expect([model.requests.length, other.requests.length]).toEqual([3, 1]);
  expect(await ask('Five', { connectionId: 'gone' })).toMatchObject(NO_MODEL);
});
