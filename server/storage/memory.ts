import { KiB } from '#protocol/limits';

/** Up to this size, a buffer may be one that a socket read into and still looks at. */
const SOCKET_READ_BYTES = 64 * KiB;

const { port1: nowhere } = new MessageChannel();
nowhere.close();

/**
 * Gives a large buffer's memory back at once, and leaves it empty. Left to the collector, an
 * upload's buffers have the whole heap marked for every few megabytes.
 */
export function free({ buffer, length }: Uint8Array): void {
  if (length <= SOCKET_READ_BYTES || length !== buffer.byteLength) return;
  // What is transferred to a closed port is dropped. Node 20 has no `ArrayBuffer.transfer`.
  nowhere.postMessage(null, [buffer as ArrayBuffer]);
}
