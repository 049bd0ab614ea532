import { Hono } from 'hono';
import { ownerOnly, type HttpEnv } from '../guards';
import type { TransportDeps } from '../deps';

/** A script token can delete a file, but only the owner can take it out of the trash. */
export function trashRoutes({ trash }: Pick<TransportDeps, 'trash'>): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/trash', (c) => c.json(trash.list()))
    .post('/api/trash/:id/restore', ownerOnly, async (c) => {
      return c.json(await trash.restore(c.req.param('id')));
    })
    .delete('/api/trash/:id', ownerOnly, async (c) => {
      await trash.remove(c.req.param('id'));
      return c.body(null, 204);
    })
    .delete('/api/trash', ownerOnly, async (c) => {
      await trash.empty();
      return c.body(null, 204);
    });
}
