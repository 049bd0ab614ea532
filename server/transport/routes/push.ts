import { Hono, type Context } from 'hono';
import { HoldallError } from '#protocol/errors';
import { PushRegistration } from '#protocol/push';
import type { TransportDeps } from '../deps';
import type { HttpEnv } from '../guards';
import { jsonBody } from '../json-body';

export function pushRoutes({ push, site }: Pick<TransportDeps, 'push' | 'site'>): Hono<HttpEnv> {
  const routes = new Hono<HttpEnv>();

  routes.get('/api/push/key', async (c) => c.json({ key: (await push.keys()).publicKey }));

  routes.post('/api/push/subscriptions', async (c) => {
    const appUrl = site.publicUrl ?? new URL(c.req.header('origin') ?? c.req.url);
    push.subscriptions.add(deviceOf(c), await jsonBody(c, PushRegistration), appUrl);
    return c.body(null, 204);
  });

  routes.delete('/api/push/subscriptions', (c) => {
    push.subscriptions.removeDevice(deviceOf(c));
    return c.body(null, 204);
  });

  return routes;
}

function deviceOf(c: Context<HttpEnv>): string {
  const { kind, id } = c.get('caller');
  if (kind === 'device') return id;
  throw new HoldallError('forbidden', 'A subscription belongs to a signed-in device, not a token');
}
