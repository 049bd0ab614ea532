import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import type { Conversation } from '#protocol/conversations';
import type { Proposal } from '#protocol/proposals';
import type { Routine } from '#protocol/routines';
import { gate } from '../support/model/server';
import { attachedPaths, calling } from '../support/model/steps';
import { testModel } from '../support/model/test-model';
import { startPushService } from '../support/push-service';
import { connect } from '../support/sync-client';
import { testServer } from '../support/test-server';

const YEARLY = { cron: '0 9 1 7 *', timeZone: 'Europe/Berlin' };
const NEVER = new Promise(() => {});

async function setUp() {
  const model = await testModel();
  const server = await testServer({ env: model.env('anthropic') });
  const put = (id: string, fields: object) =>
    server.json<Routine>('PUT', `/api/routines/${id}`, { name: id, prompt: 'Do it', ...fields });
  const get = (id: string) => server.json<Routine>('GET', `/api/routines/${id}`);
  const outcomes = async (id: string) => (await get(id)).runs.map(({ outcome }) => outcome);
  const runNow = (id: string) =>
    server.json<{ conversationId: string; runId: string }>('POST', `/api/routines/${id}/run?wait`);
  return { model, server, put, get, outcomes, runNow };
}

test('a bad time, zone or folder is refused with the cause', async () => {
  const { server, put } = await setUp();
  writeFileSync(server.pathOf('notes.txt'), 'x');
  await server.json('PUT', '/api/projects/acme', { name: 'Acme', folder: 'acme' });
  for (const [fields, cause] of [
    [{ when: { ...YEARLY, cron: '61 9 * * *' } }, 'minutes part must be >= 0 and <= 59'],
    [{ when: { ...YEARLY, cron: 'every Monday' } }, "is not a time in cron's form"],
    [{ when: { ...YEARLY, cron: '2040-01-01T09:00:00' } }, "is not a time in cron's form"],
    [{ when: { ...YEARLY, cron: '0 9 31 2 *' } }, 'never comes'],
    [{ when: { ...YEARLY, timeZone: 'Mars/Olympus' } }, 'is not a time zone'],
    [{ when: { cron: YEARLY.cron } }, 'needs either'],
    [{ when: { ...YEARLY, folder: 'inbox' } }, 'needs either'],
    [{ when: { folder: '../elsewhere' } }, 'must be under workspace'],
    [{ when: { folder: '.' } }, 'not the whole workspace'],
    [{ when: { folder: 'notes.txt' } }, 'is a file'],
    [{ when: { folder: 'inbox' }, projectId: 'acme' }, 'is outside acme'],
    [{ when: YEARLY, projectId: 'gone' }, 'no such project'],
    [{ when: YEARLY, prompt: ' ' }, 'prompt'],
  ] as const) {
    await expect(put('bad', fields)).rejects.toThrow(new RegExp(`answered 4.*${cause}`));
  }
  expect(await server.json('GET', '/api/routines')).toEqual([]);

  await put('walled', { when: { folder: 'acme/in' }, projectId: 'acme' });
  await server.json('DELETE', '/api/projects/acme');
  expect(await server.json('GET', '/api/routines')).toMatchObject([
    { paused: true, problem: 'Its project, Acme, was deleted.' },
  ]);
});

test('R7 R8 a run with news notifies, one without stays out of sight, and three failures pause', async () => {
  const { model, server, put, get, runNow } = await setUp();
  const phone = await startPushService();
  onTestFinished(phone.close);
  const body = JSON.stringify({ code: server.token });
  const session = await fetch(`${server.url}/api/session`, { method: 'POST', body });
  await server.fetch('/api/push/subscriptions', {
    method: 'POST',
    headers: { cookie: session.headers.getSetCookie()[0]!.split(';')[0]! },
    body: JSON.stringify(phone.subscription),
  });
  async function titles() {
    const list = await (await connect(server)).next(({ type }) => type === 'conversations');
    return (list as { conversations: Conversation[] }).conversations.map(({ title }) => title);
  }
  await put('Digest', { when: YEARLY });

  model.script('Nothing to report.', 'Two new invoices');
  const quiet = await runNow('Digest');
  const { conversationId, runId } = await runNow('Digest');
  await expect.poll(() => phone.received.length).toBe(1);
  expect(phone.received).toMatchObject([{ title: 'Digest', body: 'Two new invoices', unread: 1 }]);
  expect(model.requests[1]!.prompt).toMatch(/^Do it\n.*It last ran on/s);
  expect(await titles()).toEqual(['Digest']);
  expect((await get('Digest')).runs).toMatchObject([
    { conversationId, runId, outcome: 'done' },
    { runId: quiet.runId, outcome: 'done', chat: { quiet: true } },
  ]);
  model.script('Because nothing came');
  await server.json('POST', `/api/conversations/${quiet.conversationId}/messages?wait`, {
    text: 'Why?',
  });
  expect(await titles()).toHaveLength(2);

  await put('Thrifty', { when: YEARLY, monthlyLimit: 0.0001 });
  model.script('Dear');
  await runNow('Thrifty');
  expect(await runNow('Thrifty')).toMatchObject({ problem: { code: 'spending-limit' } });
  expect((await get('Thrifty')).cost).toEqual({ dollars: 0, unpriced: 1 });

  model.fallback = { status: 401, message: 'invalid x-api-key' };
  for (let run = 0; run < 3; run++) await runNow('Digest');
  expect(await get('Digest')).toMatchObject({ paused: true, next: [] });
  await expect
    .poll(() => JSON.stringify(phone.received))
    .toContain('“Digest” is paused. It failed 3 times in a row.');
  expect(await put('Digest', { when: YEARLY })).not.toHaveProperty('problem');
});

