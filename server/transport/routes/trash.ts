import { Hono } from 'hono';
import type { TrashListing } from '#protocol/files';
import { ownerOnly, type HttpEnv } from '../guards';
import type { TransportDeps } from '../deps';

/** A script token can delete a file, but only the owner can take it out of the trash. */
export function trashRoutes({
  trash,
  history,
}: Pick<TransportDeps, 'trash' | 'history'>): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/trash', async (c) => {
      const [{ bytes, maxDays }, maxBytes] = [trash, await history.budget.limit()];
      return c.json<TrashListing>({ items: trash.items(), bytes, maxBytes, maxDays });
    })
    .post('/api/trash/:id/restore', ownerOnly, async (c) => {
      return c.json(await trash.restore(c.req.param('id')));
    })
    .delete('/api/trash/:id', ownerOnly, async (c) => {
      await trash.remove(c.req.param('id'));
      return c.body(null, 204);
    })
    .delete('/api/trash', ownerOnly, async (c) => {
      await trash.empty();
      if (c.req.query('all') !== undefined) await history.forgetDeleted();
      return c.body(null, 204);
    });
}
