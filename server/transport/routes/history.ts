import {
  BudgetChange,
  type DeletedFiles,
  type FileHistory,
  type TrashListing,
} from '#protocol/history';
import { nameOf } from '#protocol/paths';
import { bytesOf } from '../../history/budget';
import { diffOf } from '../../history/diff';
import { idOf } from '../../history/versions';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';
import { jsonBody } from '../json-body';
import { contentResponse } from './files-response';
import { pathInQuery } from './workspace';

/** The earlier versions of files, the trash, and the room that they take. */
export function historyRoutes(
  app: App,
  { history, versions, trash, documents }: TransportDeps,
): void {
  app.get('/api/history', async (c) =>
    c.json<FileHistory>({ versions: await versions.list(pathInQuery(c)) }),
  );
  app.delete('/api/history', ownerOnly, async (c) => {
    await history.clear();
    return c.body(null, 204);
  });
  app.get('/api/history/deleted', async (c) => {
    const { found, truncated } = await trash.list(c.req.query('q'));
    const files = found.flatMap(({ path, size, within, change: one }) =>
      one && !within ? { path, size, at: one.at, by: one.by, id: idOf(one.path, one.before) } : [],
    );
    return c.json<DeletedFiles>({ files, truncated });
  });
  app.get('/api/history/:id', async (c) => {
    const { path, state, file } = await versions.open(c.req.param('id'));
    return contentResponse(c, file, { ...state, name: nameOf(path) });
  });
  app.get('/api/history/:id/diff', async (c) => {
    const sides = await versions.sides(c.req.param('id'), c.req.query('from'));
    const { reader } = history;
    return c.json(await diffOf(sides, { reader, documents, signal: c.req.raw.signal }));
  });
  app.post('/api/history/:id/restore', ownerOnly, async (c) =>
    c.json(await versions.restore(c.req.param('id'))),
  );
  app.get('/api/settings/history', async (c) => c.json(await history.use()));
  app.put('/api/settings/history', ownerOnly, async (c) => {
    await history.setBudget((await jsonBody(c, BudgetChange)).budgetBytes);
    return c.json(await history.use());
  });

  // A script token can delete a file, but only the owner can take it out of the trash.
  app.get('/api/trash', async (c) => {
    const { found, truncated } = await trash.list(c.req.query('q'));
    const items = found.map((item) => ({ ...item, change: undefined }));
    const limits = { maxBytes: await history.budget.limit(), maxDays: trash.maxDays };
    return c.json<TrashListing>({ items, truncated, bytes: bytesOf(items), ...limits });
  });
  app.post('/api/trash/:id/restore', ownerOnly, async (c) =>
    c.json(await trash.restore(c.req.param('id'))),
  );
  app.delete('/api/trash/:id', ownerOnly, async (c) => {
    await trash.remove(c.req.param('id'));
    return c.body(null, 204);
  });
  app.delete('/api/trash', ownerOnly, async (c) => {
    await trash.empty();
    return c.body(null, 204);
  });
}
