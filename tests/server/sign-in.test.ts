import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Credential, IssuedToken, Pairing } from '#protocol/access';
import { bearer, codeOf, dial, redeem, request } from '../support/http';
import { testServer } from '../support/test-server';

const ANDROID = 'Mozilla/5.0 (Linux; Android 15) AppleWebKit/537.36 Chrome/140.0 Safari/537.36';

test('S1 the printed link sets a lasting cookie, once, and the cookie outlives a restart', async () => {
  const server = await testServer({ env: { HOLDALL_TOKEN: undefined } });
  const { cookie, setCookie } = await redeem(server.url, codeOf(server.link));
  expect(setCookie).toMatch(/^holdall_\w+=\w+; Max-Age=34560000; Path=\/; HttpOnly; SameSite=Lax$/);
  expect((await redeem(server.url, codeOf(server.link))).status).toBe(401);

  await server.stop();
  expect(readFileSync(server.layout.database, 'latin1')).not.toContain(cookie.split('=')[1]);
  await server.start();
  expect(server.link, 'the log gets no link once a device is paired').toBe('');
  expect(server.output).toContain(' link --dir ');
  const session = await server.fetch('/api/session', { headers: { cookie } });
  expect(await session.json()).toMatchObject({ kind: 'device' });

  const signOut = await server.fetch('/api/session', { method: 'DELETE', headers: { cookie } });
  expect(signOut.status).toBe(204);
  expect((await server.fetch('/api/session', { headers: { cookie } })).status).toBe(401);
});

test('S1 two servers on one machine use different cookies', async () => {
  const servers = await Promise.all([testServer(), testServer()]);
  const cookies = await Promise.all(servers.map(({ url, token }) => redeem(url, token)));
  expect(new Set(cookies.map(({ cookie }) => cookie.split('=')[0])).size).toBe(2);
});

test('S1 a paired phone is listed, and revoking it closes its socket and no other', async () => {
  const server = await testServer();
  const pairing = await server.json<Pairing>('POST', '/api/pairings');
  expect(pairing).toMatchObject({
    code: expect.stringMatching(/^\w{4}-\w{4}$/),
    isLocalOnly: true,
  });
  const { cookie } = await redeem(server.url, pairing.code, { headers: { 'user-agent': ANDROID } });
  await redeem(server.url, server.token, { headers: { cookie } });

  const listed = await server.fetch('/api/devices', { headers: { cookie } });
  const devices = (await listed.json()) as Credential[];
  expect(devices).toMatchObject([{ name: 'Chrome on Android', current: true }]);

  const phone = await dial(server.url, { headers: { cookie } });
  const other = await dial(server.url, { headers: bearer(server.token) });
  const closed = once(phone.socket, 'close');
  await server.json('DELETE', `/api/devices/${devices[0]!.id}`);
  expect((await closed)[0]).toBe(4401);
  other.socket.ping();
  await once(other.socket, 'pong');
});

test('S1 a script token is shown once, makes no device, and can be revoked', async () => {
  const server = await testServer();
  const { id, token } = await server.json<IssuedToken>('POST', '/api/tokens', { name: 'Backup' });
  const asScript = () => server.fetch('/api/session', { headers: bearer(token) });
  expect(await (await asScript()).json()).toEqual({ id, name: 'Backup', kind: 'token' });
  expect(JSON.stringify(await server.json('GET', '/api/tokens'))).not.toContain(token);
  expect((await redeem(server.url, token)).status).toBe(401);

  await server.json('DELETE', `/api/tokens/${id}`);
  expect((await asScript()).status).toBe(401);
});

test('S1 bad sign-in requests get coded refusals, and many of them a pause', async () => {
  const server = await testServer();
  const post = async (body: string) =>
    (await request(`${server.url}/api/session`, { method: 'POST', body })).json();
  expect(await post('{')).toEqual({ code: 'bad-request', message: 'The body is not valid JSON' });
  expect(await post('{}')).toEqual({ code: 'bad-request', message: '"code" is missing' });
  expect(await post(' '.repeat(10_000))).toMatchObject({ code: 'too-large' });

  const statuses = [];
  for (let n = 0; n < 11; n++) statuses.push((await redeem(server.url, 'AAAA-AAAA')).status);
  expect(statuses).toEqual([...Array(10).fill(401), 429]);
  expect((await redeem(server.url, codeOf(server.link))).status).toBe(200);
});

test('S1 a server that others can reach does not tell a visitor its folder', async () => {
  const server = await testServer({ args: ['--public-url', 'https://holdall.example'] });
  const health = await request(`${server.url}/api/health`);
  expect(health.json().linkCommand).toBe('holdall link --dir FOLDER');
});

test('a device is renamed, but not to nothing', async () => {
  const server = await testServer();
  const { id } = (await redeem(server.url, server.token)).json();
  await server.json('PATCH', `/api/devices/${id}`, { name: ' Küche <b> ' });
  await expect(server.json('PATCH', `/api/devices/${id}`, { name: ' ' })).rejects.toThrow(/name/);
  await expect(server.json('PATCH', `/api/tokens/${id}`, { name: 'x' })).rejects.toThrow(/no such/);
  expect(await server.json('GET', '/api/devices')).toMatchObject([{ name: 'Küche <b>' }]);
});
