import { Hono } from 'hono';
import { ModelEndpoint, ModelUpdate } from '#protocol/model';
import type { Agent } from '../../agent/agent';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';

export function modelRoutes({ agent: { models } }: { agent: Agent }): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/model', ownerOnly, (c) => c.json(models.settings.status()))
    .put('/api/model', ownerOnly, async (c) => {
      models.settings.save(await jsonBody(c, ModelUpdate));
      return c.json(models.settings.status());
    })
    .delete('/api/model', ownerOnly, (c) => {
      models.settings.clear();
      return c.json(models.settings.status());
    })
    .post('/api/model/test', ownerOnly, async (c) =>
      c.json(await models.test(await jsonBody(c, ModelUpdate))),
    )
    .post('/api/model/list', ownerOnly, async (c) =>
      c.json(await models.list(await jsonBody(c, ModelEndpoint))),
    );
}
