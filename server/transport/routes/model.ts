import { Hono, type Context } from 'hono';
import { ModelEndpoint, ModelUpdate } from '#protocol/model';
import { Id, parse } from '#protocol/schema';
import type { Agent } from '../../agent/agent';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';

export function modelRoutes({ agent: { models } }: { agent: Agent }): Hono<HttpEnv> {
  const { settings } = models;
  const idIn = (c: Context): string => parse(Id, c.req.param('id'));
  return new Hono<HttpEnv>()
    .get('/api/models', ownerOnly, (c) => c.json(settings.list()))
    .put('/api/models/:id', ownerOnly, async (c) => {
      settings.save(await jsonBody(c, ModelUpdate), idIn(c));
      return c.json(settings.list());
    })
    .delete('/api/models/:id', ownerOnly, (c) => {
      settings.remove(idIn(c));
      return c.json(settings.list());
    })
    .post('/api/models/:id/default', ownerOnly, (c) => {
      settings.makeDefault(idIn(c));
      return c.json(settings.list());
    })
    .get('/api/model', ownerOnly, (c) => c.json(settings.status()))
    .put('/api/model', ownerOnly, async (c) => {
      settings.save(await jsonBody(c, ModelUpdate));
      return c.json(settings.status());
    })
    .delete('/api/model', ownerOnly, (c) => {
      settings.remove();
      return c.json(settings.status());
    })
    .post('/api/model/test', ownerOnly, async (c) =>
      c.json(await models.test(await jsonBody(c, ModelUpdate), c.req.query('connection'))),
    )
    .post('/api/model/list', ownerOnly, async (c) =>
      c.json(await models.list(await jsonBody(c, ModelEndpoint), c.req.query('connection'))),
    );
}
