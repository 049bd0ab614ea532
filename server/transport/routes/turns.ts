import { Hono } from 'hono';
import { UndoRequest } from '#protocol/files';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';
import type { TransportDeps } from '../deps';
import { pathInQuery } from './workspace';

/** What a turn did to the workspace, and its undo. */
export function turnRoutes({ checkpoints }: Pick<TransportDeps, 'checkpoints'>): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .get('/api/turns/:runId', async (c) =>
      c.json(await checkpoints.changesOf(c.req.param('runId'))),
    )
    .get('/api/turns/:runId/diff', async (c) => {
      return c.json(await checkpoints.diff(c.req.param('runId'), pathInQuery(c)));
    })
    .post('/api/turns/:runId/undo', ownerOnly, async (c) => {
      return c.json(await checkpoints.undo(c.req.param('runId'), await jsonBody(c, UndoRequest)));
    });
}
