// The official SDK's client against the built server.
import { existsSync, readFileSync } from 'node:fs';
import * as latest from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import type { IssuedToken } from '#protocol/access';
import type { Approval } from '#protocol/approvals';
import type { TrashListing } from '#protocol/history';
import { TOOL_NAMES } from '#protocol/tools';
import { bearer } from '../support/http';
import { uniqueSleep } from '../support/processes';
import type { ServerProcess } from '../support/server';
import { testServer } from '../support/test-server';

const env = { HOLDALL_PYTHON: '/usr/bin/python3' };

async function connect(server: ServerProcess, token: string) {
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  const requestInit = { headers: bearer(token) };
  await client.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', server.url), { requestInit }),
  );
  async function call(name: string, input: Record<string, unknown>, options?: RequestOptions) {
    const result = await client.callTool({ name, arguments: input }, undefined, options);
    const { content, isError } = CallToolResultSchema.parse(result);
    return { text: content[0]?.type === 'text' ? content[0].text : '', content, isError };
  }
  return { client, call };
}

async function connectAsScript(server: ServerProcess) {
  const issued = await server.json<IssuedToken>('POST', '/api/tokens', { name: 'My agent' });
  return { ...issued, ...(await connect(server, issued.token)) };
}

test('a client of the 2026-07-28 revision needs no handshake and no session', async () => {
  const server = await testServer();
  const versionNegotiation = { mode: { pin: '2026-07-28' } };
  const client = new latest.Client({ name: 'test', version: '1' }, { versionNegotiation });
  onTestFinished(() => client.close());
  const transport = new latest.StreamableHTTPClientTransport(new URL('/mcp', server.url), {
    requestInit: { headers: bearer(server.token) },
  });
  await client.connect(transport);

  expect(client.getInstructions()).toContain('Holdall workspace');
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(TOOL_NAMES);
  await client.callTool({ name: 'WriteFile', arguments: { path: 'a.txt', content: 'new' } });
  expect(readFileSync(server.pathOf('a.txt'), 'utf8')).toBe('new');
  expect(transport.sessionId).toBeUndefined();
});

test('a client with no model key charts a file, and carries on across a restart', async () => {
  const server = await testServer({ env });
  const body = 'month,total\nJan,3\nFeb,5\n';
  await server.fetch('/api/files/temp/sales.csv', { method: 'PUT', body });
  await expect(connect(server, 'a guess'), 'S1').rejects.toMatchObject({ code: 401 });
  const { client, call } = await connectAsScript(server);

  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(TOOL_NAMES);
  expect(tools[0]).toMatchObject({
    inputSchema: { required: ['path'] },
    annotations: { readOnlyHint: true },
  });
  expect(client.getInstructions()).toMatch(/temp\/.*sandbox.*import pandas.*tabular-data/s);
  expect(server.output).toContain('Commands run in a sandbox');

  let streamed = '';
  const code = `import pandas as pd
df = pd.read_csv("temp/sales.csv")
print(df.total.sum())
df.plot.bar(x="month").figure.savefig("chart.png")`;
  const charted = await call(
    'RunPython',
    { code },
    { onprogress: ({ message = '' }) => (streamed += message) },
  );
  expect(charted).toMatchObject({ text: '8\nExit code: 0', isError: false });
  expect(streamed).toBe('8\n');
  const { content } = await call('ReadFile', { path: 'chart.png' });
  expect(content[1]).toMatchObject({ type: 'image', mimeType: 'image/png' });

  await server.restart();

  await call('EditFile', { path: 'temp/sales.csv', oldText: '5', newText: '6' });
  await call('WriteFile', { path: 'temp/sales.csv', content: 'gone' });
  const { items } = await server.json<TrashListing>('GET', '/api/trash');
  expect(items).toMatchObject([{ reason: 'replaced' }, { reason: 'replaced' }]);
  const { path } = await server.json<{ path: string }>(
    'POST',
    `/api/trash/${items[1]!.id}/restore`,
  );
  expect(readFileSync(server.pathOf(path), 'utf8')).toBe(body);
  expect(await call('ReadFile', { path: '../state/holdall.db' }), 'S2').toMatchObject({
    text: 'Path must be under workspace',
    isError: true,
  });
});

test('a call waits for the owner, runs once, and cannot be approved by its own token', async () => {
  const server = await testServer({ env });
  const { call, token } = await connectAsScript(server);
  await server.json('PATCH', '/api/tools/settings', { approvalMode: 'strict' });
  const open = () => server.json<Approval[]>('GET', '/api/approvals');
  const question = async () => {
    await expect.poll(open).toHaveLength(1);
    return (await open())[0]!;
  };
  const send = async (method: string, path: string, value: object, as = server.token) =>
    (await server.fetch(path, { method, headers: bearer(as), body: JSON.stringify(value) })).status;
  const answer = ({ id }: Approval, decision: string, as?: string) =>
    send('POST', `/api/approvals/${id}`, { decision }, as);

  const running = call('ExecuteCommand', { command: 'echo x >> log' });
  const asked = await question();
  expect(asked).toMatchObject({ kind: 'command', detail: 'echo x >> log' });
  expect(await answer(asked, 'once', token)).toBe(403);
  expect(await send('PATCH', '/api/tools/settings', { approvalMode: 'standard' }, token)).toBe(403);
  expect(existsSync(server.pathOf('log'))).toBe(false);
  const twoDevices = await Promise.all([answer(asked, 'once'), answer(asked, 'once')]);
  expect(twoDevices.sort()).toEqual([204, 404]);
  await running;
  expect(readFileSync(server.pathOf('log'), 'utf8')).toBe('x\n');

  const writing = call('WriteFile', { path: 'denied.txt', content: '' });
  await answer(await question(), 'deny');
  expect(await writing).toMatchObject({ text: expect.stringContaining('denied'), isError: true });

  const patience = new AbortController();
  const abandoned = call('WriteFile', { path: 'denied.txt', content: '' }, patience);
  await question();
  patience.abort();
  await expect(abandoned).rejects.toThrow('aborted');
  await expect.poll(open).toEqual([]);
  expect(existsSync(server.pathOf('denied.txt'))).toBe(false);
});

test("cancelling, hanging up and revoking each end that client's command alone", async () => {
  const server = await testServer({ env });
  async function sleeper() {
    const { command, count } = uniqueSleep();
    const script = await connectAsScript(server);
    const cancel = new AbortController();
    script.call('ExecuteCommand', { command }, cancel).catch(() => undefined);
    await expect.poll(count).toBe(1);
    return { ...script, count, cancel };
  }
  const sleepers = await Promise.all([sleeper(), sleeper(), sleeper()]);
  const counts = () => sleepers.map(({ count }) => count());

  sleepers[0].cancel.abort();
  await expect.poll(counts).toEqual([0, 1, 1]);
  await sleepers[1].client.close();
  await expect.poll(counts).toEqual([0, 0, 1]);
  await server.json('DELETE', `/api/tokens/${sleepers[2].id}`);
  await expect.poll(counts).toEqual([0, 0, 0]);
});
