import { expect, onTestFinished, test, vi } from 'vitest';
import { totalOf } from '#protocol/cost';
import { newId } from '#protocol/schema';
import { CHAT, testAgent } from '../../tests/support/agent';
import { calling } from '../../tests/support/model/steps';

/** A dollar for each token that the model writes. */
const DEAR = { input: 0, output: 1_000_000 };
const LISTING = calling('ListFiles', {});

async function setUp(...options: Parameters<typeof testAgent>) {
  const chat = await testAgent(...options);
  const { spending, models } = chat.agent;
  return {
    ...chat,
    spending,
    config: models.settings.current()!,
    month: () => spending.report(models.settings.list()),
    ofChat: () => totalOf(Object.values(spending.byRun(CHAT))),
  };
}

test('a listed model is priced with its cache, and the month keeps a deleted chat', async () => {
  const { agent, ask, events, spending, month } = await setUp({ model: 'claude-sonnet-4-5' });
  const { runId } = (await ask('Hello'))!;

  const { input, cached, cacheWritten = 0, output } = events('reply')[0]!.usage!;
  expect(Math.min(cached, cacheWritten)).toBeGreaterThan(0);
  // Anthropic's published rates for this model.
  const millionths = (input - cached - cacheWritten) * 3 + cached * 0.3 + cacheWritten * 3.75;
  const cost = { dollars: expect.closeTo((millionths + output * 15) / 1e6, 9), unpriced: 0 };
  expect(spending.byRun(CHAT)[runId]).toEqual(cost);

  await agent.apply(newId(), { type: 'delete-conversation', conversationId: CHAT });
  expect(month()).toMatchObject({ ...cost, models: [cost] });
});

test('titles, summaries and a stopped reply count, and a typed price reaches back', async () => {
  const { agent, model, ask, send, streamed, events, spending, config, ofChat } = await setUp({
    contextTokens: 8000,
  });
  model.title = 'A title';
  model.fallback = 'Noted';
  for (let turn = 0; turn < 4; turn++) await ask('word '.repeat(900));
  model.script({ text: 'So far', hold: new Promise(() => {}) });
  await send('Go on');
  await streamed('text-delta', 'So far');
  await agent.stop(CHAT);

  expect([events('compacted').length, model.titleRequests.length]).not.toContain(0);
  const unpriced = model.requests.length + model.titleRequests.length;
  expect(ofChat()).toEqual({ dollars: 0, unpriced });

  spending.setPrices(config, { input: 2, output: 10 });
  expect(ofChat().unpriced).toBe(0);
  const typed = ofChat().dollars;
  spending.setPrices(config, { input: 2, cached: 0.2, output: 10 });
  expect(ofChat().dollars).toSatisfy((dollars: number) => dollars > 0 && dollars < typed);
});

test('the cap ends a run before its next request, until it is raised or the month is over', async () => {
  const { agent, model, ask, ended, spending, config } = await setUp();
  spending.setPrices(config, DEAR);
  spending.setCap(1);
  model.script(LISTING, LISTING);

  const problem = { code: 'spending-limit', message: expect.stringContaining('cap of $1.00') };
  expect(await ask('List them')).toMatchObject({ outcome: 'failed', problem });
  expect(model.requests).toHaveLength(1);
  expect(await ask('!true')).toMatchObject({ outcome: 'done' });
  expect(await ask('Again')).toMatchObject({ problem });

  spending.setCap(1000);
  agent.resume(CHAT, 'retry');
  expect(await ended()).toMatchObject({ outcome: 'done' });

  spending.setCap(1);
  vi.useFakeTimers({
    toFake: ['Date'],
    now: Date.now() + 32 * 86_400_000,
    shouldAdvanceTime: true,
  });
  onTestFinished(() => void vi.useRealTimers());
  expect(await ask('A month later')).toMatchObject({ outcome: 'done' });
});

test('an allowance holds its own chats alone, also where the price is unknown', async () => {
  const { model, ask, send, ended, spending, config } = await setUp();
  const allowance = { id: 'weekly', name: 'Weekly', dollars: 0.001 };
  spending.useAllowances((id) => (id === CHAT ? allowance : undefined));
  model.script(LISTING);

  const message = expect.stringMatching(/“Weekly”.*unknown price/);
  expect(await ask('List them')).toMatchObject({ problem: { code: 'spending-limit', message } });
  await send('Hello', { conversationId: 'other' });
  await ended();
  expect(model.requests).toHaveLength(2);
  expect(spending.thisMonth('weekly')).toEqual({ dollars: 0, unpriced: 1 });

  spending.setPrices(config, { input: 0, output: 0 });
  expect(await ask('And now?')).toMatchObject({ outcome: 'done' });
});

test("a model on the user's own server is free whatever its name, and no cap holds it", async () => {
  const { model, ask, spending, ofChat } = await setUp({
    provider: 'openai-compatible',
    model: 'deepseek-r1:8b',
  });
  Object.assign(model.traits, { posesAs: 'llama.cpp', contextTokens: 32_000 });
  spending.setCap(0);

  expect(await ask('Hello')).toMatchObject({ outcome: 'done' });
  expect(ofChat()).toEqual({ dollars: 0, unpriced: 0 });
});
