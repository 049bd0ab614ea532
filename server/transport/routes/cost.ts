import { Hono } from 'hono';
import { CapUpdate, PricesUpdate } from '#protocol/cost';
import type { Agent } from '../../agent/agent';
import { NO_SUCH_MODEL } from '../../models/settings';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';

export function costRoutes({ agent: { models, spending } }: { agent: Agent }): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/conversations/:id/cost', (c) => c.json(spending.byRun(c.req.param('id'))))
    .get('/api/cost', ownerOnly, (c) => c.json(spending.report(models.settings.list())))
    .put('/api/cost/cap', ownerOnly, async (c) => {
      spending.setCap((await jsonBody(c, CapUpdate)).cap);
      return c.body(null, 204);
    })
    .put('/api/models/:id/prices', ownerOnly, async (c) => {
      const { prices } = await jsonBody(c, PricesUpdate);
      const model = models.settings.current(c.req.param('id'));
      if (!model) throw NO_SUCH_MODEL;
      spending.setPrices(model, prices);
      return c.body(null, 204);
    });
}
