import type { HttpBindings } from '@hono/node-server';
import { Hono, type MiddlewareHandler } from 'hono';
import type { Caller } from '#protocol/access';
import { HoldallError } from '#protocol/errors';
import { keyNeeded, type Rights } from './access/device-keys';
import type { TransportDeps } from './deps';

export interface HttpEnv {
  Bindings: HttpBindings;
  Variables: { caller: Caller };
}

export type App = Hono<HttpEnv>;

/** What a browser fetches by itself. None of it names a chat, which could be traded for a key. */
const FILE_BYTES =
  /^\/api\/(files\/.*|backups\/[^/]+|workspace\/(picture|calculated|pdf|zip)|history\/(?!deleted)[^/]+|turns\/[^/]+\/(file|zip))$/s;

/** Lets in the callers that the gate knows, and cuts their request off if they are revoked. */
export function signedIn({ gate, credentials }: TransportDeps): MiddlewareHandler<HttpEnv> {
  return (c, next) => {
    const { incoming, outgoing } = c.env;
    const { caller, rights } = gate.identify(incoming.headers);
    if (!allows(rights, c.req)) throw keyNeeded();
    c.set('caller', caller);
    // A DELETE is over at once, and may be the very request that signs its caller out.
    if (c.req.method !== 'DELETE') {
      const stop = credentials.revoked.on((id) => id === caller.id && outgoing.destroy());
      outgoing.once('close', stop);
    }
    return next();
  };
}

function allows(rights: Rights, { method, path }: { method: string; path: string }): boolean {
  if (rights === 'all') return true;
  if (method !== 'GET' && method !== 'HEAD') return false;
  return path === '/api/session' || (rights === 'read' && FILE_BYTES.test(path));
}

/** For routes that change settings, grant access or answer approvals. */
export const OWNER_ONLY = new HoldallError(
  'forbidden',
  'A script token cannot do this: use a signed-in device',
);

export const ownerOnly: MiddlewareHandler<HttpEnv> = (c, next) => {
  if (c.get('caller').kind !== 'token') return next();
  throw OWNER_ONLY;
};
