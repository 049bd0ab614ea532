import * as z from 'zod/mini';
import { RoutineInput } from '#protocol/routines';
import { Id, parse } from '#protocol/schema';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';
import { jsonBody } from '../json-body';
import { answerIfWanted } from './chat';

export function routineRoutes(app: App, { routines, agent }: TransportDeps): void {
  app.get('/api/routines', (c) => {
    // The app asks on each connection, which tells the agent's proposals where the owner is.
    const timeZone = c.req.query('timeZone');
    if (timeZone && c.get('caller').kind !== 'token') routines.timeZone = timeZone;
    return c.json(routines.list());
  });
  app.get('/api/routines/:id', (c) => c.json(routines.get(c.req.param('id'))));
  app.put('/api/routines/:id', ownerOnly, async (c) => {
    const { id } = parse(z.object({ id: Id }), c.req.param());
    return c.json(await routines.put(id, await jsonBody(c, RoutineInput)));
  });
  app.delete('/api/routines/:id', ownerOnly, async (c) => {
    await routines.delete(c.req.param('id'));
    return c.body(null, 204);
  });
  app.post('/api/routines/:id/run', async (c) => {
    const id = await routines.runNow(c.req.param('id'), c.get('caller').id);
    return c.json(await answerIfWanted(c, agent, { conversationId: id, messageId: id }));
  });
}
