import { Hono } from 'hono';
import { Naming, type Credential, type IssuedToken, type Pairing } from '#protocol/access';
import { signInLink } from '../access/sign-in-codes';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';
import type { TransportDeps } from '../deps';
import { isLoopback, shareableUrl } from '../site';

export function deviceRoutes({
  agent,
  site,
  credentials,
  signInCodes,
}: Pick<TransportDeps, 'agent' | 'site' | 'credentials' | 'signInCodes'>): Hono<HttpEnv> {
  const routes = new Hono<HttpEnv>();

  for (const kind of ['device', 'token'] as const) {
    routes.get(`/api/${kind}s`, ownerOnly, (c) => {
      const { id } = c.get('caller');
      return c.json<Credential[]>(
        credentials.list(kind).map((listed) => ({
          ...listed,
          current: listed.id === id,
          made: credentials.madeBy(listed.id, id).map(({ name }) => name),
        })),
      );
    });
    routes.patch(`/api/${kind}s/:id`, ownerOnly, async (c) => {
      credentials.rename(kind, c.req.param('id'), (await jsonBody(c, Naming)).name);
      return c.body(null, 204);
    });
    routes.delete(`/api/${kind}s/:id`, ownerOnly, async (c) => {
      const [id, asker] = [c.req.param('id'), c.get('caller').id];
      const made = c.req.query('made') === undefined ? [] : credentials.madeBy(id, asker);
      const all = [{ kind, id }, ...made];
      for (const each of all) credentials.revoke(each.kind, each.id);
      // Whoever signs out of a borrowed computer still wants their answer.
      await Promise.all(all.filter((each) => each.id !== asker).map(({ id }) => agent.dismiss(id)));
      return c.body(null, 204);
    });
  }

  routes.post('/api/tokens', ownerOnly, async (c) => {
    const { name } = await jsonBody(c, Naming);
    const { caller, secret } = credentials.issue('token', name, c.get('caller').id);
    return c.json({ id: caller.id, name, token: secret } satisfies IssuedToken, 201);
  });

  routes.post('/api/pairings', ownerOnly, (c) => {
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

  return routes;
}
