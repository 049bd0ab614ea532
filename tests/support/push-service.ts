import { createECDH, createPublicKey, randomBytes, verify } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import ece from 'http_ece';
import type { PushNotice } from '#protocol/push';
import { startSite } from './web-site';

type Answer = [status: number, headers?: Record<string, string>] | 'silence';

/** A push service on loopback with one subscriber. It checks the signature, and decrypts. */
export async function startPushService(onNotice?: (notice: PushNotice) => void) {
  const browser = createECDH('prime256v1');
  const keys = {
    p256dh: browser.generateKeys('base64url'),
    auth: randomBytes(16).toString('base64url'),
  };
  const received: (PushNotice & { at: number; topic: unknown; signer: string })[] = [];
  /** What the next pushes are answered with, before 201 again. */
  const answers: Answer[] = [];

  async function receive(request: IncomingMessage, response: ServerResponse) {
    const signer = signerOf(request, site.url);
    if (!signer || !request.headers.ttl) return void response.writeHead(403).end();
    const options = { version: 'aes128gcm', privateKey: browser, authSecret: keys.auth };
    const notice = JSON.parse(ece.decrypt(await buffer(request), options).toString());
    received.push({ ...notice, at: Date.now(), topic: request.headers.topic, signer });
    onNotice?.(notice);
    const answer = answers.shift() ?? [201];
    if (answer !== 'silence') response.writeHead(...answer).end();
  }

  const site = await startSite({ '/push': receive });
  const subscription = { endpoint: `${site.url}/push`, expirationTime: null, keys };
  return { subscription, received, answers, close: site.close };
}

/** The public key of a valid VAPID header (RFC 8292). */
function signerOf({ headers }: IncomingMessage, audience: string) {
  const [, signed, signature, key] =
    /^vapid t=(.+\..+)\.(.+), k=(.+)$/.exec(headers.authorization ?? '') ?? [];
  if (!signed || !signature || !key) return undefined;
  const point = Buffer.from(key, 'base64url');
  const [x, y] = [1, 33].map((at) => point.toString('base64url', at, at + 32));
  const publicKey = createPublicKey({ key: { kty: 'EC', crv: 'P-256', x, y }, format: 'jwk' });
  const { aud, sub } = JSON.parse(Buffer.from(signed.split('.')[1]!, 'base64url').toString());
  const isSigned = verify(
    'sha256',
    Buffer.from(signed),
    { key: publicKey, dsaEncoding: 'ieee-p1363' },
    Buffer.from(signature, 'base64url'),
  );
  return isSigned && aud === audience && /^(https|mailto):/.test(sub) ? key : undefined;
}
