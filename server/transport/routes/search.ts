import { Hono } from 'hono';
import { HoldallError } from '#protocol/errors';
import type { TransportDeps } from '../deps';
import { ownerOnly, type HttpEnv } from '../guards';

export function searchRoutes({
  search,
  projects,
}: Pick<TransportDeps, 'search' | 'projects'>): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/search', async (c) => {
      const text = c.req.query('q');
      if (text === undefined) throw new HoldallError('bad-request', '"q" is missing');
      const { project } = await projects.viewOf(c.req.query('project'));
      return c.json(await search.find(text, project));
    })
    .post('/api/search/rebuild', ownerOnly, async (c) => {
      await search.rebuild();
      return c.body(null, 204);
    });
}
