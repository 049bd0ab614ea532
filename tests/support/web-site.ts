import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

export type Pages = Record<string, RequestListener>;

export function serving(body: string | Uint8Array, type: string, headers = {}): RequestListener {
  return (_, response) => response.writeHead(200, { 'Content-Type': type, ...headers }).end(body);
}

export function redirectingTo(location: string): RequestListener {
  return (_, response) => response.writeHead(302, { location }).end();
}

/** A site on loopback, which counts the connections that it gets. */
export async function startSite(pages: Pages) {
  const server = createServer((request, response) => {
    const page = pages[request.url!];
    if (page) page(request, response);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const site = {
    port,
    rule: `127.0.0.1:${port}`,
    url: `http://127.0.0.1:${port}`,
    connections: 0,
    close: () => server.close().closeAllConnections(),
  };
  server.on('connection', () => site.connections++);
  return site;
}
