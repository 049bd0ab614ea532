import { expect, test } from 'vitest';
import { CHAT, testAgent } from '../../../tests/support/agent';
import { calling } from '../../../tests/support/model/steps';

const LOCAL = { provider: 'openai-compatible' } as const;
const QUESTION = 'Who signed the lease?';
const lease = (bytes: number) =>
  'The tenant shall keep the premises in repair.\n'.repeat(bytes / 46);

test.each([
  ['Ollama', /OLLAMA_CONTEXT_LENGTH/],
  ['llama.cpp', /--ctx-size/],
  ['LM Studio', /larger Context Length/],
  ['vLLM', /server's settings/],
  ['OpenRouter', /another model/],
] as const)(
  'C4 %s is asked for its size, and a long read keeps the question',
  async (posesAs, way) => {
    const { model, ask, put, events } = await testAgent(LOCAL);
    Object.assign(model.traits, { posesAs, contextTokens: 4096 });
    put('lease.txt', lease(14_000));
    model.script(calling('ReadFile', { path: 'lease.txt' }), 'Ada');

    expect(await ask(QUESTION)).toMatchObject({ outcome: 'done' });

    expect(model.requests.map(({ prompt }) => prompt)).toEqual([QUESTION, QUESTION]);
    expect(model.rejections).toEqual([]);
    expect(events('reply')[0]?.contextTokens).toBe(4096);
    expect(events('note').map(({ text }) => text)).toEqual([expect.stringMatching(way)]);
  },
);

test('a size that the user has raised is found at the next message', async () => {
  const { model, ask, events } = await testAgent(LOCAL);
  Object.assign(model.traits, { posesAs: 'Ollama', contextTokens: 4096 });
  await ask('One');

  model.traits.contextTokens = 32_768;
  await ask('Two');

  expect(events('reply').map(({ contextTokens }) => contextTokens)).toEqual([4096, 32_768]);
});

test.each([
  ['the last message too', [14_000]],
  ['older messages', [8000, 8000]],
])('C4 a server that tells no size and cuts %s is found out', async (_, sizes) => {
  const { model, ask, put, events } = await testAgent(LOCAL);
  Object.assign(model.traits, { contextTokens: 4096, cutsPrompts: true });
  for (const [at, size] of sizes.entries()) put(`${at}.txt`, lease(size - 1000 * at));
  model.script(...sizes.map((_, at) => calling('ReadFile', { path: `${at}.txt` })));
  model.fallback = ({ tools, everything }) =>
    tools.length === 0 ? 'A summary' : everything.includes(QUESTION) ? 'Ada' : 'What question?';

  expect(await ask(QUESTION)).toMatchObject({ outcome: 'done' });

  expect(events('reply').flatMap(({ text }) => text || [])).toEqual(['Ada']);
  expect(events('note')[0]?.text).toMatch(/left out part of the conversation.*For more/);
});

test('OpenRouter is given an output limit that fits the context, and others none', async () => {
  const limits = [];
  for (const [posesAs, contextTokens] of [
    ['OpenRouter', 1e6],
    ['OpenRouter', 20_000],
    ['vLLM', 1e6],
  ]) {
    const { model, ask } = await testAgent(LOCAL);
    Object.assign(model.traits, { posesAs, contextTokens });
    await ask('Hello');
    limits.push(model.requests[0]?.body.max_tokens);
  }

  expect(limits).toEqual([16_000, 4000, undefined]);
});

test.each([
  [[{}, 'It says hello'], 'done'],
  [[{}, {}], 'failed'],
])('C4 an empty reply after a tool is asked for once more: %j', async (replies, outcome) => {
  const { model, ask, put } = await testAgent(LOCAL);
  put('a.txt', 'hello');
  model.script(calling('ReadFile', { path: 'a.txt' }), ...replies);

  expect(await ask('Read it')).toMatchObject({ outcome });
  expect(model.requests.at(-1)?.prompt).toContain('Your reply was empty');
});

const WIRES = [
  { provider: 'anthropic' },
  { provider: 'google' },
  { provider: 'openai', api: 'responses' },
  LOCAL,
] as const;

test.each(WIRES)('the calls of a refused or filtered reply are not run: %j', async (wire) => {
  const { agent, model, ask, ended, events } = await testAgent(wire);
  const write = { name: 'WriteFile', input: { path: 'a.txt', content: 'x' } };
  const failed = { outcome: 'failed', problem: { message: expect.stringContaining('refused') } };
  model.script(
    ...(['filter', 'model'] as const).map((refused) => ({ text: 'Well', calls: [write], refused })),
  );

  expect(await ask('Write it')).toMatchObject(failed);
  agent.resume(CHAT, 'retry');
  expect(await ended()).toMatchObject(failed);

  expect(events('tool-result')).toEqual([]);
  expect(await ask('Say hello')).toMatchObject({ outcome: 'done' });
  expect(model.requests.at(-1)?.everything).not.toContain('Well');
});

test.each([
  [calling('ListFiles', {}), 'done'],
  ['<function=ListFiles></function>', 'failed'],
])('a call written as text is asked for once more: %j', async (second, outcome) => {
  const { model, ask } = await testAgent(LOCAL);
  model.script('<function=ListFiles></function>', second);

  expect(await ask('What is here?')).toMatchObject({ outcome });
  expect(model.requests[1]?.prompt).toContain('nothing ran');
});
