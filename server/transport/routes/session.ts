import type { Context } from 'hono';
import { deleteCookie, setCookie } from 'hono/cookie';
import { SignIn, type Caller, type Health } from '#protocol/access';
import { HoldallError } from '#protocol/errors';
import { KiB } from '#protocol/limits';
import type { TransportDeps } from '../deps';
import type { App, HttpEnv } from '../guards';
import { jsonBody } from '../json-body';
import { linkCommandFor } from '../site';

/** The longest that browsers allow. Each visit starts it afresh. */
const COOKIE_SECONDS = 400 * 24 * 60 * 60;

// Most browsers also claim to be the ones listed after them.
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrom|CriOS/, Safari: /Safari/ };
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  ChromeOS: /CrOS/,
  Windows: /Windows/,
  macOS: /Macintosh/,
  Linux: /Linux/,
};

/** The two API routes that need no credential. */
export function openRoutes(app: App, deps: TransportDeps): void {
  const { site, gate, credentials, signInCodes, database, layout } = deps;
  const linkCommand = linkCommandFor(site, layout.dir);
  app.get('/api/health', (c) => c.json<Health>({ status: 'ok', linkCommand }));
  app.post('/api/session', async (c) => {
    const { code, name } = await jsonBody(c, SignIn, 4 * KiB);
    const { headers } = c.env.incoming;
    const key = gate.keyOf(headers);
    const found = knownDevice(c, deps);
    // A script that comes with a browser's cookie needs one that works by itself.
    const canKeep = found && (key || credentials.keys.rightsOf(found.caller.id, key) === 'all');
    const known = canKeep ? found : undefined;
    const { caller, secret } = database.transaction(() => {
      const maker = credentials.isOwnerToken(code) ? null : signInCodes.redeem(code.trim());
      const device =
        known ?? credentials.issue('device', name ?? deviceName(headers['user-agent']), maker);
      if (key) credentials.keys.add(device.caller.id, key);
      // An app that is not yet updated, or could store no key, shows one later.
      else if (headers.origin) credentials.keys.setRule(device.caller.id, 'first');
      return device;
    })();
    remember(c, deps, secret);
    return c.json(caller);
  });
}

export function sessionRoutes(app: App, deps: TransportDeps): void {
  const { gate, credentials } = deps;
  app.get('/api/session', (c) => {
    const device = knownDevice(c, deps);
    if (device) remember(c, deps, device.secret);
    return c.json(c.get('caller'));
  });
  app.delete('/api/session', (c) => {
    const { kind, id } = c.get('caller');
    if (kind !== 'device') throw new HoldallError('bad-request', 'Only a device can sign out');
    credentials.revoke(kind, id);
    deleteCookie(c, gate.cookieName);
    // The app erases the rest itself, but no script can reach the pictures in this cache.
    if (c.req.query('erase') !== undefined) c.header('Clear-Site-Data', '"cache"');
    return c.body(null, 204);
  });
}

function knownDevice(
  c: Context<HttpEnv>,
  { gate, credentials }: TransportDeps,
): { caller: Caller; secret: string } | undefined {
  const secret = gate.cookieOf(c.env.incoming.headers) ?? '';
  const caller = credentials.identify(secret);
  return caller?.kind === 'device' ? { caller, secret } : undefined;
}

function remember(c: Context<HttpEnv>, { gate, site }: TransportDeps, secret: string): void {
  const url = new URL(c.req.url);
  const isPublic =
    url.host === site.publicUrl?.host || c.req.header('origin') === site.publicUrl?.origin;
  setCookie(c, gate.cookieName, secret, {
    httpOnly: true,
    sameSite: 'Lax',
    maxAge: COOKIE_SECONDS,
    secure: (isPublic && site.publicUrl ? site.publicUrl : url).protocol === 'https:',
  });
}

/** Enough for the owner to tell their devices apart, such as "Chrome on Android". */
function deviceName(userAgent = ''): string {
  const pick = (table: Record<string, RegExp>): string | undefined =>
    Object.entries(table).find(([, pattern]) => pattern.test(userAgent))?.[0];
  return [pick(BROWSERS), pick(SYSTEMS)].filter(Boolean).join(' on ') || 'Unknown device';
}
