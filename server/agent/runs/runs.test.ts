import { describe, expect, test } from 'vitest';
import type { LogEntry } from '#protocol/conversations';
import { CHAT, testAgent } from '../../../tests/support/agent';
import { gate } from '../../../tests/support/model/server';
import { STEP_LIMIT } from './loop';

const LIST = { name: 'ListFiles', input: {} };
const SLOW = { name: 'ExecuteCommand', input: { command: 'echo started; sleep 300' } };
const never = () => gate().opened;

describe.each(['anthropic', 'openai-compatible'] as const)('%s', (provider) => {
  test('C3 a run calls real tools, and its log tells the whole of it', async () => {
    const { model, ask, put, read, entries, events } = await testAgent({ provider });
    put('in.txt', 'forty-two');
    model.script(
      { reasoning: 'Read first.', calls: [{ name: 'ReadFile', input: { path: 'in.txt' } }] },
      ({ results }) => ({
        calls: [{ name: 'WriteFile', input: { path: 'out.txt', content: results[0] } }],
      }),
      'Copied.',
    );

    expect(await ask('Copy it')).toMatchObject({ outcome: 'done' });

    expect(read('out.txt')).toContain('forty-two');
    expect(
      entries()
        .map(({ event }) => event.type)
        .join(' '),
    ).toBe('message run-started reply tool-result reply tool-result reply turn-changes run-ended');
    expect(events('reply')[0]).toMatchObject({
      reasoning: 'Read first.',
      usage: { input: model.requests[0]?.tokens },
    });
    expect(events('turn-changes')[0]?.changes.changes).toMatchObject([{ path: 'out.txt' }]);
  });

  test('C4 Stop in a tool call gives every call a result', async () => {
    const { agent, model, send, ask, ended, streamed, events } = await testAgent({ provider });
    model.script({ calls: [SLOW, LIST] });
    await send('Take your time');
    await streamed('tool-output', 'started');

    await agent.stop(CHAT);

    expect(await ended()).toMatchObject({ outcome: 'stopped' });
    expect(events('tool-result')).toMatchObject([{ isError: true }, { isError: true }]);
    expect(await ask('Never mind')).toMatchObject({ outcome: 'done' });
    expect(model.requests[1]?.results[1]).toContain('Not run');
    expect(model.rejections).toEqual([]);
  });

  test('C3 C4 a crash in a tool call shows as interrupted, and can be continued', async () => {
    const before = await testAgent({ provider });
    const { model } = before;
    model.traits.reasoning = 'required';
    model.script({ reasoning: 'This takes long.', calls: [SLOW, LIST] });
    await before.send('Take your time');
    await before.streamed('tool-output', 'started');
    const cursor = before.entries().at(-1)!.seq;

    const { agent, ended } = await testAgent({ dir: before.afterCrash(), server: model });

    const missed = agent.read(CHAT, cursor, 100).map(({ event }) => event);
    expect(missed.filter(({ type }) => type === 'tool-result')).toHaveLength(2);
    expect(missed.at(-1)).toMatchObject({ type: 'run-ended', outcome: 'interrupted' });
    agent.resume(CHAT, 'continue');
    expect(await ended()).toMatchObject({ outcome: 'done' });
    expect(model.requests[1]?.results).toEqual(
      Array(2).fill(expect.stringContaining('server stopped')),
    );
    expect(model.requests[1]?.messages[1]?.reasoning).toBe('This takes long.');
    expect(model.rejections).toEqual([]);
  });

  test('C4 Stop keeps the text so far, and Continue goes on from it', async () => {
    const { agent, model, send, ended, streamed, events } = await testAgent({ provider });
    model.script({ text: 'Once upon', hold: never() }, ' a time');
    await send('A story');
    await streamed('text-delta', 'Once upon');

    await agent.stop(CHAT);
    agent.resume(CHAT, 'continue');

    expect(await ended()).toMatchObject({ outcome: 'done' });
    expect(events('reply').map(({ text }) => text)).toEqual(['Once upon', ' a time']);
    expect(model.requests[1]?.messages[1]?.text).toBe('Once upon');
  });
});

test('C3 a late follower gets what has streamed so far, and only the reply is stored', async () => {
  const { agent, model, send, ended, streamed, entries } = await testAgent();
  const heard: LogEntry[] = [];
  agent.appended.on(({ entry }) => heard.push(entry));
  const { opened, open } = gate();
  model.script({ text: 'A reply in many small pieces', hold: opened });
  await send('Hello');
  await streamed('text-delta', 'A reply in many small pieces');

  expect(entries()).toEqual(heard);
  expect(agent.list()).toMatchObject([{ activity: 'running', lastSeq: 2 }]);
  open();
  await ended();

  const numbers = heard.map(({ seq }) => seq);
  expect(numbers).toEqual([...new Set(numbers)].sort((a, b) => a - b));
  expect(entries()).toEqual(heard.filter(({ transient }) => !transient));
});

