import { describe, expect, test } from 'vitest';
import { CHAT, testAgent } from '../../tests/support/agent';
import { gate } from '../../tests/support/model/server';

const WRITE = { name: 'WriteFile', input: { path: 'draft.md', content: 'text' } };

/** An agent in the middle of its answer to "First". */
async function busyAgent() {
  const busy = await testAgent();
  const { opened, open } = gate();
  busy.model.script({ text: 'Working', hold: opened });
  const first = await busy.send('First');
  await busy.streamed('text-delta', 'Working');
  const lastSeen = () => busy.model.requests.at(-1)?.messages.map(({ text }) => text);
  return { ...busy, first, finish: open, lastSeen };
}

describe('sending', () => {
  test('C1 a message sent twice at once, and again after a restart, arrives once', async () => {
    const { model, send, ended, afterCrash } = await testAgent();
    await Promise.all([send('Hello', {}, 'same'), send('Hello', {}, 'same')]);
    await ended();

    const after = await testAgent({ dir: afterCrash(), server: model });
    await after.send('Hello', {}, 'same');
    await after.ended();

    expect(after.events('message')).toHaveLength(1);
    expect(model.requests).toHaveLength(1);
  });

  test('C1 a message taken just before a crash is answered after it', async () => {
    const { agent, model, send, afterCrash } = await testAgent();
    let dir = '';
    agent.appended.on(() => (dir ||= afterCrash()));
    await send('Hello');

    const { ended, events } = await testAgent({ dir, server: model });

    expect(await ended()).toMatchObject({ outcome: 'done' });
    expect(events('run-started')).toHaveLength(1);
  });

  test('with no model a message is kept, says how to connect one, and can be retried', async () => {
    const { agent, model, ask, connect, ended } = await testAgent({ connected: false });

    expect(JSON.stringify(await ask('Hello'))).toMatch(/no-model.*Settings/);
    expect(() => agent.resume(CHAT, 'retry')).toThrow('No model is connected');
    connect();
    agent.resume(CHAT, 'retry');

    expect(await ended()).toMatchObject({ outcome: 'done' });
    expect(model.requests.map(({ everything }) => everything)).toEqual(['Hello']);
  });

  test('an empty message is refused', async () => {
    const { agent, send } = await testAgent();

    await expect(send(' \n')).rejects.toMatchObject({ code: 'bad-request' });
    expect(agent.list()).toEqual([]);
  });
});

describe('follow-ups', () => {
  test('wait for the run and keep their order, but for one that is taken back', async () => {
    const { agent, send, finish, ended, lastSeen, first } = await busyAgent();
    await send('Second');
    agent.withdraw(CHAT, await send('Regretted'));
    await send('Third');
    expect(() => agent.withdraw(CHAT, first)).toThrow('has this message already');
    expect(() => agent.resume(CHAT, 'retry')).toThrow('already at work');

    finish();
    await ended();

    expect(lastSeen()).toEqual(['First', 'Working', 'Second', 'You said: Second', 'Third']);
  });

  test('go next after Stop', async () => {
    const { agent, send, ended, events } = await busyAgent();
    await send('Do this instead');

    await agent.stop(CHAT);
    await ended();

    expect(events('run-ended').map(({ outcome }) => outcome)).toEqual(['stopped', 'done']);
  });

  test('are not stopped by a second Stop of the run before', async () => {
    const { agent, send, ended, events } = await busyAgent();
    const { runId } = events('run-started')[0]!;
    await send('Do this instead');

    await agent.stop(CHAT, runId);
    await agent.stop(CHAT, runId);

    expect(await ended()).toMatchObject({ outcome: 'done' });
  });

  test('can be edited without disturbing the run', async () => {
    const { send, finish, ended, lastSeen } = await busyAgent();
    const replaces = await send('Secnod');
    await send('Third');
    await send('Second', { replaces });

    finish();
    await ended();

    expect(lastSeen()).toEqual(['First', 'Working', 'Second', 'You said: Second', 'Third']);
  });

  test('in another conversation do not wait', async () => {
    const { agent, send } = await busyAgent();

    await send('Hello', { conversationId: 'other' });

    const activities = () => agent.list().map(({ id, activity }) => `${id} ${activity}`);
    await expect.poll(activities).toEqual(['other idle', 'chat running']);
  });
});

