import { Hono } from 'hono';
import * as z from 'zod/mini';
import { RoutineInput } from '#protocol/routines';
import { Id, parse } from '#protocol/schema';
import type { TransportDeps } from '../deps';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';
import { answerIfWanted } from './messages';

export function routineRoutes({
  routines,
  agent,
}: Pick<TransportDeps, 'routines' | 'agent'>): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/routines', (c) => {
      // The app asks on each connection, which tells the agent's proposals where the owner is.
      const timeZone = c.req.query('timeZone');
      if (timeZone && c.get('caller').kind !== 'token') routines.timeZone = timeZone;
      return c.json(routines.list());
    })
    .get('/api/routines/:id', (c) => c.json(routines.get(c.req.param('id'))))
    .put('/api/routines/:id', ownerOnly, async (c) => {
      const { id } = parse(z.object({ id: Id }), c.req.param());
      return c.json(await routines.put(id, await jsonBody(c, RoutineInput)));
    })
    .delete('/api/routines/:id', ownerOnly, async (c) => {
      await routines.delete(c.req.param('id'));
      return c.body(null, 204);
    })
    .post('/api/routines/:id/run', async (c) => {
      const id = await routines.runNow(c.req.param('id'), c.get('caller').id);
      return c.json(await answerIfWanted(c, agent, { conversationId: id, messageId: id }));
    });
}