test('C3 a clean shutdown interrupts the run, and the queue goes on after it', async () => {
  const before = await testAgent();
  before.model.script({ text: 'Half', hold: never() });
  await before.send('First');
  await before.streamed('text-delta', 'Half');
  await before.send('Second');
  await before.agent.close();

  const { ended, events } = await testAgent({ dir: before.afterCrash(), server: before.model });
  await ended();

  expect(events('run-ended').map(({ outcome }) => outcome)).toEqual(['interrupted', 'done']);
  expect(events('reply').map(({ text }) => text)).toEqual(['Half', 'You said: Second']);
});

test('a run pauses at the step limit, and Continue takes it further', async () => {
  const { agent, model, ask, ended } = await testAgent();
  model.script(...Array.from({ length: STEP_LIMIT + 1 }, () => ({ calls: [LIST] })), 'At last');

  expect(await ask('Go round')).toMatchObject({ outcome: 'step-limit' });
  expect(model.requests).toHaveLength(STEP_LIMIT);
  agent.resume(CHAT, 'continue');
  expect(await ended()).toMatchObject({ outcome: 'done' });
});

test('a failure names its cause, and Retry repeats none of the work', async () => {
  const { agent, model, ask, ended, events } = await testAgent();
  const broken = { text: 'Half', fault: 'cut' } as const;
  model.script({ calls: [LIST] }, broken, broken, 'Whole');

  const problem = { code: 'model-failed', message: expect.stringContaining('broke off') as string };
  expect(await ask('List')).toMatchObject({ outcome: 'failed', problem });
  expect(events('text-delta')).toEqual([]);
  expect(events('reply').at(-1)).toMatchObject({ text: 'Half', isBroken: true });
  agent.resume(CHAT, 'retry');

  expect(await ended()).toMatchObject({ outcome: 'done' });
  expect(events('tool-result')).toHaveLength(1);
  expect(model.requests.at(-1)?.everything).not.toContain('Half');
});

test('a mistaken call is a result that the model can read', async () => {
  const { model, ask } = await testAgent();
  const cutOff = { name: 'WriteFile', input: '{"path": "a.txt", "content": "unfini' };
  model.script(
    {
      calls: [
        { name: 'Teleport', input: {} },
        { name: 'ReadFile', input: {} },
      ],
    },
    { calls: [cutOff], truncated: true },
  );

  expect(await ask('Try')).toMatchObject({ outcome: 'done' });
  expect(model.requests[1]?.results.join()).toMatch(/no tool named.*"path" is missing/);
  expect(model.requests[2]?.results.join()).toContain('cut off by your output limit');
});

test.each([
  ['an empty reply', {}, 'failed'],
  ['a reply cut by the output limit', { text: 'And then', truncated: true }, 'step-limit'],
])('C4 %s is not passed off as done', async (_, answer, outcome) => {
  const { model, ask } = await testAgent();
  model.script(answer);

  expect(await ask('One')).toMatchObject({ outcome });
  expect(await ask('Two')).toMatchObject({ outcome: 'done' });
});

test('a command that prints 50 MB reaches the model as head and tail', async () => {
  const { model, ask } = await testAgent();
  const command = 'echo first; yes 😀😀😀 | head -c 50000001; echo last';
  model.script({ calls: [{ name: 'ExecuteCommand', input: { command } }] });

  expect(await ask('Flood')).toMatchObject({ outcome: 'done' });
  const [result = ''] = model.requests[1]!.results;
  expect(result).toMatch(/first.*last/s);
  expect(result.length).toBeLessThan(100_000);
});

test('!command runs without a model, which hears of it later', async () => {
  const { model, ask, connect, events } = await testAgent({ connected: false });

  expect(await ask('!echo $((6 * 7)) | tee answer.txt')).toMatchObject({ outcome: 'done' });
  expect(events('tool-result')[0]?.text).toContain('42');
  expect(events('turn-changes')[0]?.changes.changes).toMatchObject([{ path: 'answer.txt' }]);

  connect();
  await ask('What did that print?');
  expect(model.requests[0]?.everything).toMatch(/ran this command.*output:\n.*42/s);
});

test('a conversation is listed as asking while an approval is open', async () => {
  const { agent, toolbox, model, send, ended, question, events } = await testAgent();
  toolbox.policy.update({ approvalMode: 'strict' });
  model.script({ calls: [{ name: 'WriteFile', input: { path: 'a.txt', content: 'a' } }] });
  await send('Write');

  const { id, callId } = await question();
  expect(agent.list()).toMatchObject([{ activity: 'asking' }]);
  expect(events('reply')[0]?.calls).toMatchObject([{ callId }]);
  toolbox.approvals.answer(id, 'once');
  expect(await ended()).toMatchObject({ outcome: 'done' });
});

test('S1 a key that the provider quotes stays out of the log', async () => {
  const { ask, entries } = await testAgent({ apiKey: 'sk-mistyped-secret' });

  expect(await ask('Hello')).toMatchObject({ outcome: 'failed' });
  expect(JSON.stringify(entries())).not.toContain('sk-mistyped-secret');
});
