import { constants } from 'node:fs';
import { HoldallError } from '#protocol/errors';
import { UndoRequest } from '#protocol/history';
import { nameOf } from '#protocol/paths';
import { diffOf } from '../../history/diff';
import type { VersionReader } from '../../history/version-reader';
import { modifiedAt, type KnownFile } from '../../workspace/catalogue/file-state';
import { zipOf, type ZipEntry } from '../../workspace/zip';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';
import { jsonBody } from '../json-body';
import { contentResponse, zipResponse } from './files-response';
import { pathInQuery } from './workspace';

/** What a turn did to the workspace, and its undo. */
export function turnRoutes(app: App, deps: TransportDeps): void {
  const {
    toolbox,
    checkpoints,
    documents,
    history: { reader },
  } = deps;
  app.get('/api/turns', (c) => c.json(checkpoints.list()));
  app.get('/api/turns/:runId', async (c) =>
    c.json(toolbox.findings.addTo(await checkpoints.changesOf(c.req.param('runId')))),
  );
  app.get('/api/turns/:runId/diff', async (c) => {
    const sides = checkpoints.sides(c.req.param('runId'), pathInQuery(c));
    return c.json(await diffOf(sides, { reader, documents, signal: c.req.raw.signal }));
  });
  app.get('/api/turns/:runId/file', async (c) => {
    const made = checkpoints.made(c.req.param('runId'), pathInQuery(c));
    const about = { ...made.state, name: nameOf(made.path) };
    return contentResponse(c, await reader.open(made), about);
  });
  app.get('/api/turns/:runId/zip', async (c) => {
    const results = checkpoints.results(c.req.param('runId'));
    if (results.length === 0) throw new HoldallError('not-found', 'This turn left no files');
    for (const result of results) {
      if (await reader.has(result)) continue;
      throw new HoldallError('not-found', `No copy is kept of what it left at ${result.path}`);
    }
    return zipResponse(c, 'results', () => zipOf(entriesOf(results, reader)));
  });
  app.get('/api/turns/:runId/undo', async (c) =>
    c.json(await checkpoints.preview(c.req.param('runId'))),
  );
  app.post('/api/turns/:runId/undo', ownerOnly, async (c) => {
    const [runId, request] = [c.req.param('runId'), await jsonBody(c, UndoRequest)];
    const result = await checkpoints.undo(runId, request);
    if (result.refused) result.preview = await checkpoints.preview(runId, request.only);
    return c.json(result);
  });
}

async function* entriesOf(files: KnownFile[], reader: VersionReader): AsyncGenerator<ZipEntry> {
  for (const { path, state } of files) {
    const file = await reader.open({ path, state });
    try {
      const content = { file, size: state.size, mode: constants.S_IFREG | state.mode };
      yield { name: path, mtime: new Date(modifiedAt(state)), content };
    } finally {
      await file.close();
    }
  }
}
