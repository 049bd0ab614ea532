import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { HoldallError, messageOf } from '#protocol/errors';
import { errnoOf } from '../storage/disk';
import { IncomingMessage } from 'node:http';

export interface ListenOptions {
  host: string;
  port: number;
  /** Paths of PEM files. */
  tls?: { cert: string; key: string };
  /** How long a request may go without a byte while its body is still due. */
  idleMs?: number;
}

export interface Listener {
  server: http.Server;
  port: number;
}

const IDLE_MS = 120_000;
/** Longer than the minute after which proxies reuse or drop a connection. */
const KEEP_ALIVE_MS = 65_000;

export async function listen(options: ListenOptions): Promise<Listener> {
  const server = createServer(options);
  // Node ends any request after 300 s, which a large upload on a slow link outlasts.
  server.requestTimeout = 0;
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  server.on('request', (request, response) => {
    response.setTimeout(options.idleMs ?? IDLE_MS, () => {
      // Once the request is in, the wait is ours: a tool call may wait long for an approval.
      if (!request.complete || response.writableNeedDrain) response.destroy();
    });
  });
  try {
    await once(server.listen(options.port, options.host), 'listening');
  } catch (cause) {
    throw new HoldallError('cannot-start', whyNotListening(cause, options), { cause });
  }
  return { server, port: (server.address() as AddressInfo).port };
}

function createServer({ tls }: ListenOptions): http.Server {
  const options = { IncomingMessage: RequestOrWebSocket };
  if (!tls) return http.createServer(options);
  try {
    return https.createServer({
      ...options,
      cert: readFileSync(tls.cert),
      key: readFileSync(tls.key),
    });
  } catch (cause) {
    const message = `Cannot use --tls-cert and --tls-key: ${messageOf(cause)}`;
    throw new HoldallError('cannot-start', message, { cause });
  }
}

function whyNotListening(error: unknown, { host, port }: ListenOptions): string {
  switch (errnoOf(error)) {
    case 'EADDRINUSE':
      return `Port ${port} is already in use. Stop what is using it, or choose another with --port`;
    case 'EACCES':
      return `This user may not listen on port ${port}. Choose one above 1023 with --port`;
    case 'EADDRNOTAVAIL':
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return `--host ${host} is not an address of this machine`;
    default:
      return `Cannot listen on ${host}:${port}: ${messageOf(error)}`;
  }
}

/**
 * Node hands every request with an `Upgrade` header to the socket's listener. Java's client and
 * `curl --http2` offer HTTP/2 that way, and expect an ordinary answer from a server that lacks it.
 */
class RequestOrWebSocket extends IncomingMessage {
  declare private asksToUpgrade: boolean;

  get upgrade(): boolean {
    return this.asksToUpgrade && this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(asks: boolean) {
    this.asksToUpgrade = asks;
  }
}
