import { KEY_HEADER } from '#protocol/access';
import { systemClock } from '#protocol/clock';
import { Emitter } from '#protocol/emitter';
import { BLOCK_BYTES } from '#protocol/limits';
import { deviceKey } from '$lib/store/device-key';
import { Store } from '$lib/store/store';
import { leaveTornLog } from '$lib/store/torn-log';
import { freshMemory, ReusedMemory } from './block-memory';
import { openSocket } from './browser-socket';
import type { Channel, Outage, Platform } from './platform';

const DIAGNOSIS_MS = 5000;

export function browserPlatform(): Platform {
  void leaveTornLog();
  // Chrome on iOS is Safari, and says "CriOS".
  const isChromium = navigator.userAgent.includes('Chrome/');
  return {
    clock: systemClock,
    store: new Store(),
    channel: openChannel(),
    blockBytes: BLOCK_BYTES,
    // Chromium copies a slice's bytes at commit, nine times as fast as it stores an ArrayBuffer.
    // Safari has handed such Blobs back empty.
    keepsSlices: isChromium,
    memory: isChromium ? new ReusedMemory() : freshMemory,
    openSocket,
    diagnose,
    deflate,
  };
}

function openChannel(): Channel {
  const channel = new BroadcastChannel('holdall-sync');
  const received = new Emitter<unknown>();
  channel.onmessage = (event) => received.emit(event.data);
  return {
    received,
    // Work that is still winding down may have news after the channel is closed.
    post: (message) => channel.onmessage && channel.postMessage(message),
    close() {
      channel.onmessage = null;
      channel.close();
    },
  };
}

async function diagnose(): Promise<Outage> {
  try {
    const response = await fetch('/api/session', {
      headers: { [KEY_HEADER]: (await deviceKey()) ?? '' },
      signal: AbortSignal.timeout(DIAGNOSIS_MS),
    });
    await response.body?.cancel();
    return response.status === 401 ? 'signed-out' : 'unreachable';
  } catch {
    return navigator.onLine ? 'unreachable' : 'offline';
  }
}

async function deflate(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  const { readable, writable } = new CompressionStream('deflate-raw');
  const writer = writable.getWriter();
  const [deflated] = await Promise.all([
    new Response(readable).arrayBuffer(),
    writer.write(bytes),
    writer.close(),
  ]);
  return new Uint8Array(deflated);
}
