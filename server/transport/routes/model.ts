import { Hono, type Context } from 'hono';
import * as z from 'zod/mini';
import { ModelEndpoint, ModelUpdate } from '#protocol/model';
import { Id, parse } from '#protocol/schema';
import type { Agent } from '../../agent/agent';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';

export function modelRoutes({ agent: { models } }: { agent: Agent }): Hono<HttpEnv> {
  const { settings } = models;
  /** Without one, it is the default. */
  const idIn = (c: Context): string | undefined => parse(z.optional(Id), c.req.param('id'));
  const one = ['/api/models/:id', '/api/model'];
  return new Hono<HttpEnv>()
    .get('/api/models', ownerOnly, (c) => c.json(settings.list()))
    .get('/api/model', ownerOnly, (c) => {
      const [current] = settings.list();
      return c.json({ current, fromEnvironment: current?.fromEnvironment ?? false });
    })
    .on('PUT', one, ownerOnly, async (c) => {
      settings.save(await jsonBody(c, ModelUpdate), idIn(c));
      return c.json(settings.list());
    })
    .on('DELETE', one, ownerOnly, (c) => {
      settings.remove(idIn(c));
      return c.json(settings.list());
    })
    .post('/api/models/:id/default', ownerOnly, (c) => {
      settings.makeDefault(c.req.param('id'));
      return c.json(settings.list());
    })
    .post('/api/model/test', ownerOnly, async (c) => {
      const update = await jsonBody(c, ModelUpdate);
      return c.json(await models.test(update, c.req.query('connection'), c.req.raw.signal));
    })
    .post('/api/model/list', ownerOnly, async (c) =>
      c.json(await models.list(await jsonBody(c, ModelEndpoint), c.req.query('connection'))),
    );
}
