import { once } from 'node:events';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { readConfig } from '../../server/config';
import { openHoldall } from '../../server/holdall';
import { createHttpApp } from '../../server/transport/http-app';
import { parsePath } from '../../server/workspace/path';
import { scratchFolder } from '../support/core-deps';
import { bearer, dial, request } from '../support/http';
import { manualPage } from '../support/manual';

const SOCKET = 'the socket';
const VERBS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];
/** The router lists middleware as routes for all methods. */
const GUARDS = ['/*', '/api/*', '/mcp/*'];
const APP_FILES = ['GET /', 'GET /index.html', 'GET /page-host.html', 'GET /*'];
const NEED_NO_CREDENTIAL = [...APP_FILES, 'GET /api/health', 'POST /api/session', 'POST /share'];

/** A route that changes something must either be named here or refuse script tokens. */
const OPEN_TO_SCRIPTS =
  /^\w+ \/(mcp|share|api\/(session|files|uploads|inbox|conversations|routines\/:id\/run))\b/;

async function setUp() {
  const config = readConfig(['--dir', scratchFolder(), '--port', '0'], {});
  const { deps, port, close } = await openHoldall(config, pino({ level: 'silent' }));
  onTestFinished(close);
  const url = `http://127.0.0.1:${port}`;

  // Read from the router, so that no route can be added without being walked.
  const registered = createHttpApp(deps).routes.flatMap(({ method, path }) => {
    if (method !== 'ALL') return [`${method} ${path}`];
    return GUARDS.includes(path) ? [] : VERBS.map((verb) => `${verb} ${path}`);
  });
  const routes = [...new Set(registered), SOCKET];

  const ask = async (route: string, headers: Record<string, string>) => {
    if (route === SOCKET) return (await dial(url, { headers })).status;
    const [method, pattern = ''] = route.split(' ');
    const path = pattern.replace(/:\w+(\{.*?\})?\??|\*/g, 'x');
    return (await request(url + path, { method, headers })).status;
  };
  /** The routes that answer these headers with anything but `status`. */
  const exceptions = async (status: number, headers: Record<string, string>, among = routes) => {
    const statuses = await Promise.all(among.map((route) => ask(route, headers)));
    return among.filter((_, index) => statuses[index] !== status).sort();
  };
  return { ...deps, port, routes, ask, exceptions };
}

test('S1 every route and the socket refuse no credential, a revoked one and foreign names', async () => {
  const { credentials, gate, port, routes, ask, exceptions } = await setUp();
  expect(routes).toEqual(expect.arrayContaining(['POST /api/tokens']));
  const cookieOf = (secret: string) => ({ cookie: `${gate.cookieName}=${secret}` });
  const device = credentials.issue('device', 'A phone');
  const script = credentials.issue('token', 'A script');
  const signedIn = cookieOf(device.secret);

  for (const origin of ['https://other.example', `http://127.0.0.1:${port + 1}`, 'null']) {
    expect(await exceptions(403, { ...signedIn, origin })).toEqual(['POST /share']);
  }
  for (const host of [`other.example:${port}`, '127.0.0.1.example', 'localhost.example']) {
    expect(await exceptions(403, { ...signedIn, host })).toEqual([]);
  }
  for (const host of [`localhost:${port}`, `[::1]:${port}`, '192.168.1.20:4653']) {
    const own = { ...signedIn, host, origin: `http://${host}` };
    expect([await ask('GET /api/session', own), await ask(SOCKET, own)]).toEqual([200, 101]);
  }

  credentials.revoke('device', device.caller.id);
  credentials.revoke('token', script.caller.id);
  for (const headers of [{}, signedIn, bearer(script.secret), bearer(''), cookieOf('')]) {
    expect(await exceptions(401, headers)).toEqual(NEED_NO_CREDENTIAL.toSorted());
  }
});

test("S6 the app's cookie changes and runs nothing without its key, and reads only files", async () => {
  const { credentials, gate, routes, ask, exceptions } = await setUp();
  const { caller, secret } = credentials.issue('device', 'A phone');
  credentials.keys.add(caller.id, 'its-key');
  const cookie = `${gate.cookieName}=${secret}`;
  const open = NEED_NO_CREDENTIAL.toSorted();
  // A chat's id, as a search or an approval gives it, would get the key of a device that has none.
  const reads = `session files/* history/:id turns/:runId/file turns/:runId/zip
    workspace/picture workspace/calculated workspace/pdf workspace/zip backups/:ticket`.split(
    /\s+/,
  );
  const allowed = [...open, ...reads.map((path) => `GET /api/${path}`)].sort();
  expect(routes).toContain('GET /api/search');

  for (const headers of [{ cookie }, bearer(secret), { cookie, 'holdall-key': '' }]) {
    expect(await exceptions(401, headers)).toEqual(allowed);
  }
  expect(await exceptions(401, { cookie, 'holdall-key': 'another' })).toEqual(open);
  expect(await ask('GET /api/session', { cookie })).toBe(200);
  // Only a request with the key gets a ticket.
  expect(await ask('GET /api/backups/:ticket', { cookie })).toBe(404);
  expect(await ask('POST /api/pairings', { cookie, 'holdall-key': 'its-key' })).toBe(201);
});

test('S6 the app of 0.1.0 is welcomed, so that it looks for its update, and gets nothing else', async () => {
  const { credentials, gate, port, workspace } = await setUp();
  const { caller, secret } = credentials.issue('device', 'A phone');
  credentials.keys.setRule(caller.id, 'proven');
  const headers = { cookie: `${gate.cookieName}=${secret}` };
  const socket = new WebSocket(`ws://127.0.0.1:${port}/api/sync?bundles`, { headers });
  const heard: unknown[] = [];
  socket.on('message', (text) => heard.push(JSON.parse(String(text))));
  await once(socket, 'open');

  socket.send(JSON.stringify({ type: 'hello', version: 1 }));
  const operation = { type: 'make-folder', path: 'made' };
  socket.send(JSON.stringify({ type: 'apply', id: 'one', operation }));
  socket.ping();
  await once(socket, 'pong');
  socket.close();
  await once(socket, 'close');

  expect(heard).toEqual([{ type: 'welcome', version: 1 }]);
  expect(await workspace.describe(parsePath('made'))).toBeUndefined();
});

test('S1 a script token cannot change settings, grant access or answer approvals', async () => {
  const { credentials, routes, exceptions } = await setUp();
  const changing = routes.filter((route) => /^(POST|PUT|PATCH|DELETE) /.test(route));
  const forOwners = changing.filter((route) => !OPEN_TO_SCRIPTS.test(route));
  expect(forOwners).toContain('PUT /api/settings/extensions');

  const { secret } = credentials.issue('token', 'A script');
  expect(await exceptions(403, bearer(secret), forOwners)).toEqual([]);
});

test('the manual lists every API route, with who may call it', async () => {
  const { credentials, routes, ask } = await setUp();
  const asScript = bearer(credentials.issue('token', 'A script').secret);
  const accessOf = async (route: string) => {
    if (NEED_NO_CREDENTIAL.includes(route)) return 'open';
    return (await ask(route, asScript)) === 403 ? 'owner' : 'token';
  };
  const api = routes.filter((route) => route.includes(' /api/'));
  const found = await Promise.all(api.map(async (route) => `${route} ${await accessOf(route)}`));

  const rows = manualPage('api.md').matchAll(/^\| `(\w+ \/\S+)` +\| (\w+)/gm);
  expect(
    [...rows]
      .map(([, route, access]) => `${route} ${access === 'device' ? 'owner' : access}`)
      .sort(),
  ).toEqual(found.sort());
});
