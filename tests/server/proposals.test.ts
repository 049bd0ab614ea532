import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { IssuedToken } from '#protocol/access';
import type { Proposal } from '#protocol/proposals';
import { newId } from '#protocol/schema';
import { calling } from '../support/model/steps';
import { testModel } from '../support/model/test-model';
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

test('S7 a remembered line and a skill hold only once accepted, each in its own place', async () => {
  const model = await testModel();
  const server = await testServer({ env: model.env('anthropic') });
  await server.json('PUT', '/api/projects/acme', { name: 'Acme', folder: 'acme' });
  writeFileSync(server.pathOf('AGENTS.md'), 'Be brief.\r\nUse euros.');
  const skill = (name: string, content: string) =>
    calling('WriteFile', { path: `.agents/skills/${name}/SKILL.md`, content });
  model.script(
    calling('Remember', { line: 'Acme pays\nin 30 days' }),
    calling('Remember', { line: '- Dates as 3 Jan', allProjects: true }),
    skill('broken', 'No front matter'),
    skill('decks', '---\ndescription: Our own slides.\n---\n'),
    'They wait.',
  );
  const systemIn = async (chat: string, projectId?: string) => {
    await server.json('POST', `/api/conversations/${chat}/messages?wait`, {
      text: 'Go',
      projectId,
    });
    return model.requests.at(-1)!.system;
  };
  await systemIn('first', 'acme');
  expect(model.requests.at(-2)!.results.at(-1)).toMatch(/must start with a name/);
  expect(await systemIn('second', 'acme')).not.toMatch(/30 days|3 Jan|Our own slides/);
  expect(existsSync(server.pathOf('acme/.agents'))).toBe(false);

  await server.restart();
  const cards = await server.json<Proposal[]>('GET', '/api/proposals');
  expect(cards.map(({ title }) => title)).toEqual([
    'Remember this in Acme?',
    'Remember this in every chat?',
    'Change the skill “decks”?',
  ]);
  for (const { id } of cards)
    await server.json('POST', `/api/proposals/${id}`, { decision: 'accept' });

  expect(await server.json('GET', '/api/proposals')).toEqual([]);
  expect(readFileSync(server.pathOf('AGENTS.md'), 'utf8')).toBe(
    'Be brief.\r\nUse euros.\r\n- Dates as 3 Jan\r\n',
  );
  expect(await systemIn('third', 'acme')).toMatch(/Our own slides.*3 Jan.*Acme pays in 30 days/s);
  expect(await systemIn('outside')).not.toContain('30 days');

  model.script(skill('decks', '---\ndescription: Stale.\n---\n'), 'It waits.');
  await systemIn('fourth');
  await server.json('PUT', '/api/skills/decks', { text: '---\ndescription: Typed since.\n---\n' });
  const [stale] = await server.json<Proposal[]>('GET', '/api/proposals');
  await expect(
    server.json('POST', `/api/proposals/${stale!.id}`, { decision: 'accept' }),
  ).rejects.toThrow('changed since');

  await server.json('DELETE', '/api/skills/decks');
  expect(await systemIn('last')).not.toMatch(/Our own slides|Typed since/);
  for (const name of ['decks', '..%2Fvfs', '.hidden']) {
    expect((await server.fetch(`/api/skills/${name}`, { method: 'DELETE' })).ok).toBe(false);
  }
});
