import { Timer } from '#protocol/clock';
import { Emitter } from '#protocol/emitter';
import {
  HEARTBEAT_MS,
  parseServerMessage,
  SYNC_VERSION,
  type ClientMessage,
  type ServerMessage,
} from '#protocol/messages';
import { backoffMs } from './backoff';
import type { Platform, Socket } from './platform';
import type { Reachability } from './view';

const SILENCE_MS = 2.5 * HEARTBEAT_MS;
const LONGEST_SILENCE_MS = 120_000;
/** Setting a timer for each of a burst's messages would cost as much as reading them. */
const BURST_MS = 100;
/** A link that has lasted this many heartbeats has shown that it needs no extra patience. */
const TRUSTED_HEARTBEATS = 10;

/** Keeps one socket to the server open: replaces a silent one, and retries with backoff. */
export class Connection {
  readonly opened = new Emitter();
  readonly closed = new Emitter();
  readonly received = new Emitter<ServerMessage>();
  readonly reachabilityChanged = new Emitter();
  reachability: Reachability = 'connecting';
  isOpen = false;
  /** The version of the list of conversations that this device has. */
  listSince = (): string => '';

  #socket?: Socket;
  #running = false;
  #failures = 0;
  #heartbeats = 0;
  #heardAt = 0;
  #patienceMs = SILENCE_MS;
  readonly #retry: Timer;
  readonly #silence: Timer;

  constructor(private readonly platform: Platform) {
    this.#retry = new Timer(platform.clock, () => this.#dial());
    this.#silence = new Timer(platform.clock, () => {
      // One long message on a slow link looks like silence too, and must get through in the end.
      if (this.isOpen) this.#patienceMs = Math.min(2 * this.#patienceMs, LONGEST_SILENCE_MS);
      this.#lose();
    });
  }

  /** Dials now, unless a socket is open. */
  connect(): void {
    this.#running = true;
    this.#failures = 0;
    if (!this.isOpen) this.#dial();
  }

  /** For when the device's network has changed, and an open socket is likely dead. */
  redial(): void {
    if (!this.#running) return;
    this.#become('connecting');
    this.#dial();
  }

  stop(): void {
    this.#running = false;
    this.#hangUp();
  }

  /** Dropped while no socket is open: every sender starts over on `opened`. */
  send(message: ClientMessage | Uint8Array<ArrayBuffer>): void {
    if (!this.isOpen) return;
    this.#socket?.send('type' in message ? JSON.stringify(message) : message);
  }

  #dial(): void {
    this.#hangUp();
    this.#heartbeats = this.#heardAt = 0;
    this.#silence.set(SILENCE_MS);
    this.#socket = this.platform.openSocket({
      onOpen: () => {
        this.isOpen = true;
        this.send({ type: 'hello', version: SYNC_VERSION, listSince: this.listSince() });
        this.opened.emit();
      },
      onMessage: (json) => this.#receive(json),
      onClose: () => this.#lose(),
    });
  }

  #receive(json: unknown): void {
    const now = this.platform.clock.now();
    if (Math.abs(now - this.#heardAt) >= BURST_MS) {
      this.#heardAt = now;
      this.#silence.set(this.#patienceMs);
    }
    const message = parseServerMessage(json);
    if (message?.type === 'heartbeat' && ++this.#heartbeats > TRUSTED_HEARTBEATS) {
      this.#patienceMs = SILENCE_MS;
    }
    if (message?.type === 'welcome') {
      this.#failures = 0;
      this.#become('online');
    }
    if (message) this.received.emit(message);
  }

  #lose(): void {
    this.#hangUp();
    if (this.reachability === 'online') {
      this.#become('connecting');
      this.#dial();
      return;
    }
    this.#retry.set(backoffMs(++this.#failures));
    void this.platform.diagnose().then((outage) => {
      if (this.reachability !== 'online') this.#become(outage);
    });
  }

  #hangUp(): void {
    this.#retry.clear();
    this.#silence.clear();
    this.#socket?.close();
    this.#socket = undefined;
    if (!this.isOpen) return;
    this.isOpen = false;
    this.closed.emit();
  }

  #become(reachability: Reachability): void {
    if (this.reachability === reachability) return;
    this.reachability = reachability;
    this.reachabilityChanged.emit();
  }
}
