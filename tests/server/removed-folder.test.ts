import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../support/sync-client';
import { testServer } from '../support/test-server';

test('nothing is acknowledged while .agents is away, and the answers say why', async () => {
  const server = await testServer();
  const client = await connect(server);
  const [agents, aside] = [join(server.dir, '.agents'), join(server.dir, 'aside')];
  const refusal = { code: 'io-failed', message: expect.stringContaining('was removed') };
  const message = { type: 'send-message', conversationId: 'c', text: 'Hi', attachments: [] };

  renameSync(agents, aside);
  expect(await (await server.fetch('/api/health')).json()).toMatchObject(refusal);
  const put = await server.fetch('/api/files/a.txt', { method: 'PUT', body: 'a' });
  expect(await put.json()).toMatchObject(refusal);
  expect(await client.apply(message)).toMatchObject(refusal);
  expect(await client.apply({ type: 'make-folder', path: 'box' })).toMatchObject(refusal);
  expect(await client.upload('a.txt', Buffer.from('a'))).toMatchObject(refusal);
  expect(server.output).toContain('was removed');

  rmSync(agents, { recursive: true, force: true });
  renameSync(aside, agents);
  expect(await client.upload('a.txt', Buffer.from('a'))).toMatchObject({ path: 'temp/a.txt' });
});
