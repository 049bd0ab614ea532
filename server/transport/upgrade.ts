import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { REVOKED_CLOSE_CODE, type Caller } from '#protocol/access';
import { HoldallError, toProblem } from '#protocol/errors';
import { KiB, LIMITS } from '#protocol/limits';
import { HEARTBEAT_MS, SYNC_PATH } from '#protocol/messages';
import { explain } from '../storage/disk';
import { keyNeeded } from './access/device-keys';
import type { Admitted } from './access/gate';
import type { TransportDeps } from './deps';

const GOING_AWAY = 1001;
/** Room for a frame's header, and for a slightly oversized message to get a coded answer. */
const MAX_PAYLOAD = Math.max(LIMITS.frameBytes, LIMITS.messageBytes) + 64 * KiB;

/** Admits WebSockets by the same rules as HTTP, and ends them when their right to be there does. */
export class SyncSockets {
  // Uploads compress their own frames, and only where that pays.
  readonly #server = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_PAYLOAD,
    perMessageDeflate: false,
  });

  constructor(
    private readonly deps: Pick<TransportDeps, 'gate' | 'credentials' | 'log'>,
    private readonly serve: (socket: WebSocket, caller: Caller) => void,
  ) {}

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    stream.on('error', () => stream.destroy());
    try {
      const { caller, rights } = this.#admit(request);
      this.#server.handleUpgrade(request, stream, head, (socket) => {
        this.#watch(socket, caller);
        if (rights === 'none') return promptUpdate(socket);
        this.serve(socket, caller);
      });
    } catch (error) {
      refuse(stream, explain(error));
    }
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#server.clients)
      dismiss(socket, GOING_AWAY, 'The server is stopping');
  }

  #admit({ headers, url }: IncomingMessage): Admitted {
    const { gate } = this.deps;
    gate.checkHost(headers);
    gate.checkOrigin(headers);
    const admitted = gate.identify(headers);
    if (admitted.rights === 'read') throw keyNeeded();
    if (url?.split('?')[0] === SYNC_PATH) return admitted;
    throw new HoldallError('not-found', `The only socket is at ${SYNC_PATH}`);
  }

  #watch(socket: WebSocket, caller: Caller): void {
    const { credentials, log } = this.deps;
    const stop = credentials.revoked.on((id) => {
      if (id === caller.id) dismiss(socket, REVOKED_CLOSE_CODE, 'This credential was revoked');
    });
    socket.once('close', stop);
    socket.on('error', (error) => log.debug({ err: error }, 'A socket failed'));
  }
}

/** The app of 0.1.0 looks for its update only once welcomed. It keeps what gets no answer. */
function promptUpdate(socket: WebSocket): void {
  socket.send(JSON.stringify({ type: 'welcome', version: 1 }));
  setTimeout(() => socket.terminate(), 3 * HEARTBEAT_MS).unref();
}

/** Says why, but does not rely on the peer to hang up or to stop sending. */
function dismiss(socket: WebSocket, code: number, reason: string): void {
  socket.removeAllListeners('message');
  socket.close(code, reason);
  setTimeout(() => socket.terminate(), 1000).unref();
}

function refuse(stream: Duplex, error: HoldallError): void {
  const body = JSON.stringify(toProblem(error));
  const head = [
    `HTTP/1.1 ${error.status} ${STATUS_CODES[error.status]}`,
    'Connection: close',
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(body)}`,
  ];
  stream.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => stream.destroy());
}
