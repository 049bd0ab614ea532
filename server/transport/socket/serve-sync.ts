import type { WebSocket } from 'ws';
import { every } from '#protocol/clock';
import { MiB } from '#protocol/limits';
import type { Peer, SyncDeps } from './peer';
import { SyncSession } from './session';

/** Above the largest window that the app keeps in flight, so that its chat is never held up. */
const MOST_UNHANDLED = 32 * MiB;
const MOST_UNSENT = 16 * MiB;
/** What a waiting message costs in memory beyond its own bytes. */
const OVERHEAD = 2048;
const PING_EVERY_MS = 30_000;
const MOST_MISSED_PINGS = 6;

/** Runs a session on a WebSocket, in bounded memory however fast it sends or slowly it reads. */
export function serveSync(socket: WebSocket, deps: SyncDeps, callerId: string): void {
  const session = new SyncSession(deps, peerOf(socket), callerId);
  let unhandled = 0;
  let missedPings = 0;

  socket.on('message', (bytes: Buffer, isBinary) => {
    missedPings = 0;
    unhandled += bytes.length + OVERHEAD;
    if (unhandled > MOST_UNHANDLED) socket.pause();
    void (isBinary ? session.receiveFrame(bytes) : session.receiveText(bytes)).then(() => {
      unhandled -= bytes.length + OVERHEAD;
      if (socket.isPaused && unhandled <= MOST_UNHANDLED / 2) socket.resume();
    });
  });
  socket.on('pong', () => (missedPings = 0));
  const stopPinging = every(deps.clock, PING_EVERY_MS, () => {
    if (!socket.isPaused && ++missedPings > MOST_MISSED_PINGS) socket.terminate();
    else socket.ping();
  });
  socket.once('close', () => {
    stopPinging();
    session.close();
  });
}

function peerOf(socket: WebSocket): Peer {
  let unsent = 0;
  return {
    send(message) {
      if (unsent > MOST_UNSENT) socket.terminate();
      if (socket.readyState !== socket.OPEN) return Promise.resolve();
      const text = JSON.stringify(message);
      unsent += text.length + OVERHEAD;
      return new Promise((resolve) => {
        socket.send(text, () => {
          unsent -= text.length + OVERHEAD;
          resolve();
        });
      });
    },
    close: () => socket.terminate(),
  };
}
