// Every listener that a command is pointed at here is made by the test itself.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { testToolbox } from '../../tests/support/toolbox';

async function listener() {
  const server = createServer((_, response) => response.end('hello\n'));
  let connections = 0;
  server.on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { port: (server.address() as AddressInfo).port, connections: () => connections };
}

test('S3 any program reaches an allowed loopback port, no other, and only while it is allowed', async () => {
  const { run, toolbox } = await testToolbox();
  const [allowed, other] = [await listener(), await listener()];
  const curl = (host: string) => `curl -s http://${host}/ || echo refused`;
  toolbox.policy.update({ allowedHosts: [`127.0.0.1:${allowed.port}`] });

  expect((await run('true')).text).toBe('Exit code: 0');
  expect(allowed.connections()).toBe(0);
  const { text } = await run(`
    ${curl(`127.0.0.1:${allowed.port}`)}; ${curl(`localhost:${allowed.port}`)}
    node -e 'fetch("http://127.0.0.1:${allowed.port}").then((r) => r.text()).then((t) => console.log(t.trim()))'
    ${curl(`127.0.0.1:${other.port}`)}`);
  expect(text).toBe('hello\nhello\nhello\nrefused\nExit code: 0');

  toolbox.policy.update({ allowedHosts: [`localhost:${other.port}`] });
  const later = await run(
    `${curl(`127.0.0.1:${allowed.port}`)}; ${curl(`localhost:${other.port}`)}`,
  );
  expect(later.text).toBe('refused\nhello\nExit code: 0');
  expect(other.connections()).toBeGreaterThan(0);
});

test('a command reaches a server that it has started itself', async () => {
  const { run, put } = await testToolbox();
  put('page.txt', 'mine\n');

  const { text } = await run(`python -m http.server -b 127.0.0.1 8000 >/dev/null 2>&1 &
    until curl -s http://localhost:8000/page.txt; do sleep 0.05; done`);

  expect(text).toBe('mine\nExit code: 0');
});

test('a port that cannot exist is refused, but one stored earlier blocks no change', async () => {
  const { toolbox, settings } = await testToolbox();
  const allowedHosts = ['127.0.0.1:99999'];

  expect(() => toolbox.policy.update({ allowedHosts })).toThrow('a port up to 65535');

  settings.define('tools', {}).set({ allowedHosts });
  expect(toolbox.policy.update({ approvalMode: 'strict' })).toMatchObject({ allowedHosts });
});
