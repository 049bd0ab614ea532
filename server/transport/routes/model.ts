import type { Context } from 'hono';
import * as z from 'zod/mini';
import { CapUpdate, PricesUpdate } from '#protocol/cost';
import { ModelEndpoint, ModelUpdate } from '#protocol/model';
import { Id, parse } from '#protocol/schema';
import { NO_SUCH_MODEL } from '../../models/settings';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';
import { jsonBody } from '../json-body';

export function modelRoutes(app: App, { agent: { models, spending } }: TransportDeps): void {
  const { settings } = models;
  /** Without one, it is the default. */
  const idIn = (c: Context): string | undefined => parse(z.optional(Id), c.req.param('id'));
  const one = ['/api/models/:id', '/api/model'];
  app.get('/api/models', ownerOnly, (c) => c.json(settings.list()));
  app.get('/api/model', ownerOnly, (c) => {
    const [current] = settings.list();
    return c.json({ current, fromEnvironment: current?.fromEnvironment ?? false });
  });
  app.on('PUT', one, ownerOnly, async (c) => {
    settings.save(await jsonBody(c, ModelUpdate), idIn(c));
    return c.json(settings.list());
  });
  app.on('DELETE', one, ownerOnly, (c) => {
    settings.remove(idIn(c));
    return c.json(settings.list());
  });
  app.post('/api/models/:id/default', ownerOnly, (c) => {
    settings.makeDefault(c.req.param('id'));
    return c.json(settings.list());
  });
  app.post('/api/model/test', ownerOnly, async (c) => {
    const update = await jsonBody(c, ModelUpdate);
    return c.json(await models.test(update, c.req.query('connection'), c.req.raw.signal));
  });
  app.post('/api/model/list', ownerOnly, async (c) =>
    c.json(await models.list(await jsonBody(c, ModelEndpoint), c.req.query('connection'))),
  );

  app.get('/api/conversations/:id/cost', (c) => c.json(spending.byRun(c.req.param('id'))));
  app.get('/api/cost', ownerOnly, (c) => c.json(spending.report(models.settings.list())));
  app.put('/api/cost/cap', ownerOnly, async (c) => {
    spending.setCap((await jsonBody(c, CapUpdate)).cap);
    return c.body(null, 204);
  });
  app.put('/api/models/:id/prices', ownerOnly, async (c) => {
    const { prices } = await jsonBody(c, PricesUpdate);
    const model = models.settings.current(c.req.param('id'));
    if (!model) throw NO_SUCH_MODEL;
    spending.setPrices(model, prices);
    return c.body(null, 204);
  });
}
