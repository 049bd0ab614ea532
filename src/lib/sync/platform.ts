import type { Clock } from '#protocol/clock';
import type { Emitter } from '#protocol/emitter';
import type { Store } from '$lib/store/store';
import type { BlockMemory } from './block-memory';

export interface Socket {
  /** Copies the bytes before it returns. */
  send(data: string | Uint8Array<ArrayBuffer>): void;
  /** No event follows, not even `onClose`. */
  close(): void;
}

export interface SocketEvents {
  onOpen(): void;
  onMessage(json: unknown): void;
  onClose(): void;
}

/** Reaches every other tab of this app on the device, and its service worker. */
export interface Channel {
  post(message: unknown): void;
  received: Emitter<unknown>;
  close(): void;
}

export type Outage = 'offline' | 'unreachable' | 'signed-out';

/** All that the sync engine needs from a browser. The simulation hands it another. */
export interface Platform {
  clock: Clock;
  store: Store;
  channel: Channel;
  blockBytes: number;
  /** Whether a stored `File.slice()` is known to outlive its file here. If not, bytes are stored. */
  keepsSlices: boolean;
  memory: BlockMemory;
  openSocket(events: SocketEvents): Socket;
  /** Says why a socket did not open, which the socket itself never does. */
  diagnose(): Promise<Outage>;
  deflate(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array>;
}
