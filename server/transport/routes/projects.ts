import * as z from 'zod/mini';
import { ProjectInput } from '#protocol/projects';
import { Id, parse } from '#protocol/schema';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';
import { jsonBody } from '../json-body';

export function projectRoutes(app: App, { projects, workspace }: TransportDeps): void {
  app.get('/api/projects', async (c) => {
    if (projects.list().length > 0) await workspace.catalogue.catchUp();
    return c.json(projects.list());
  });
  app.put('/api/projects/:id', ownerOnly, async (c) => {
    const { id } = parse(z.object({ id: Id }), c.req.param());
    return c.json(await projects.put(id, await jsonBody(c, ProjectInput)));
  });
  app.delete('/api/projects/:id', ownerOnly, (c) => {
    projects.delete(c.req.param('id'));
    return c.body(null, 204);
  });
}
