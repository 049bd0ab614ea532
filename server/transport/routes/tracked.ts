import type { Context } from 'hono';
import { HoldallError } from '#protocol/errors';
import { TrackedDecision, type Settled, type TrackedChanges } from '#protocol/history';
import { officeKindOf } from '#protocol/office-files';
import type { Reworked } from '../../documents/jobs';
import { USER } from '../../workspace/authors';
import { notFound } from '../../workspace/path';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';
import { jsonBody } from '../json-body';
import { pathInQuery } from './workspace';

/** The tracked changes of a Word file. Settling them is an edit of the owner's like any other. */
export function trackedRoutes(app: App, { workspace, versions, documents }: TransportDeps): void {
  async function review(
    c: Context,
    decision?: TrackedDecision,
  ): Promise<Reworked & { version: string }> {
    const path = pathInQuery(c);
    const entry = await workspace.describe(path);
    if (!entry) throw notFound(path);
    if (officeKindOf(path) !== 'word')
      throw new HoldallError('bad-request', `${path} is no DOCX file`);
    if (decision && decision.version !== entry.version) {
      throw new HoldallError(
        'version-changed',
        'The file has changed, so look at its changes again',
      );
    }
    const file = { path, size: entry.size, open: () => workspace.open(path) };
    return {
      ...(await documents.rework(file, { kind: 'tracked', decision }, c.req.raw.signal)),
      version: entry.version,
    };
  }

  app.get('/api/workspace/tracked', async (c) => {
    const { version, tracked = [] } = await review(c);
    return c.json<TrackedChanges>({ version, changes: tracked });
  });
  app.post('/api/workspace/tracked', ownerOnly, async (c) => {
    const path = pathInQuery(c);
    const { bytes, version } = await review(c, await jsonBody(c, TrackedDecision));
    const before = (await versions.list(path)).find(({ current }) => current)?.id;
    if (bytes) await workspace.write(path, bytes, USER, { version });
    return c.json<Settled>({ before });
  });
}
