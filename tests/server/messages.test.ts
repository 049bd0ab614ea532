import { expect, test } from 'vitest';
import { gate } from '../support/model/server';
import { testModel } from '../support/model/test-model';
import { testServer } from '../support/test-server';

async function serverWithModel() {
  const model = await testModel();
  const server = await testServer({ env: model.env('anthropic') });
  const { token } = await server.json<{ token: string }>('POST', '/api/tokens', { name: 'Phone' });
  async function post(path: string, body: unknown, signal?: AbortSignal) {
    const response = await fetch(server.url + path, {
      method: 'POST',
      headers: { Authorization: `Bearer ${token}` },
      body: typeof body === 'string' ? body : JSON.stringify(body),
      signal,
    });
    return { status: response.status, ...((await response.json()) as Record<string, unknown>) };
  }
  return { model, server, post };
}

test('one call sends a file with a question and gets the answer, and a repeat runs nothing', async () => {
  const { model, server, post } = await serverWithModel();
  const write = { name: 'WriteFile', input: { path: 'out/total.txt', content: '12' } };
  model.script({ text: 'Adding.', calls: [write] }, { text: 'It is 12 €.' });
  const url = '/api/uploads?name=sales.csv&message=Total%20in%20%E2%82%AC%3F&id=job-1&wait';

  const answer = await post(url, 'Jan,12');

  expect(answer).toMatchObject({
    path: 'temp/sales.csv',
    conversationId: 'job-1',
    outcome: 'done',
    text: 'It is 12 €.',
    files: ['out/total.txt'],
  });
  expect(model.requests[0]?.everything).toMatch(/"temp\/sales.csv".*Total in €\?/s);
  expect(await post(url, 'Jan,12')).toEqual(answer);
  expect(model.requests).toHaveLength(2);
  expect(await server.json('GET', '/api/inbox')).toEqual([]);
});

test('each waiting caller gets the answer to its own message, after hanging up too', async () => {
  const { model, server, post } = await serverWithModel();
  const { opened, open } = gate();
  model.script({ text: 'First answer', hold: opened }, { text: 'Second answer' });
  const url = '/api/conversations/nightly/messages';
  const impatient = new AbortController();
  const abandoned = post(`${url}?wait`, { text: 'One', id: 'one' }, impatient.signal);
  await expect.poll(() => model.requests).toHaveLength(1);
  impatient.abort();
  await expect(abandoned).rejects.toThrow();

  const sent = { status: 200, conversationId: 'nightly', messageId: 'two' };
  expect(await post(url, { text: 'Two', id: 'two' })).toEqual(sent);
  await post(url, { text: 'Three', id: 'three' });
  const waiting = ['one', 'two', 'three'].map((id) => post(`${url}?wait`, { text: 'Again', id }));
  await server.json('DELETE', '/api/conversations/nightly/queue/three');
  open();

  expect(await Promise.all(waiting)).toMatchObject([
    { outcome: 'done', text: 'First answer', files: [] },
    { outcome: 'done', text: 'Second answer' },
    { status: 404, message: 'The message was removed before it had an answer' },
  ]);
  expect(await post('/api/conversations/other/messages', { text: 'Hi', id: 'one' })).toMatchObject({
    code: 'conflict',
  });
});

test('bad input is refused by its cause, and starts no chat', async () => {
  const { model, server, post } = await serverWithModel();
  const url = '/api/conversations/chat/messages?wait';

  expect(await post(url, {})).toMatchObject({ message: 'A message needs text or an attachment' });
  expect(await post(url, { text: 'Hi', attachments: ['no.csv'] })).toMatchObject({
    status: 404,
    message: expect.stringContaining('no.csv'),
  });
  expect(await post(url, { text: 'Hi', attachments: ['../x'] })).toMatchObject({ status: 403 });
  expect(await post('/api/conversations/a%20b/messages', { text: 'Hi' })).toMatchObject({
    status: 400,
  });
  expect(await post('/api/uploads?name=a.csv&message=Hi&id=a/b', 'x')).toMatchObject({
    status: 400,
  });
  expect(await server.json('GET', '/api/hash-index')).toEqual({});
  expect(model.requests).toEqual([]);
});
