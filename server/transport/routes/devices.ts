import type { Context } from 'hono';
import { Naming, type Credential, type IssuedToken, type Pairing } from '#protocol/access';
import { HoldallError } from '#protocol/errors';
import { PushRegistration } from '#protocol/push';
import { signInLink } from '../access/sign-in-codes';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';
import { isLoopback, shareableUrl } from '../site';

export function deviceRoutes(app: App, deps: TransportDeps): void {
  const { agent, site, credentials, signInCodes, push } = deps;
  for (const kind of ['device', 'token'] as const) {
    app.get(`/api/${kind}s`, ownerOnly, (c) => {
      const { id } = c.get('caller');
      return c.json<Credential[]>(
        credentials.list(kind).map((listed) => ({
          ...listed,
          current: listed.id === id,
          made: credentials.madeBy(listed.id, id).map(({ name }) => name),
        })),
      );
    });
    app.patch(`/api/${kind}s/:id`, ownerOnly, async (c) => {
      credentials.rename(kind, c.req.param('id'), (await jsonBody(c, Naming)).name);
      return c.body(null, 204);
    });
    app.delete(`/api/${kind}s/:id`, ownerOnly, async (c) => {
      const [id, asker] = [c.req.param('id'), c.get('caller').id];
      const made = c.req.query('made') === undefined ? [] : credentials.madeBy(id, asker);
      const all = [{ kind, id }, ...made];
      for (const each of all) credentials.revoke(each.kind, each.id);
      // Whoever signs out of a borrowed computer still wants their answer.
      await Promise.all(all.filter((each) => each.id !== asker).map(({ id }) => agent.dismiss(id)));
      return c.body(null, 204);
    });
  }

  app.post('/api/tokens', ownerOnly, async (c) => {
    const { name } = await jsonBody(c, Naming);
    const { caller, secret } = credentials.issue('token', name, c.get('caller').id);
    return c.json({ id: caller.id, name, token: secret } satisfies IssuedToken, 201);
  });

  app.post('/api/pairings', ownerOnly, (c) => {
    const { kind, id } = c.get('caller');
    const { linkCode, typedCode, expiresAt } = signInCodes.issuePairing(
      kind === 'device' ? id : null,
    );
    const url = shareableUrl(site, c.req.header('origin') ?? c.req.url);
    const pairing: Pairing = {
      link: signInLink(url, linkCode),
      code: typedCode,
      expiresAt,
      expiresInMs: expiresAt - Date.now(),
      isLocalOnly: isLoopback(new URL(url).hostname),
    };
    return c.json(pairing, 201);
  });

  app.get('/api/push/key', async (c) => c.json({ key: (await push.keys()).publicKey }));

  app.post('/api/push/subscriptions', async (c) => {
    const appUrl = site.publicUrl ?? new URL(c.req.header('origin') ?? c.req.url);
    push.subscriptions.add(deviceOf(c), await jsonBody(c, PushRegistration), appUrl);
    return c.body(null, 204);
  });

  app.delete('/api/push/subscriptions', (c) => {
    push.subscriptions.removeDevice(deviceOf(c));
    return c.body(null, 204);
  });
}

function deviceOf(c: Context<HttpEnv>): string {
  const { kind, id } = c.get('caller');
  if (kind === 'device') return id;
  throw new HoldallError('forbidden', 'A subscription belongs to a signed-in device, not a token');
}
