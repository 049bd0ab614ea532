import type { Caller } from '#protocol/access';
import { setImmediate } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import { BUNDLE_BYTES, partsOf } from '#protocol/bundles';
import { every } from '#protocol/clock';
import { MiB } from '#protocol/limits';
import { free } from '../../storage/memory';
import type { Proposals } from '../../tools/proposals/proposals';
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
export function serveSync(
  socket: WebSocket,
  deps: SyncDeps & { proposals: Proposals },
  caller: Caller,
): void {
  let sendsBundles = false;
  const session = new SyncSession(
    deps,
    peerOf(socket, () => sendsBundles),
    caller,
  );
  let isFirst = true;
  let unhandled = 0;
  let missedPings = 0;

  const receive = (isText: boolean, bytes: Uint8Array): Promise<unknown> => {
    const handle = (): Promise<void> =>
      isText ? session.receiveText(bytes) : session.receiveFrame(bytes);
    if (caller.kind !== 'token') return handle();
    // What a script token changes is not the owner's own edit (S7).
    return deps.proposals
      .guard(() => (socket.readyState === socket.OPEN ? handle() : Promise.resolve()))
      .catch(() => socket.terminate());
  };

  socket.binaryType = 'fragments';
  socket.on('message', (data: Buffer | Buffer[], isBinary) => {
    missedPings = 0;
    const message = Array.isArray(data) ? joined(data) : data;
    const parts = isBinary && partsOf(message);
    // The first message decides, so that the answers never change their form.
    if (isFirst) sendsBundles = !!parts;
    isFirst = false;
    for (const { isText, bytes } of parts || [{ isText: !isBinary, bytes: message }]) {
      unhandled += bytes.length + OVERHEAD;
      void receive(isText, bytes).then(() => {
        unhandled -= bytes.length + OVERHEAD;
        if (!parts) free(message);
        if (socket.isPaused && unhandled <= MOST_UNHANDLED / 2) socket.resume();
      });
    }
    if (unhandled > MOST_UNHANDLED) socket.pause();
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

function joined(fragments: Buffer[]): Buffer {
  if (fragments.length === 1 && fragments[0]) return fragments[0];
  const whole = Buffer.concat(fragments);
  fragments.forEach(free);
  return whole;
}

function peerOf(socket: WebSocket, wantsArrays: () => boolean): Peer {
  let unsent = 0;
  let bundle: { texts: string[]; chars: number; sent: Promise<void> } | undefined;

  function write(text: string): Promise<void> {
    if (unsent > MOST_UNSENT) socket.terminate();
    if (socket.readyState !== socket.OPEN) return Promise.resolve();
    unsent += text.length + OVERHEAD;
    return new Promise((resolve) => {
      socket.send(text, () => {
        unsent -= text.length + OVERHEAD;
        resolve();
      });
    });
  }

  function gather(text: string): Promise<void> {
    if (!bundle || bundle.chars >= BUNDLE_BYTES) {
      const texts: string[] = [];
      const sent = setImmediate().then(() => {
        if (bundle?.texts === texts) bundle = undefined;
        return write(`[${texts.join()}]`);
      });
      bundle = { texts, chars: 0, sent };
    }
    bundle.texts.push(text);
    bundle.chars += text.length;
    return bundle.sent;
  }

  return {
    send: (message) => (wantsArrays() ? gather : write)(JSON.stringify(message)),
    close: () => socket.terminate(),
  };
}
