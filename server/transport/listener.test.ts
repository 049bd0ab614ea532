import { once } from 'node:events';
import { request, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from './listener';

async function post(idleMs: number, body: string, declaredLength: number) {
  const { server, port } = await listen({ host: '127.0.0.1', port: 0, idleMs });
  onTestFinished(() => void server.close());
  const headers = { 'content-length': declaredLength };
  const sent = request({ host: '127.0.0.1', port, method: 'POST', headers, agent: false });
  sent.write(body);
  const [, response] = (await once(server, 'request')) as [IncomingMessage, ServerResponse];
  return { server, sent, response };
}

test('U8 a request has no overall time limit, but one whose body stalls is dropped', async () => {
  const { server, sent } = await post(200, 'half', 8);
  expect(server.requestTimeout).toBe(0);
  expect(await once(sent, 'error')).toMatchObject([{ code: 'ECONNRESET' }]);
});

test('a whole request may wait past the idle limit for its answer', async () => {
  const { sent, response } = await post(200, 'whole', 5);
  await once(response, 'timeout');
  response.end('approved');
  const [answer] = await once(sent, 'response');
  expect(await text(answer)).toBe('approved');
});
