import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { parse as parseCookies } from 'hono/utils/cookie';
import { KEY_HEADER, KEY_PROTOCOL, type Caller } from '#protocol/access';
import { HoldallError } from '#protocol/errors';
import { newId } from '#protocol/schema';
import type { Settings } from '../../storage/settings';
import type { Credentials } from './credentials';
import type { Rights } from './device-keys';

export type Admitted = { caller: Caller; rights: Rights };

/** Decides who gets in (S1), the same way for an HTTP request and for a socket upgrade. */
export class Gate {
  /** Browsers share cookies between ports, so two servers on one machine need two names. */
  readonly cookieName: string;

  constructor(
    private readonly credentials: Credentials,
    settings: Settings,
    private readonly publicUrl: URL | undefined,
  ) {
    const instance = settings.define('instance-id', '');
    if (!instance.get()) instance.set(newId());
    this.cookieName = `holdall_${instance.get()}`;
  }

  /** A name that anyone else controls could be pointed at this server by DNS rebinding. */
  checkHost({ host }: IncomingHttpHeaders): void {
    const name = URL.parse(`http://${host ?? ''}`)?.hostname ?? '';
    if (name === 'localhost' || name === this.publicUrl?.hostname) return;
    if (isIP(name.replace(/^\[|\]$/g, ''))) return;
    const remedy = 'use its IP address, or start it with --public-url';
    throw new HoldallError('forbidden', `This server does not answer to "${name}": ${remedy}`);
  }

  checkOrigin({ origin, host }: IncomingHttpHeaders): void {
    if (origin === undefined || origin === this.publicUrl?.origin) return;
    const page = URL.parse(origin);
    const isDowngrade = page?.host === this.publicUrl?.host && page?.protocol === 'http:';
    if (page?.host === host && !isDowngrade) return;
    const remedy = 'If that is your own proxy, start the server with --public-url';
    throw new HoldallError('forbidden', `Requests from ${origin} are not allowed. ${remedy}`);
  }

  identify(headers: IncomingHttpHeaders): Admitted {
    const [, bearer] = /^Bearer +(.+)$/i.exec(headers.authorization ?? '') ?? [];
    const secret = bearer ?? this.cookieOf(headers);
    if (!secret) throw new HoldallError('unauthorized', 'Sign in, or send a bearer token');
    const caller = this.credentials.identify(secret);
    if (!caller) throw new HoldallError('unauthorized', 'That credential is wrong or was revoked');
    return { caller, rights: this.credentials.keys.rightsOf(caller.id, this.keyOf(headers)) };
  }

  keyOf(headers: IncomingHttpHeaders): string | undefined {
    const protocol = headers['sec-websocket-protocol'];
    if (protocol?.startsWith(KEY_PROTOCOL)) return protocol.slice(KEY_PROTOCOL.length);
    return headers[KEY_HEADER]?.toString();
  }

  cookieOf({ cookie }: IncomingHttpHeaders): string | undefined {
    return parseCookies(cookie ?? '', this.cookieName)[this.cookieName];
  }
}