test('R1 R3 R7 a killed run is continued, and the times that passed meanwhile run once, late', async () => {
  const { model, server, put, get, outcomes } = await setUp();
  model.script({ text: 'Working', hold: NEVER }, 'Finished', { text: 'Again', hold: NEVER });
  await put('often', { when: { ...YEARLY, cron: '* * * * * *' } });
  await expect.poll(() => model.requests.length).toBe(1);
  expect((await server.fetch('/api/routines/often/run', { method: 'POST' })).status).toBe(409);
  const { at } = (await get('often')).runs[0]!;
  await server.kill();
  await expect.poll(() => Date.now()).toBeGreaterThan(at + 2000);
  await server.start();

  await expect.poll(() => model.requests.length).toBe(3);
  expect(await outcomes('often')).toEqual([null, 'done']);
  expect((await get('often')).runs.map(({ late }) => late)).toEqual([true, false]);
  expect(model.requests[2]!.prompt).toContain('It is late');
});

test('R4 R5 a rule gets each new file once, however it came, and not its own output or an undo', async () => {
  const { model, server, put, get, outcomes } = await setUp();
  // A request may be sent again to see whether the server cut it short, so the runs are counted.
  const shown = new Set<string>();
  const given = async () => (await get('filing')).runs.flatMap(({ files }) => files).sort();
  model.fallback = (request) => {
    if (request.results.length > 0) return 'Filed';
    for (const path of attachedPaths(request)) shown.add(path);
    const command = `mv Inbox/drawer.txt . ; echo made > Inbox/made.txt`;
    return shown.size === 1 ? calling('ExecuteCommand', { command }) : 'Seen';
  };
  const save = (path: string) => server.fetch(`/api/files/${path}`, { method: 'PUT', body: path });
  mkdirSync(server.pathOf('Inbox'));
  writeFileSync(server.pathOf('Inbox/before.txt'), 'x');
  const rule = await put('filing', { when: { folder: 'inbox', glob: 'txt, *.{csv,tsv}' } });
  expect(rule.summary).toBe('When a file like txt, *.{csv,tsv} arrives in Inbox');

  await save('Inbox/drawer.txt');
  await expect.poll(() => outcomes('filing')).toEqual(['done']);
  await server.json('POST', `/api/turns/${(await get('filing')).runs[0]!.runId}/undo`, {});
  await server.kill();
  const many = Array.from({ length: 300 }, (_, nth) => `Inbox/scans/${nth}.TXT`);
  mkdirSync(server.pathOf('Inbox/scans'));
  for (const path of [...many, 'Inbox/other.pdf', 'Inbox/.hidden.txt']) {
    writeFileSync(server.pathOf(path), path);
  }
  await server.start();

  await expect.poll(() => shown.size, { timeout: 45_000 }).toBeGreaterThan(300);
  const all = ['Inbox/drawer.txt', ...many].sort();
  expect([await given(), [...shown].sort()]).toEqual([all, all]);
  expect(await get('filing')).toMatchObject({ waitingFiles: 0, runs: { length: 13 } });

  renameSync(server.pathOf('Inbox'), server.pathOf('Post'));
  await expect.poll(async () => (await get('filing')).when).toMatchObject({ folder: 'Post' });
  await put('filing', { when: (await get('filing')).when, includeExisting: true });
  await expect.poll(given).toEqual([...all, 'Post/before.txt']);
});

test('R6 a question or an approval waits, and holds up no other routine', async () => {
  const { model, server, put, get, runNow } = await setUp();
  for (const id of ['asks', 'fetches', 'other']) await put(id, { when: YEARLY });
  model.script(
    calling('AskUser', { question: 'Which ledger?' }),
    calling('FetchUrl', { url: model.baseUrl }),
    'All done',
  );

  expect(await runNow('asks')).toMatchObject({ outcome: 'asked' });
  await server.json('POST', '/api/routines/fetches/run');
  await expect.poll(() => server.json('GET', '/api/approvals')).toHaveLength(1);
  expect(await runNow('other')).toMatchObject({ outcome: 'done', text: 'All done' });

  await expect(runNow('fetches')).rejects.toThrow('running already');
  for (const id of ['asks', 'fetches']) {
    expect((await get(id)).runs).toMatchObject([{ chat: { activity: 'asking' } }]);
  }
});

