import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { request } from '../support/http';
import { ServerProcess } from '../support/server';

const server = new ServerProcess();
beforeAll(async () => void (await server.start()));
afterAll(() => server.dispose());

const get = (path: string, headers = {}) => request(server.url, { path, headers });

test('S4 the page has a strict policy, which a 304 repeats', async () => {
  const { headers } = await get('/');
  const policy = headers['content-security-policy'];
  expect(policy).toMatch(
    /^default-src 'none'; script-src 'self' 'wasm-unsafe-eval'( 'sha256-\S+')+;/,
  );
  expect(policy).toContain("frame-ancestors 'none'");
  expect(policy).not.toMatch(/https?:|\*/);
  expect(headers['x-content-type-options']).toBe('nosniff');

  const again = await get('/', { 'if-none-match': headers.etag });
  expect(again).toMatchObject({ status: 304, headers: { 'content-security-policy': policy } });
});

test('hashed assets are compressed and cached for good', async () => {
  const [path = ''] = /\/_app\/immutable\/entry\/app[^"]+/.exec(`${(await get('/')).bytes}`)!;
  const [plain, packed] = [await get(path), await get(path, { 'accept-encoding': 'gzip' })];
  expect(packed.headers).toMatchObject({
    'cache-control': 'public, max-age=31536000, immutable',
    'content-encoding': 'gzip',
    vary: 'Accept-Encoding',
  });
  expect(gunzipSync(packed.bytes).equals(plain.bytes)).toBe(true);
});

test.each([
  ['/', 'text/html'],
  ['/some/page', 'text/html'],
  ['/service-worker.js', 'text/javascript'],
  ['/manifest.webmanifest', 'application/manifest+json'],
])('%s is served as %s and always revalidated', async (path, type) => {
  const { headers } = await get(path);
  expect(headers['content-type']).toContain(type);
  expect(headers['cache-control']).toBe('no-cache');
});

test.each([
  '/_app/immutable/chunks/of-an-old-release.js',
  '/_app/immutable/chunks',
  '/missing.png',
  '/../server/main.js',
  '/..%2fserver%2fmain.js',
  '/%E0%A4%A.js',
  '/%00.js',
  '/api/unknown',
  '/.well-known/oauth-authorization-server',
  '/.well-known/oauth-protected-resource/mcp',
])('%s is a 404, never HTML and never cached', async (path) => {
  const response = await get(path, { authorization: `Bearer ${server.token}` });
  expect([response.status, response.json().code]).toEqual([404, 'not-found']);
  expect(response.headers['cache-control']).toMatch(/^no-/);
});

test('a share that reaches the server is sent to the app, to be told that it was missed', async () => {
  const body = new FormData();
  body.set('files', new File([new Uint8Array(3_000_000)], 'photo.jpg'));
  const init = { method: 'POST', body, headers: { origin: 'null' }, redirect: 'manual' } as const;
  const { status, headers } = await fetch(`${server.url}/share`, init);
  expect([status, headers.get('location')]).toEqual([303, '/?share=missed']);
});
