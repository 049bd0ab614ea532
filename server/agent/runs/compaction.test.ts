import { describe, expect, test } from 'vitest';
import { CHAT, testAgent } from '../../../tests/support/agent';
import type { ScriptedModel } from '../../../tests/support/model/server';

const CONTEXT_TOKENS = 12_000;
const pages = (label: string, count: number) => `${label} ${'lorem ipsum\n'.repeat(250 * count)}`;

/** Summarises by listing the labels that it reads, and otherwise calls `calls` until none is left. */
function summarising(model: ScriptedModel, calls: { name: string; input: object }[] = []) {
  model.traits.contextTokens = CONTEXT_TOKENS;
  model.fallback = ({ tools, everything }) => {
    if (tools.length === 0) return `Seen: ${everything.match(/fact-\d+/g)?.join(' ')}`;
    return { reasoning: 'Signed.', text: 'Noted.', calls: calls.splice(0, 1) };
  };
}

describe.each(['anthropic', 'openai-compatible'] as const)('%s', (provider) => {
  test('C4 older messages become a summary before the context fills', async () => {
    const { model, ask, events } = await testAgent({ provider, contextTokens: CONTEXT_TOKENS });
    summarising(model);

    for (let n = 0; n < 12; n++)
      expect(await ask(pages(`fact-${n}`, 2))).toMatchObject({ outcome: 'done' });

    expect(events('compacted').length).toBeGreaterThan(1);
    expect(model.requests.at(-1)?.everything.match(/fact-\d+/g)).toHaveLength(12);
    expect(model.rejections.filter((why) => !why.includes('`thinking`'))).toEqual([]);
  });

  test('C4 a context smaller than was thought is found by its error, in mid-run', async () => {
    const { model, ask, put, events } = await testAgent({ provider });
    const paths = Array.from({ length: 8 }, (_, n) => `${n}.txt`);
    for (const path of paths) put(path, pages('text', 3));
    summarising(
      model,
      paths.map((path) => ({ name: 'ReadFile', input: { path } })),
    );

    expect(await ask('fact-1: read them all')).toMatchObject({ outcome: 'done' });

    expect(events('tool-result')).toHaveLength(8);
    expect(model.requests.at(-1)?.everything).toContain('fact-1');
    expect(model.rejections.length).toBeGreaterThan(0);
    for (const rejection of model.rejections)
      expect(rejection).toMatch(/too long|context length|`thinking`/);
  });
});

test('C4 a message larger than the context is cut, and the user is told once', async () => {
  const { model, ask, events } = await testAgent();
  summarising(model);

  expect(await ask(`${pages('fact-1', 150)} fact-2`)).toMatchObject({ outcome: 'done' });

  expect(model.requests.at(-1)?.prompt).toMatch(/fact-1.*characters left out.*fact-2/s);
  expect(events('note')).toMatchObject([{ text: expect.stringContaining('too long') as string }]);
  expect(await ask('And now?')).toMatchObject({ outcome: 'done' });
});

test('C4 results that together overfill the context are cut to fit', async () => {
  const { model, ask, put } = await testAgent({ contextTokens: CONTEXT_TOKENS });
  put('big.txt', pages('text', 7));
  summarising(model);
  model.script({
    calls: Array.from({ length: 6 }, () => ({ name: 'ReadFile', input: { path: 'big.txt' } })),
  });

  expect(await ask('Read it six times')).toMatchObject({ outcome: 'done' });

  expect(model.requests.at(-1)?.results).toHaveLength(6);
  expect(model.rejections).toEqual([]);
});

test('editing a message from before a summary brings back what the summary replaced', async () => {
  const { model, send, ask, ended, events } = await testAgent({ contextTokens: CONTEXT_TOKENS });
  summarising(model);
  await ask('Word for word');
  const replaces = await send('To be edited');
  await ended();
  while (events('compacted').length === 0) await ask(pages('fact-1', 2));

  await ask('Edited', { replaces });

  expect(model.requests.at(-1)?.everything).toBe('Word for word\nNoted.\nEdited');
});

test('a context too small for the instructions is named, and Retry finds a larger one', async () => {
  const { agent, model, ask, ended } = await testAgent();
  model.traits.contextTokens = 200;

  expect(JSON.stringify(await ask('Hello'))).toMatch(/failed.*larger context window/);
  model.traits.contextTokens = CONTEXT_TOKENS;
  agent.resume(CHAT, 'retry');

  expect(await ended()).toMatchObject({ outcome: 'done' });
});