test('R3 R7 a run that is answered or retried holds the next back, and ends as it then does', async () => {
  const { model, server, put, get, outcomes, runNow } = await setUp();
  const reply = gate();
  await put('Ledger', { when: YEARLY });
  model.script(
    calling('AskUser', { question: 'Which ledger?' }),
    { status: 401, message: 'invalid x-api-key' },
    { text: 'Added', hold: reply.opened },
    'Договор истекает завтра. Nothing to report',
  );
  const [asked, failed] = [await runNow('Ledger'), await runNow('Ledger')];

  await server.json('POST', `/api/conversations/${asked.conversationId}/messages`, {
    text: '2025',
  });
  await expect(runNow('Ledger')).rejects.toThrow('running already');
  reply.open();
  await expect.poll(() => outcomes('Ledger')).toEqual(['failed', 'done']);

  await server.json('POST', `/api/conversations/${failed.conversationId}/retry`);
  await expect.poll(() => outcomes('Ledger')).toEqual(['done', 'done']);
  const [retried] = (await get('Ledger')).runs;
  expect([retried!.problem, retried!.chat?.quiet]).toEqual([undefined, undefined]);
});

test('R4 R7 a batch that failed is taken up again when its routine is resumed', async () => {
  const { model, server, put, outcomes } = await setUp();
  const when = { folder: 'inbox' };
  model.script({ status: 401, message: 'invalid x-api-key' }, 'Filed');
  await put('filing', { when });
  await server.fetch('/api/files/inbox/a.txt', { method: 'PUT', body: 'x' });
  await expect.poll(() => outcomes('filing')).toEqual(['failed']);

  await put('filing', { when, paused: true });
  await put('filing', { when });

  await expect.poll(() => outcomes('filing')).toEqual(['done']);
  expect(attachedPaths(model.requests.at(-1)!)).toEqual(['inbox/a.txt']);
});

test('R4 a file that is dropped while a command writes reaches that run or the next', async () => {
  const { model, server, put, outcomes } = await setUp();
  const command = 'until [ -e inbox/s*.txt ]; do date > busy; done; echo x > inbox/own.txt';
  model.script(calling('ExecuteCommand', { command }));
  model.fallback = 'Filed';
  await put('filing', { when: { folder: 'inbox' } });
  await server.json('POST', '/api/routines/filing/run');
  await expect.poll(() => readdirSync(server.pathOf('.'))).toContain('busy');

  writeFileSync(server.pathOf('inbox/scan.txt'), 'x');

  await expect.poll(() => outcomes('filing')).toContain('done');
  const told = () => model.requests.map(({ everything }) => everything).join();
  await expect.poll(told, { timeout: 30_000 }).toContain('inbox/scan.txt');
});

test('S5 a rule whose folder has left its project pauses, and brings no file in', async () => {
  const { model, server, put, get } = await setUp();
  await server.json('PUT', '/api/projects/acme', { name: 'Acme', folder: 'acme' });
  await put('walled', { when: { folder: 'acme/in' }, projectId: 'acme' });
  renameSync(server.pathOf('acme/in'), server.pathOf('cobalt'));
  await expect.poll(async () => (await get('walled')).when).toMatchObject({ folder: 'cobalt' });

  await server.fetch('/api/files/cobalt/secret.txt', { method: 'PUT', body: 'x' });

  const problem = expect.stringContaining('cobalt is outside acme');
  await expect.poll(() => get('walled')).toMatchObject({ paused: true, problem, waitingFiles: 1 });
  expect([readdirSync(server.pathOf('acme')), model.requests]).toEqual([[], []]);
});

test("S7 the agent's routine waits on a card with its next three times, across a restart", async () => {
  const { model, server } = await setUp();
  const proposal = { name: 'Digest', prompt: 'Summarise invoices/', cron: '0 9 * * 1' };
  model.script(
    calling('ProposeRoutine', { ...proposal, prompt: '!ls' }),
    calling('ProposeRoutine', proposal),
    'Proposed',
  );
  await server.json('GET', '/api/routines?timeZone=Asia/Tokyo');
  await server.json('POST', '/api/conversations/chat/messages?wait', { text: 'Every Monday…' });
  await server.restart();

  expect(await server.json('GET', '/api/routines')).toEqual([]);
  const cards = await server.json<Proposal[]>('GET', '/api/proposals');
  expect(cards).toMatchObject([
    {
      effect: expect.stringMatching(/^At 09:00, every Monday/),
      hunks: [{ lines: ['+Summarise invoices/'] }],
      notes: [expect.stringMatching(/Asia\/Tokyo time:( Mon[^;]+09:00[;.]){3}$/)],
    },
  ]);
  await server.json('POST', `/api/proposals/${cards[0]!.id}`, { decision: 'accept' });
  expect(await server.json('GET', '/api/proposals')).toEqual([]);
  expect(await server.json('GET', '/api/routines')).toMatchObject([
    { name: 'Digest', when: { cron: '0 9 * * 1', timeZone: 'Asia/Tokyo' } },
  ]);
});
