import { Hono } from 'hono';
import * as z from 'zod/mini';
import { ProjectInput } from '#protocol/projects';
import { Id, parse } from '#protocol/schema';
import type { TransportDeps } from '../deps';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';

export function projectRoutes({
  projects,
  workspace,
}: Pick<TransportDeps, 'projects' | 'workspace'>): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/projects', async (c) => {
      if (projects.list().length > 0) await workspace.catalogue.catchUp();
      return c.json(projects.list());
    })
    .put('/api/projects/:id', ownerOnly, async (c) => {
      const { id } = parse(z.object({ id: Id }), c.req.param());
      return c.json(await projects.put(id, await jsonBody(c, ProjectInput)));
    })
    .delete('/api/projects/:id', ownerOnly, (c) => {
      projects.delete(c.req.param('id'));
      return c.body(null, 204);
    });
}
