import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../support/certificate';
import { scratchFolder } from '../support/core-deps';
import { redeem } from '../support/http';
import { silence } from '../support/media';
import { calling } from '../support/model/steps';
import { testModel } from '../support/model/test-model';
import { startPushService } from '../support/push-service';
import { testServer } from '../support/test-server';
import { writeTo } from '../support/toolbox';
import { serving, startSite } from '../support/web-site';

/** A name that only the proxy knows. */
const behindProxy = (url: string) => url.replace('http://127.0.0.1', 'https://holdall.test');
const portOf = (url: string) => Number(new URL(url).port);

/** Ends TLS itself, and leads each tunnel to that port on loopback. */
async function startProxy() {
  const { cert, key, ca } = makeCertificate(scratchFolder());
  const ports = new Set<number>();
  const proxy = createServer().on('connect', ({ url }, socket) => {
    const port = portOf(`http://${url}`);
    ports.add(port);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const secure = new TLSSocket(socket, { isServer: true, cert: ca, key: readFileSync(key) });
    pipeline(secure, connect(port, '127.0.0.1'), secure, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const address = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const unset = { https_proxy: undefined, no_proxy: undefined, NO_PROXY: undefined };
  return { ports, env: { ...unset, HTTPS_PROXY: address, NODE_EXTRA_CA_CERTS: cert } };
}

test('the model, speech, push and MCP go through HTTPS_PROXY, and a local model does not', async () => {
  const [proxy, model, push] = await Promise.all([startProxy(), testModel(), startPushService()]);
  const { fetch } = createMcpHandler(() => new McpServer({ name: 'far', version: '1' }));
  const mcp = await startSite({ '/': getRequestListener(fetch, { overrideGlobalObjects: false }) });
  const speech = await startSite({
    '/v1/audio/transcriptions': serving('{"text":"Buy rope."}', 'application/json'),
  });
  for (const site of [push, mcp, speech]) onTestFinished(site.close);
  const server = await testServer({
    env: {
      ...proxy.env,
      ...model.env(),
      HOLDALL_BASE_URL: behindProxy(model.baseUrl),
      HOLDALL_SPEECH_URL: behindProxy(`${speech.url}/v1`),
    },
  });
  const { name, baseUrl, apiKey } = model;
  await server.json('POST', '/api/model/test', {
    provider: 'anthropic',
    model: name,
    baseUrl,
    apiKey,
  });
  expect(proxy.ports.size).toBe(0);

  const { cookie } = await redeem(server.url, server.token);
  const { endpoint } = push.subscription;
  const body = JSON.stringify({ ...push.subscription, endpoint: behindProxy(endpoint) });
  await server.fetch('/api/push/subscriptions', { method: 'POST', headers: { cookie }, body });
  const text = JSON.stringify({ far: { url: behindProxy(mcp.url) } });
  await server.json('POST', '/api/mcp/servers', { text });
  writeTo(server.pathOf('memo.wav'), silence(1));
  model.script(calling('ReadFile', { path: 'memo.wav' }), ({ results }) => results[0]!);

  expect(
    await server.json('POST', '/api/conversations/c/messages?wait', { text: 'Listen' }),
  ).toMatchObject({
    text: expect.stringMatching(/gpt-transcribe.*Buy rope/s),
  });
  await expect
    .poll(() => server.json('GET', '/api/mcp/servers'))
    .toMatchObject({ servers: [{ state: 'ready' }] });
  await expect
    .poll(() => proxy.ports)
    .toEqual(new Set([baseUrl, endpoint, mcp.url, speech.url].map(portOf)));
});
