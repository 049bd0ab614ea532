import { ExtensionChange, type ServerInfo } from '#protocol/access';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';
import { jsonBody } from '../json-body';

export function settingsRoutes(
  app: App,
  { site, extensionPolicy, documents }: TransportDeps,
): void {
  app.get('/api/server', (c) => {
    const { origin } = site.publicUrl ?? new URL(c.req.url);
    return c.json<ServerInfo>({ version: site.version, url: origin });
  });
  app.get('/api/settings/speech', async (c) => c.json(await documents.speech.status()));
  app.post('/api/settings/speech', ownerOnly, (c) => {
    // The status tells how it goes, a failure too.
    documents.speech.install().catch(() => undefined);
    return c.body(null, 204);
  });
  app.get('/api/settings/ocr', async (c) =>
    c.json(Object.keys(await documents.ocrLanguages.files())),
  );
  app.put('/api/settings/ocr/:code', ownerOnly, async (c) => {
    await documents.ocrLanguages.add(c.req.param('code'));
    return c.body(null, 204);
  });
  app.get('/api/settings/extensions', (c) => c.json(extensionPolicy.describe()));
  app.put('/api/settings/extensions', ownerOnly, async (c) => {
    extensionPolicy.change((await jsonBody(c, ExtensionChange)).list);
    return c.json(extensionPolicy.describe());
  });
}
