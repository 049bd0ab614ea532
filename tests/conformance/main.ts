// npm run test:conformance
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { freePort } from '../../scripts/free-port.js';
import { bearer } from '../support/http';
import { startServer } from '../support/server';

/** The others need OAuth or elicitation, or the suite's own tools, prompts and resources. */
const CLIENT_SCENARIOS = ['initialize', 'tools_call', 'sse-retry'];
const SERVER_SCENARIOS = [
  'server-initialize',
  'ping',
  'tools-list',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];

const failed: string[] = [];

async function play(scenario: string, ...args: string[]) {
  const suite = spawn('conformance', [...args, '--scenario', scenario], { stdio: 'inherit' });
  const [code] = await once(suite, 'exit');
  if (code !== 0) failed.push(scenario);
}

const client = `tsx ${join(import.meta.dirname, 'client.ts')}`;
for (const scenario of CLIENT_SCENARIOS) await play(scenario, 'client', '--command', client);

// The suite sends no credential, so a proxy adds one and changes nothing else.
const server = await startServer();
const port = await freePort();
const proxy = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, ...bearer(server.token) };
  const forwarded = request(server.url + incoming.url, { method: incoming.method, headers });
  forwarded.on('response', (answer) =>
    answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
  );
  incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
}).listen(port, '127.0.0.1');
for (const scenario of SERVER_SCENARIOS) {
  await play(scenario, 'server', '--url', `http://127.0.0.1:${port}/mcp`);
}
proxy.close().closeAllConnections();
await server.dispose();

console.log(failed.length > 0 ? `Failed: ${failed.join(', ')}` : 'Every scenario passed');
process.exitCode = failed.length > 0 ? 1 : 0;