describe('edit and retry', () => {
  test('C7 an edit stops the run, and the queued messages follow the edit', async () => {
    const { send, ended, events, first, lastSeen } = await busyAgent();
    await send('Queued', { afterRun: events('run-started')[0]!.runId });

    await send('Edited', { replaces: first });
    await ended();

    expect(lastSeen()).toEqual(['Edited', 'You said: Edited', 'Queued']);
    expect(events('message').slice(2)).toMatchObject([{ replaces: first }, { text: 'Queued' }]);
  });

  test('C7 a message goes on from the branch that its sender saw, to the end of it', async () => {
    const { model, send, ask, ended, events } = await testAgent();
    const said = () => model.requests.at(-1)!.messages.filter(({ role }) => role === 'user');
    await ask('One');
    const two = await send('Two');
    const afterRun = (await ended())!.runId;
    await ask('Three');
    model.script({ calls: [WRITE] });
    await ask('Deux', { replaces: two });

    await ask('Four', { afterRun });
    expect(said().map(({ text }) => text)).toEqual([
      'One',
      'Two',
      'Three',
      expect.stringMatching(/still stand: "draft.md".*Four$/s),
    ]);
    await ask('Five');
    expect(said()).toHaveLength(5);
    await ask('Trois', { afterRun: events('run-started')[3]!.runId });
    expect(said().map(({ text }) => text)).toEqual(['One', 'Deux', 'Trois']);
  });

  test('C7 a Retry that fails leaves the good answer to go on from', async () => {
    const { agent, model, ask, ended } = await testAgent();
    model.script('Good', {});
    const { runId } = (await ask('Hello'))!;
    agent.resume(CHAT, 'retry');
    const failed = (await ended())!;
    expect(failed.outcome).toBe('failed');

    await ask('Thanks', { afterRun: runId });
    expect(model.requests[2]?.messages.map(({ text }) => text)).toEqual([
      'Hello',
      'Good',
      'Thanks',
    ]);
    agent.resume(CHAT, 'retry', failed.runId);
    await ended();
    expect(model.requests[3]?.everything).toBe('Hello');
    expect(() => agent.resume(CHAT, 'retry', failed.runId)).toThrow('has gone on since');
  });

  test('an edit keeps what came before, and tells of files that the lost turn changed', async () => {
    const { model, send, ask, ended } = await testAgent();
    await ask('Kept');
    model.script({ calls: [WRITE] });
    const replaces = await send('Lost');
    await ended();

    await ask('Edited', { replaces });

    const { everything } = model.requests.at(-1)!;
    expect(everything).toMatch(/Kept.*still stand: "draft.md".*Edited/s);
    expect(everything).not.toContain('Lost');
  });

  test('an edit of a message that is gone is sent as a new one', async () => {
    const { ask, events } = await testAgent();

    expect(await ask('Edited', { replaces: 'gone' })).toMatchObject({ outcome: 'done' });
    expect(events('message')[0]).not.toHaveProperty('replaces');
  });

  test('Retry answers afresh what was answered already', async () => {
    const { agent, model, ask, ended, events } = await testAgent();
    await ask('Hello');
    expect(() => agent.resume(CHAT, 'continue')).toThrow('nothing to continue');

    agent.resume(CHAT, 'retry');
    await ended();

    expect(model.requests[1]?.everything).toBe('Hello');
    expect(events('run-started').map(({ cause }) => cause)).toEqual(['message', 'retry']);
  });
});

describe('the list', () => {
  test('a conversation is named after its first line until it is renamed', async () => {
    const { agent, ask } = await testAgent();
    await ask(`\n${'👩‍🔬'.repeat(70)}\nand more`);
    expect(agent.list()).toMatchObject([{ title: `${'👩‍🔬'.repeat(60)}…`, activity: 'idle' }]);

    await agent.apply('a', { type: 'rename-conversation', conversationId: CHAT, title: 'Lab' });
    await ask('Another message');

    expect(agent.list()).toMatchObject([{ title: 'Lab' }]);
  });

  test('deleting a conversation ends its run and its queue, and leaves nothing', async () => {
    const { agent, model, send, entries } = await busyAgent();
    await send('Queued');

    await agent.apply('a', { type: 'delete-conversation', conversationId: CHAT });

    expect([agent.list(), entries(), agent.isRunActive()]).toEqual([[], [], false]);
    expect(model.requests).toHaveLength(1);
    await expect(agent.stop(CHAT)).rejects.toMatchObject({ code: 'not-found' });
  });

  test('a message written offline to a deleted conversation is not lost', async () => {
    const { agent, model, ask, entries } = await testAgent();
    await ask('Forgotten');
    const cursor = entries().at(-1)!.seq;
    const deletion = { type: 'delete-conversation', conversationId: CHAT } as const;
    await agent.apply('a', deletion);

    await ask('From the train');
    await agent.apply('a', deletion);

    expect(agent.list()).toMatchObject([{ title: 'From the train' }]);
    expect(entries()[0]?.seq).toBeGreaterThan(cursor);
    expect(entries()[0]?.event).toMatchObject({ startsOver: true });
    expect(model.requests[1]?.everything).toMatch(
      /^<notice>\n.* deleted.*\n<\/notice>\s+From the train$/,
    );
  });
});
