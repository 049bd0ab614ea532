import { once } from 'node:events';
import { getRequestListener } from '@hono/node-server';
import { systemClock } from '#protocol/clock';
import { createHttpApp } from './http-app';
import { listen, type ListenOptions } from './listener';
import type { TransportDeps } from './deps';
import { Fences } from './socket/peer';
import { FileOperations } from './socket/file-operations';
import { Operations } from './socket/operations';
import { serveSync } from './socket/serve-sync';
import { SyncSockets } from './upgrade';

/** How long requests that are under way get to finish when the server stops. */
const GRACE_MS = 2000;

export interface Serving {
  port: number;
  close: () => Promise<void>;
}

/** Puts HTTP and the sync socket on one port. */
export async function serve(deps: TransportDeps, options: ListenOptions): Promise<Serving> {
  const answer = getRequestListener(createHttpApp(deps).fetch);
  const { proposals } = deps.toolbox;
  const operations = new Operations(
    deps.database,
    deps.agent,
    new FileOperations(deps.workspace, deps.trash),
    proposals,
  );
  const sync = { ...deps, operations, proposals, fences: new Fences(), clock: systemClock };
  const sockets = new SyncSockets(deps, (socket, caller) => serveSync(socket, sync, caller));
  const { server, port } = await listen(options);
  server.on('request', (request, response) => void answer(request, response));
  server.on('upgrade', (request, stream, head) => sockets.upgrade(request, stream, head));

  const close = async (): Promise<void> => {
    sockets.close();
    const impatience = setTimeout(() => server.closeAllConnections(), GRACE_MS);
    await once(server.close(), 'close');
    clearTimeout(impatience);
    await operations.idle();
  };
  return { port, close };
}
