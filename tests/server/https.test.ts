import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import type { Pairing } from '#protocol/access';
import { SYNC_VERSION } from '#protocol/messages';
import { freePort } from '../../scripts/free-port.js';
import { makeCertificate } from '../support/certificate';
import { scratchFolder } from '../support/core-deps';
import { bearer, codeOf, dial, redeem, request } from '../support/http';
import { startNginx } from '../support/nginx';
import type { ServerProcess } from '../support/server';
import { testServer } from '../support/test-server';

/** Does at `url` what a phone does, under the name that the server was given as its public URL. */
async function useAsPhone(server: ServerProcess, url: string, publicUrl: string, ca: Buffer) {
  expect(server.link).toContain(`${publicUrl}/#token=`);
  const visitor = { host: new URL(publicUrl).host, origin: publicUrl };
  const { cookie, setCookie } = await redeem(url, codeOf(server.link), { ca, headers: visitor });
  expect(setCookie).toContain('; Secure');
  const phone = { ca, headers: { ...visitor, cookie } };
  const post = async (path: string, body?: Buffer) =>
    (await request(url + path, { ...phone, method: 'POST', body })).json();

  const pairing: Pairing = await post('/api/pairings');
  expect(pairing.link).toContain(`${publicUrl}/#token=`);
  expect(pairing.isLocalOnly).toBe(false);

  // Over the megabyte that nginx takes by default.
  const bytes = randomBytes(3_000_000);
  const { path, hash } = await post('/api/uploads?name=export.bin', bytes);
  expect(hash).toBe(`sha256:${createHash('sha256').update(bytes).digest('hex')}`);
  expect((await request(`${url}/api/files/${path}`, phone)).bytes.equals(bytes)).toBe(true);

  const { socket } = await dial(url, phone);
  socket.send(JSON.stringify({ type: 'hello', version: SYNC_VERSION }));
  expect(JSON.parse((await once(socket, 'message'))[0])).toMatchObject({ type: 'welcome' });
  socket.terminate();

  for (const origin of [publicUrl.replace('https', 'http'), 'https://other.example']) {
    const elsewhere = { ca, headers: { ...phone.headers, origin } };
    expect((await request(`${url}/api/session`, elsewhere)).status).toBe(403);
    expect((await dial(url, elsewhere)).status).toBe(403);
  }
}

test('S1 with --tls-cert and --tls-key, a phone signs in, uploads and syncs', async () => {
  const { args, ca } = makeCertificate(scratchFolder());
  const publicUrl = 'https://holdall.test:4653';
  const server = await testServer({ args: [...args, '--public-url', publicUrl] });
  await useAsPhone(server, server.url, publicUrl, ca);
});

test("S1 behind the manual's nginx site, a phone signs in, uploads and syncs", async () => {
  const publicUrl = 'https://holdall.test';
  const server = await testServer({ args: ['--public-url', publicUrl] });
  const { url, ca } = await startNginx(await freePort(), server.port);
  await useAsPhone(server, url, publicUrl, ca);

  // A refusal comes before the body is in, which must not turn it into the proxy's own error.
  const headers = bearer(server.token);
  const upload = { ca, headers, method: 'POST', body: Buffer.alloc(20_000_000) };
  const refused = await request(`${url}/api/uploads?name=setup.exe`, upload);
  expect(refused.json()).toMatchObject({ code: 'extension-not-allowed' });
});
