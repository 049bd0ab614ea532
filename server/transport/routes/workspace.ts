import type { Context } from 'hono';
import * as z from 'zod/mini';
import { HoldallError } from '#protocol/errors';
import type { FirstIndexing, Listing, WorkspaceStatus } from '#protocol/files';
import { parse, PathText } from '#protocol/schema';
import {
  clearUploads,
  measureUploads,
  uploadsInUse,
  type InUse,
} from '../../uploads/unused-uploads';
import { notFound, parsePath, type WorkspacePath } from '../../workspace/path';
import { readText } from '../../workspace/text/text-files';
import { zipFolder } from '../../workspace/zip';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';
import { zipResponse } from './files-response';

const Search = z.object({
  q: PathText,
  limit: z._default(z.coerce.number().check(z.multipleOf(1), z.gte(1), z.lte(1000)), 100),
});

export function pathInQuery(c: Context): WorkspacePath {
  return parsePath(c.req.query('path') ?? '');
}

async function firstIndexing(deps: TransportDeps): Promise<FirstIndexing | undefined> {
  const { rootFolder, catalogue } = deps.workspace;
  if (!rootFolder.isBeingIndexed) return undefined;
  const unread = deps.search.countUnreadFiles();
  if (unread === 0) return void rootFolder.markIndexed();
  const usage = catalogue.entries.usage();
  const read = Math.max(0, usage.files - (unread ?? Infinity));
  return { ...usage, read, budgetBytes: await deps.history.budget.limit() };
}

/** What the drawer reads. */
export function workspaceRoutes(app: App, deps: TransportDeps): void {
  const { workspace, history, changeNotices, search, projects, trash, agent, uploads } = deps;

  app.get('/api/workspace', async (c) =>
    c.json<WorkspaceStatus>({
      missing: workspace.rootFolder.problem,
      firstIndexing: await firstIndexing(deps),
      watchWarning: workspace.watcher?.warning,
      historyWarning: history.warning,
    }),
  );
  app.get('/api/workspace/list', async (c) => {
    const path = pathInQuery(c);
    const entries = await workspace.list(path);
    changeNotices.alias(path, await workspace.root.resolve(path));
    return c.json<Listing>({ path, entries });
  });
  app.get('/api/workspace/entry', async (c) => {
    const path = pathInQuery(c);
    const version = c.req.query('version');
    const entry = version ? await workspace.follow(path, version) : undefined;
    const found = entry ? { entry } : await workspace.find(path);
    if (!found) throw notFound(path);
    return c.json(found);
  });
  app.get('/api/workspace/text', async (c) => {
    const path = pathInQuery(c);
    changeNotices.follow(path);
    return c.json(await readText(workspace, path, c.req.query('encoding')));
  });
  app.get('/api/workspace/search', async (c) => {
    const { q, limit } = parse(Search, c.req.query());
    return c.json(await workspace.findByName(q, limit, parsePath(c.req.query('path') ?? '')));
  });
  app.get('/api/workspace/zip', async (c) => {
    const path = pathInQuery(c);
    const folder = await workspace.stat(path);
    if (!folder) throw notFound(path);
    if (folder.kind !== 'folder') throw new HoldallError('not-a-folder', `${path} is not a folder`);
    const name = folder.name || 'workspace';
    return zipResponse(c, name, () => zipFolder(workspace, folder, name));
  });

  // The size of the uploads folder, and the clearing of what no conversation uses.
  const inUse = (): InUse =>
    uploadsInUse(agent.attachmentsInUse(), uploads.expectedInFolders(), deps);
  app.get('/api/workspace/temp', async (c) => c.json(await measureUploads(workspace, inUse())));
  app.post('/api/workspace/temp/clear', ownerOnly, async (c) => {
    // Finds the attachments that another program has renamed.
    await workspace.catalogue.catchUp();
    return c.json(await clearUploads(workspace, trash, inUse()));
  });

  app.get('/api/search', async (c) => {
    const text = c.req.query('q');
    if (text === undefined) throw new HoldallError('bad-request', '"q" is missing');
    const { project } = await projects.viewOf(c.req.query('project'));
    return c.json(await search.find(text, project));
  });
  app.post('/api/search/rebuild', ownerOnly, async (c) => {
    await search.rebuild();
    return c.body(null, 204);
  });
}
