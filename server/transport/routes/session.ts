import { Hono, type Context } from 'hono';
import { deleteCookie, setCookie } from 'hono/cookie';
import { SignIn, type Caller, type Health } from '#protocol/access';
import { HoldallError } from '#protocol/errors';
import { KiB } from '#protocol/limits';
import { deviceName } from '../access/device-name';
import type { HttpEnv } from '../guards';
import { jsonBody } from '../json-body';
import type { TransportDeps } from '../deps';
import { linkCommandFor } from '../site';

type Needs = Pick<
  TransportDeps,
  'site' | 'gate' | 'credentials' | 'signInCodes' | 'database' | 'layout'
>;

/** The longest that browsers allow. Each visit starts it afresh. */
const COOKIE_SECONDS = 400 * 24 * 60 * 60;

/** The two API routes that need no credential. */
export function openRoutes(deps: Needs): Hono<HttpEnv> {
  const { site, gate, credentials, signInCodes, database, layout } = deps;
  const linkCommand = linkCommandFor(site, layout.dir);
  return new Hono<HttpEnv>()
    .get('/api/health', (c) => c.json<Health>({ status: 'ok', linkCommand }))
    .post('/api/session', async (c) => {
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

export function sessionRoutes(deps: Needs): Hono<HttpEnv> {
  const { gate, credentials } = deps;
  return new Hono<HttpEnv>()
    .get('/api/session', (c) => {
      const device = knownDevice(c, deps);
      if (device) remember(c, deps, device.secret);
      return c.json(c.get('caller'));
    })
    .delete('/api/session', (c) => {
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
  { gate, credentials }: Needs,
): { caller: Caller; secret: string } | undefined {
  const secret = gate.cookieOf(c.env.incoming.headers) ?? '';
  const caller = credentials.identify(secret);
  return caller?.kind === 'device' ? { caller, secret } : undefined;
}

function remember(c: Context<HttpEnv>, { gate, site }: Needs, secret: string): void {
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
