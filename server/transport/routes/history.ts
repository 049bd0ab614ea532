import { Hono } from 'hono';
import { BudgetChange, type FileHistory } from '#protocol/history';
import { nameOf } from '#protocol/paths';
import { diffOf } from '../../history/diff';
import type { TransportDeps } from '../deps';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';
import { contentResponse } from './files-response';
import { pathInQuery } from './workspace';

/** The earlier versions of files, and the room that they take. */
export function historyRoutes({
  history,
  versions,
  documents,
}: Pick<TransportDeps, 'documents' | 'history' | 'versions'>): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/history', async (c) => {
      return c.json<FileHistory>({ versions: await versions.list(pathInQuery(c)) });
    })
    .delete('/api/history', ownerOnly, async (c) => {
      await history.clear();
      return c.body(null, 204);
    })
    .get('/api/history/deleted', async (c) =>
      c.json(await versions.deleted(c.req.query('q') ?? '')),
    )
    .get('/api/history/:id', async (c) => {
      const { path, state, file } = await versions.open(c.req.param('id'));
      return contentResponse(c, file, { ...state, name: nameOf(path) });
    })
    .get('/api/history/:id/diff', async (c) => {
      const sides = await versions.sides(c.req.param('id'), c.req.query('from'));
      const { reader } = history;
      return c.json(await diffOf(sides, { reader, documents, signal: c.req.raw.signal }));
    })
    .post('/api/history/:id/restore', ownerOnly, async (c) => {
      return c.json(await versions.restore(c.req.param('id')));
    })
    .get('/api/settings/history', async (c) => c.json(await history.use()))
    .put('/api/settings/history', ownerOnly, async (c) => {
      await history.setBudget((await jsonBody(c, BudgetChange)).budgetBytes);
      return c.json(await history.use());
    });
}
