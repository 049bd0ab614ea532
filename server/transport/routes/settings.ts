import { Hono } from 'hono';
import { ExtensionChange, type ServerInfo } from '#protocol/access';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';
import type { TransportDeps } from '../deps';

export function settingsRoutes({
  site,
  extensionPolicy,
  documents,
}: Pick<TransportDeps, 'site' | 'extensionPolicy' | 'documents'>): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/server', (c) => {
      const { origin } = site.publicUrl ?? new URL(c.req.url);
      return c.json<ServerInfo>({ version: site.version, url: origin });
    })
    .get('/api/settings/speech', async (c) => c.json(await documents.speech.status()))
    .post('/api/settings/speech', ownerOnly, (c) => {
      // The status tells how it goes, a failure too.
      documents.speech.install().catch(() => undefined);
      return c.body(null, 204);
    })
    .get('/api/settings/ocr', async (c) =>
      c.json(Object.keys(await documents.ocrLanguages.files())),
    )
    .put('/api/settings/ocr/:code', ownerOnly, async (c) => {
      await documents.ocrLanguages.add(c.req.param('code'));
      return c.body(null, 204);
    })
    .get('/api/settings/extensions', (c) => c.json(extensionPolicy.describe()))
    .put('/api/settings/extensions', ownerOnly, async (c) => {
      extensionPolicy.change((await jsonBody(c, ExtensionChange)).list);
      return c.json(extensionPolicy.describe());
    });
}
