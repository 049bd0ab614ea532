import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { isIP } from 'node:net';
import { createSecureContext } from 'node:tls';
import { messageOf } from '#protocol/errors';
import type { Check } from '#protocol/tools';
import type { Config } from '../../config';
import { installation } from '../../installation';
import { isLoopback } from '../../transport/site';

const MANUAL = `${installation.root}/docs/configuration.md`;
const PATIENCE_MS = 15_000;

export async function checkHttps({ tls, publicUrl, host }: Config): Promise<Check> {
  if (tls) return checkCertificate(tls, publicUrl);
  if (publicUrl?.protocol === 'https:') return checkProxy(publicUrl);
  if (isLoopback(host) && isLoopback(publicUrl?.hostname ?? host)) {
    return { works: true, detail: `Not needed on this machine. For a phone, see ${MANUAL}` };
  }
  return {
    works: false,
    detail: 'Plain HTTP: others on the network can read it, and phones cannot install the app',
    fix: `use Tailscale, a proxy, or --tls-cert and --tls-key, as in ${MANUAL}`,
  };
}

function checkCertificate(tls: NonNullable<Config['tls']>, publicUrl: URL | undefined): Check {
  let certificate: X509Certificate;
  try {
    const cert = readFileSync(tls.cert);
    createSecureContext({ cert, key: readFileSync(tls.key) });
    certificate = new X509Certificate(cert);
  } catch (error) {
    const fix = 'give --tls-cert a PEM certificate and --tls-key its own key';
    return { works: false, detail: `The certificate cannot be used: ${messageOf(error)}`, fix };
  }
  const names = certificate.subjectAltName ?? certificate.subject;
  const expiry = new Date(certificate.validTo);
  const day = expiry.toISOString().slice(0, 10);
  if (expiry < new Date()) {
    const fix = 'renew it, and restart the server';
    return { works: false, detail: `The certificate expired on ${day}`, fix };
  }
  if (publicUrl && !covers(certificate, publicUrl.hostname)) {
    const fix = `get one for ${publicUrl.hostname}, or change --public-url`;
    return { works: false, detail: `The certificate is only for ${names}`, fix };
  }
  return { works: true, detail: `A certificate for ${names}, valid until ${day}` };
}

function covers(certificate: X509Certificate, hostname: string): boolean {
  const name = hostname.replace(/^\[|\]$/g, '');
  return (isIP(name) ? certificate.checkIP(name) : certificate.checkHost(name)) !== undefined;
}

/**
 * Asks to open a socket on the one path that is open to plain requests. Holdall refuses that for
 * want of a credential, so a success means that the proxy dropped the upgrade on the way.
 */
async function checkProxy({ origin }: URL): Promise<Check> {
  const failure = (what: string, fix: string): Check => ({
    works: false,
    detail: `${origin} ${what}`,
    fix,
  });
  const startBoth = 'start the server and its proxy, and check the name and the certificate';
  const request = get(`${origin}/api/health`, {
    headers: { connection: 'Upgrade', upgrade: 'websocket', origin },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  try {
    const [{ statusCode }] = (await once(request, 'response')) as [IncomingMessage];
    switch (statusCode) {
      case 401:
        return { works: true, detail: `${origin} answers, and passes WebSockets on` };
      case 200:
        return failure('does not pass WebSockets on', `forward Upgrade, as in ${MANUAL}`);
      case 403:
        return failure('is refused by the server', `start it with --public-url ${origin}`);
      default:
        return failure(`answers with status ${statusCode}`, startBoth);
    }
  } catch (error) {
    return failure(`cannot be reached: ${messageOf(error)}`, startBoth);
  } finally {
    request.destroy();
  }
}
