import { Hono } from 'hono';
import { ExtensionChange, type ServerInfo } from '#protocol/access';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';
import type { TransportDeps } from '../deps';

export function settingsRoutes({
  site,
  extensionPolicy,
}: Pick<TransportDeps, 'site' | 'extensionPolicy'>): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/server', (c) => {
      const { origin } = site.publicUrl ?? new URL(c.req.url);
      return c.json<ServerInfo>({ version: site.version, url: origin });
    })
    .get('/api/settings/extensions', (c) => c.json(extensionPolicy.describe()))
    .put('/api/settings/extensions', ownerOnly, async (c) => {
      extensionPolicy.change((await jsonBody(c, ExtensionChange)).list);
      return c.json(extensionPolicy.describe());
    });
}
