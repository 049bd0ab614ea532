import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Wire } from './wire';

export interface LinkShape {
  /** In each direction, shared by all connections. Unlimited if absent. */
  bitsPerSecond?: number;
  /** Half is spent each way, and a new connection spends a whole one on its handshake. */
  roundTripMs?: number;
  /** Closes a connection that carries nothing for this long, as proxies do. */
  idleMs?: number;
}

interface Connection {
  client: Socket;
  server: Socket;
  isSilent: boolean;
}

/** The network between a client and a server on loopback: a TCP proxy that can misbehave. */
export class Link {
  readonly #up = new Wire();
  readonly #down = new Wire();
  readonly #connections = new Set<Connection>();
  readonly #listener = createServer({ allowHalfOpen: true, noDelay: true });
  #state: 'open' | 'refusing' | 'black hole' = 'open';
  #shape: LinkShape = {};
  port = 0;
  url = '';

  static async open(serverPort: number, shape: LinkShape = {}) {
    const link = new Link();
    link.shape(shape);
    link.#listener.on('connection', (client) => void link.#join(client, serverPort));
    await once(link.#listener.listen(0, '127.0.0.1'), 'listening');
    link.port = (link.#listener.address() as AddressInfo).port;
    link.url = `http://127.0.0.1:${link.port}`;
    return link;
  }

  /** Bytes delivered to the server. */
  get bytesUp() {
    return this.#up.delivered;
  }

  /** Bytes delivered to the client. */
  get bytesDown() {
    return this.#down.delivered;
  }

  get connectionCount() {
    return this.#connections.size;
  }

  resetCounts() {
    this.#up.delivered = this.#down.delivered = 0;
  }

  shape(shape: LinkShape) {
    this.#shape = shape;
    for (const wire of [this.#up, this.#down]) {
      wire.bytesPerMs = (shape.bitsPerSecond ?? Infinity) / 8000;
      wire.delayMs = (shape.roundTripMs ?? 0) / 2;
    }
    for (const { client } of this.#connections) client.setTimeout(shape.idleMs ?? 0);
  }

  /** Drops the open connections and what is in flight on them. New ones work. */
  cut() {
    for (const connection of this.#connections) this.#drop(connection);
  }

  /** Cuts, and turns new connections away until `restore`. */
  refuse() {
    this.#state = 'refusing';
    this.cut();
  }

  /** The open connections never carry a byte or a close again, as after sleep. New ones work. */
  goSilent() {
    for (const connection of this.#connections) connection.isSilent = true;
  }

  /** Goes silent, and so do new connections until `restore`. */
  blackHole() {
    this.#state = 'black hole';
    this.goSilent();
  }

  /** Resolves when about `bytes` more have gone up, and holds the rest back until `restore`. */
  stallAfter(bytes: number) {
    return this.#up.stallAfter(bytes);
  }

  restore() {
    this.#state = 'open';
    this.#up.release();
  }

  async close() {
    this.refuse();
    this.#up.release();
    await once(this.#listener.close(), 'close');
  }

  async #join(client: Socket, port: number) {
    if (this.#state === 'refusing') return void client.resetAndDestroy();
    const server = connect({ port, host: '127.0.0.1', allowHalfOpen: true, noDelay: true });
    const connection = { client, server, isSilent: this.#state === 'black hole' };
    const isLive = () => !connection.isSilent;
    const fail = () => isLive() && this.#drop(connection);
    this.#connections.add(connection);
    client.on('error', fail).setTimeout(this.#shape.idleMs ?? 0);
    client.on('timeout', fail);
    server.on('error', fail);

    if (this.#shape.roundTripMs) await sleep(this.#shape.roundTripMs);
    await Promise.all([
      this.#up.carry(client, server, isLive).catch(fail),
      this.#down.carry(server, client, isLive).catch(fail),
    ]);
    this.#drop(connection);
  }

  #drop(connection: Connection) {
    this.#connections.delete(connection);
    connection.client.destroy();
    connection.server.destroy();
  }
}
