import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { IssuedToken } from '#protocol/access';
import type { Proposal } from '#protocol/proposals';
import { newId } from '#protocol/schema';
import { connect } from '../support/sync-client';
import { testServer } from '../support/test-server';

test("S7 a script token's changes to AGENTS.md are proposals, which only the owner can accept", async () => {
  const server = await testServer();
  const { token } = await server.json<IssuedToken>('POST', '/api/tokens', { name: 'Script' });
  const asScript = (method: string, path: string, body?: string) =>
    fetch(server.url + path, { method, body, headers: { authorization: `Bearer ${token}` } });
  const cards = () => server.json<Proposal[]>('GET', '/api/proposals');
  async function expectAndReject(lines: string[]) {
    const [card] = await cards();
    expect(card).toMatchObject({ subject: 'AGENTS.md', hunks: [{ lines }] });
    const path = `/api/proposals/${card!.id}`;
    expect((await asScript('POST', path, '{"decision":"accept"}')).status).toBe(403);
    await server.json('POST', path, { decision: 'reject' });
    expect(await cards()).toEqual([]);
  }

  const client = await connect(server, { token });
  const operation = { type: 'write-file', path: 'AGENTS.md', version: null, text: 'Typed' };
  await client.ask({ type: 'apply', id: newId(), operation }, 'applied');
  await expectAndReject(['+Typed']);
  await client.upload('AGENTS.md', 'Dropped', { into: '' });
  await expectAndReject(['+Dropped']);

  await server.fetch('/api/files/AGENTS.md', { method: 'PUT', body: 'Mine' });
  expect(await cards()).toEqual([]);
  await asScript('DELETE', '/api/files/AGENTS.md');
  await expectAndReject(['-Mine']);

  await server.stop();
  writeFileSync(server.pathOf('AGENTS.md'), 'Mine, while it was stopped');
  await server.start();
  await asScript('PUT', '/api/files/AGENTS.md', 'Put');
  await server.restart();
  await expectAndReject(['-Mine, while it was stopped', '+Put']);
});
