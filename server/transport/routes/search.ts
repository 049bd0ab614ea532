import { Hono } from 'hono';
import { HoldallError } from '#protocol/errors';
import type { Search } from '../../search/search';
import { ownerOnly, type HttpEnv } from '../guards';

export function searchRoutes({ search }: { search: Search }): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/search', async (c) => {
      const text = c.req.query('q');
      if (text === undefined) throw new HoldallError('bad-request', '"q" is missing');
      return c.json(await search.find(text));
    })
    .post('/api/search/rebuild', ownerOnly, async (c) => {
      await search.rebuild();
      return c.body(null, 204);
    });
}
