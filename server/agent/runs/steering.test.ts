import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CHAT, testAgent } from '../../../tests/support/agent';
import { gate } from '../../../tests/support/model/server';
import { calling } from '../../../tests/support/model/steps';

const writing = (path: string) => ({ name: 'WriteFile', input: { path, content: path } });
const ASKING = { name: 'AskUser', input: { question: 'Which year?', options: ['2024', '2025'] } };

async function setUp(...options: Parameters<typeof testAgent>) {
  const chat = await testAgent(...options);
  return {
    ...chat,
    has: (path: string) => existsSync(chat.at(path)),
    outcomes: () => chat.events('run-ended').map(({ outcome }) => outcome),
    prompts: () => chat.model.requests.map(({ prompt }) => prompt.split('\n').at(-1)),
    activity: () => chat.agent.conversations.find(CHAT)?.activity,
  };
}

test('C8 a message that steers is read before any call that has not begun, and before the queue', async () => {
  const { agent, model, send, ended, events, has, outcomes, prompts, checkpoints } = await setUp();
  const reply = gate();
  model.script(
    { calls: [writing('a')] },
    { calls: [writing('b'), writing('c')], hold: reply.opened },
  );
  await send('Move them all');
  await expect.poll(() => model.requests).toHaveLength(2);

  await send('Then tell me');
  await send('Wait!', { steer: true });
  await send('Leave Cobalt alone', { steer: true });
  reply.open();
  await ended();

  expect(['a', 'b', 'c'].map(has)).toEqual([true, false, false]);
  expect(outcomes()).toEqual(['steered', 'steered', 'done', 'done']);
  expect(prompts().slice(2)).toEqual(['Leave Cobalt alone', 'Then tell me']);
  expect(model.requests[2]?.everything).toMatch(/Not run.*Not run.*at work.*Wait!.*Cobalt/s);
  expect(model.rejections).toEqual([]);
  expect(agent.conversations.find(CHAT)?.activity).toBe('idle');

  await checkpoints.undo(events('run-started')[0]!.runId);
  expect(has('a')).toBe(false);
});

test('C8 a command that has begun ends, and the calls behind it do not run', async () => {
  const { model, send, ended, streamed, put, has } = await setUp();
  const command = 'echo begun; until [ -e go ]; do sleep 0.05; done; touch moved';
  model.script({ calls: [{ name: 'ExecuteCommand', input: { command } }, writing('next')] });
  await send('Move them');
  await streamed('tool-output', 'begun');

  await send('Wait', { steer: true });
  put('go', '');
  await ended();

  expect(['moved', 'next'].map(has)).toEqual([true, false]);
});

test('C7 an edit of a message that steered keeps the queue that it had passed', async () => {
  const { model, send, ended, events, prompts } = await setUp();
  const reply = gate();
  model.script({ calls: [writing('a')], hold: reply.opened }, { hold: gate().opened });
  await send('Start');
  await expect.poll(() => model.requests).toHaveLength(1);
  await send('Later');
  const replaces = await send('Wiat', { steer: true });
  reply.open();
  await expect.poll(() => model.requests).toHaveLength(2);

  await send('Wait', { replaces });
  await ended();

  expect(prompts()).toEqual(['Start', 'Wiat', 'Wait', 'Later']);
  expect(model.requests.at(-1)?.everything).not.toContain('Wiat');
  expect(events('message').at(-1)).toMatchObject({ text: 'Later' });
});

test('a !command does not steer, as no model would take the job over', async () => {
  const { model, send, ended, has, outcomes } = await setUp();
  const reply = gate();
  model.script({ calls: [writing('a')], hold: reply.opened });
  await send('Start');
  await send('!true', { steer: true });
  reply.open();
  await ended();

  expect([has('a'), outcomes()]).toEqual([true, ['done', 'done']]);
});

test('C8 an approval holds up no other chat, and gives way to a message that steers', async () => {
  const { agent, model, toolbox, send, ended, has, outcomes, activity } = await setUp();
  toolbox.policy.update({ approvalMode: 'strict' });
  model.script(calling('ExecuteCommand', { command: 'touch held' }));
  await send('Touch it');
  await expect.poll(activity).toBe('asking');

  toolbox.policy.update({ approvalMode: 'standard' });
  model.script({
    calls: [writing('a'), { name: 'ExecuteCommand', input: { command: 'touch b' } }],
  });
  await send('Meanwhile', { conversationId: 'other' });
  await expect.poll(() => agent.latestRun('other').at(-1)).toMatchObject({ outcome: 'done' });

  await send('No, leave it', { steer: true });
  await ended();
  expect(['held', 'a', 'b'].map(has)).toEqual([false, true, true]);
  expect([outcomes(), toolbox.approvals.pending()]).toEqual([['steered', 'done'], []]);
});

test('C9 a question ends its run, outlasts a crash, and is answered ahead of the queue', async () => {
  const first = await setUp();
  const reply = gate();
  first.model.script({ calls: [ASKING, writing('early')], hold: reply.opened });
  await first.send('Add them up');
  await first.send('Then chart it');
  reply.open();

  const question = { text: 'Which year?', options: ['2024', '2025'] };
  expect(await first.ended()).toMatchObject({ outcome: 'asked', question });
  expect([first.has('early'), first.activity()]).toEqual([false, 'asking']);

  const { model, ask, activity } = await setUp({ dir: first.afterCrash(), server: first.model });
  expect(activity()).toBe('asking');
  expect(await ask('2025')).toMatchObject({ outcome: 'done' });
  expect(model.requests.at(-1)?.everything).toMatch(/Add them up.*Asked.*2025.*Then chart it$/s);
  expect(activity()).toBe('idle');
});

test('a question that is dismissed lets the queue go on, and costs no request', async () => {
  const { agent, model, send, ask, ended, events, activity, prompts } = await setUp();
  model.script({ calls: [ASKING] });
  const { runId } = await ask('Add them up');
  await agent.stop(CHAT, 'an-earlier-run');
  expect(activity()).toBe('asking');
  await agent.stop(CHAT, runId);
  expect([activity(), model.requests.length]).toEqual(['idle', 1]);

  const reply = gate();
  model.script({ calls: [ASKING], hold: reply.opened });
  await send('Again');
  await send('Then tell me');
  reply.open();
  await expect.poll(activity).toBe('asking');
  await agent.stop(CHAT);
  await ended();
  expect(prompts().at(-1)).toBe('Then tell me');
  expect(events('question-dismissed')).toHaveLength(2);
});

test('a faulty question or plan is a result that the model can put right', async () => {
  const { model, ask, events } = await setUp();
  const steps = ['Read', 'Add up'];
  model.script(
    calling('AskUser', { options: ['Yes'] }),
    calling('AskUser', { question: 'Go on?', options: [' !touch tapped'] }),
    calling('ShowPlan', { steps: [] }),
    calling('ShowPlan', { steps, done: '7' }),
  );

  expect(await ask('Go')).toMatchObject({ outcome: 'done' });
  expect(events('tool-result').map(({ isError }) => isError)).toEqual([true, true, true, false]);
  expect(events('plan')).toMatchObject([{ plan: { steps, done: 2 } }]);
});
