import type { Context } from 'hono';
import { HoldallError } from '#protocol/errors';
import type { Outcome } from '#protocol/operations';
import { fileUrl } from '#protocol/paths';
import { HTTP } from '../../workspace/authors';
import { notFound, parsePath, type WorkspacePath } from '../../workspace/path';
import type { TransportDeps } from '../deps';
import type { App } from '../guards';
import { fileResponse } from './files-response';

const PREFIX = '/api/files/';

/** A file's bytes by its path. */
export function fileRoutes(app: App, { workspace, trash, changeNotices }: TransportDeps): void {
  app.get(`${PREFIX}*`, async (c) => {
    const path = pathIn(c);
    const found = await workspace.find(path);
    if (!found) throw notFound(path);
    if (found.via) return c.redirect(fileUrl(found.entry.path) + new URL(c.req.url).search, 307);
    changeNotices.follow(path);
    return fileResponse(c, await workspace.open(path), found.entry.name);
  });
  app.put(`${PREFIX}*`, async (c) => {
    const path = pathIn(c);
    let isNew = true;
    // Destroying the request on a failure would close the connection before the refusal is sent.
    const body = c.env.incoming.iterator({ destroyOnReturn: false });
    const entry = await workspace.write(path, body, HTTP, {
      version: c.req.header('If-None-Match') === '*' ? null : expectedVersion(c),
      onReplace: (folder, real) => {
        isNew = false;
        return trash.keep(folder, real, 'replaced');
      },
    });
    c.header('ETag', `"${entry.version}"`);
    return c.json(entry, isNew ? 201 : 200);
  });
  app.delete(`${PREFIX}*`, async (c) => {
    const trashId = await trash.put(pathIn(c), HTTP, 'deleted', expectedVersion(c));
    return c.json<Outcome>({ trashId });
  });
}

/** Decodes the URL itself, exactly once: Hono's own path is partly decoded already. */
function pathIn(c: Context): WorkspacePath {
  const encoded = new URL(c.req.url).pathname.split('/').slice(3).join('/');
  try {
    return parsePath(decodeURIComponent(encoded));
  } catch (cause) {
    if (!(cause instanceof URIError)) throw cause;
    throw new HoldallError('bad-request', 'The path is not percent-encoded UTF-8', { cause });
  }
}

function expectedVersion(c: Context): string | undefined {
  const etag = c.req.header('If-Match');
  return etag === '*' ? undefined : etag?.replace(/^(?:W\/)?"(.+)"$/, '$1');
}
