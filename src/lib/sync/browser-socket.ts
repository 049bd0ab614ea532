import { KEY_PROTOCOL } from '#protocol/access';
import { BundleWriter } from '#protocol/bundles';
import { SYNC_PATH } from '#protocol/messages';
import { deviceKey } from '$lib/store/device-key';
import type { Socket, SocketEvents } from './platform';

/** Nothing is sent before it has opened, but it may be closed while the key is still being read. */
export function openSocket(events: SocketEvents): Socket {
  let socket: Socket | undefined;
  let isClosed = false;
  void deviceKey().then((key) => {
    if (!isClosed) socket = connect(events, key ? [KEY_PROTOCOL + key] : []);
  });
  return {
    send: (data) => socket?.send(data),
    close() {
      isClosed = true;
      socket?.close();
    },
  };
}

/** A WebSocket that bundles what is sent in one task. */
function connect(events: SocketEvents, protocols: string[]): Socket {
  const origin = location.origin.replace(/^http/, 'ws');
  const socket = new WebSocket(origin + SYNC_PATH, protocols);
  const bundle = new BundleWriter();
  const encoder = new TextEncoder();
  // A timer would not do: it may be put off for a second.
  const { port1: nextTask, port2: wake } = new MessageChannel();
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
    for (const message of JSON.parse(data) as unknown[])
      if (socket.onmessage) events.onMessage(message);
  };

  return {
    send(data) {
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
