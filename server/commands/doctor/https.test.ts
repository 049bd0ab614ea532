import { globalAgent } from 'node:https';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../../scripts/free-port.js';
import { makeCertificate } from '../../../tests/support/certificate';
import { scratchFolder } from '../../../tests/support/core-deps';
import { startNginx } from '../../../tests/support/nginx';
import { testServer } from '../../../tests/support/test-server';
import { readConfig } from '../../config';
import { checkHttps } from './https';

const check = (...args: string[]) => checkHttps(readConfig(args, {}));
const passes = (text: string) => ({ works: true, detail: expect.stringContaining(text) });
const fails = (text: string) => ({ ...passes(text), works: false, fix: expect.any(String) });

test('a certificate must match its key and the public URL, and be in date', async () => {
  const { args, cert } = makeCertificate(scratchFolder(), 30);
  const other = makeCertificate(scratchFolder());

  expect(await check(...args, '--public-url=https://holdall.test')).toEqual(passes('valid until'));
  expect(await check(...args, '--public-url=https://127.0.0.1')).toEqual(passes('valid until'));
  expect(await check(...args, '--public-url=https://other.test')).toEqual(fails('is only for'));
  expect(await check('--tls-cert', cert, '--tls-key', other.key)).toEqual(fails('mismatch'));

  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + 31 * 24 * 3600_000);
  expect(await check(...args)).toEqual(fails('expired'));
});

test('a proxy must be trusted, reach the server and pass WebSockets on', async () => {
  const server = await testServer();
  const good = await startNginx(await freePort(), server.port);
  const withoutUpgrade = await startNginx(await freePort(), server.port, (site) =>
    site.replace(/proxy_set_header Upgrade .*/, ''),
  );
  const withoutHost = await startNginx(await freePort(), server.port, (site) =>
    site.replace(/proxy_set_header Host .*/, ''),
  );
  expect(await check('--public-url', good.url)).toEqual(fails('self-signed'));

  globalAgent.options.ca = [good.ca, withoutUpgrade.ca, withoutHost.ca];
  onTestFinished(() => void delete globalAgent.options.ca);
  expect(await check('--public-url', good.url)).toEqual(passes('passes WebSockets on'));
  expect(await check('--public-url', withoutUpgrade.url)).toEqual(fails('does not pass'));
  expect(await check('--public-url', withoutHost.url)).toEqual(fails('refused by the server'));
  await server.stop();
  expect(await check('--public-url', good.url)).toEqual(fails('status 502'));
});
