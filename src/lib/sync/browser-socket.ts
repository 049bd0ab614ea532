import { BUNDLES_QUERY, BundleWriter } from '#protocol/bundles';
import { SYNC_PATH } from '#protocol/messages';
import type { Socket, SocketEvents } from './platform';

/** A WebSocket that bundles what is sent in one task, once the server has shown that it can too. */
export function openSocket(events: SocketEvents): Socket {
  const origin = location.origin.replace(/^http/, 'ws');
  const socket = new WebSocket(`${origin}${SYNC_PATH}?${BUNDLES_QUERY}`);
  const bundle = new BundleWriter();
  const encoder = new TextEncoder();
  // A timer would not do: it may be put off for a second.
  const { port1: nextTask, port2: wake } = new MessageChannel();
  let takesBundles = false;
  let isFlushDue = false;

  function flush(): void {
    const bytes = bundle.take();
    if (bytes) socket.send(bytes);
  }

  nextTask.onmessage = () => {
    isFlushDue = false;
    flush();
  };
  socket.onopen = () => events.onOpen();
  socket.onclose = () => events.onClose();
  socket.onmessage = ({ data }: MessageEvent<string>) => {
    const received: unknown = JSON.parse(data);
    takesBundles = Array.isArray(received);
    for (const message of [received].flat()) if (socket.onmessage) events.onMessage(message);
  };

  return {
    send(data) {
      if (!takesBundles) return socket.send(data);
      const isText = typeof data === 'string';
      const part = { isText, bytes: isText ? encoder.encode(data) : data };
      if (!bundle.add(part)) {
        flush();
        if (!bundle.add(part)) return socket.send(data);
      }
      if (!isFlushDue) wake.postMessage(undefined);
      isFlushDue = true;
    },
    close() {
      flush();
      nextTask.close();
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
