// A client of the sync socket, made from docs/maintainers/sync-protocol.md.
// It shares no code with the app's.
import { createHash } from 'node:crypto';
import { blake3 } from 'hash-wasm';
import { onTestFinished } from 'vitest';
import type { WebSocket } from 'ws';
import type { SyncMessage, ServerMessage, UploadRequest } from '#protocol/messages';
import { bearer, dial } from './http';
import type { ServerProcess } from './server';

export const BLOCK = 4 * 1024 * 1024;

type FileBody = Buffer | string;

export function sha256(content: FileBody) {
  return `sha256:${createHash('sha256').update(content).digest('hex')}`;
}

export function frame(stream: number, offset: number, payload: Uint8Array, encoding = 0) {
  const header = Buffer.alloc(16);
  header.writeUInt32BE(encoding, 0);
  header.writeUInt32BE(stream, 4);
  header.writeBigUInt64BE(BigInt(offset), 8);
  return Buffer.concat([header, payload]);
}

export async function connect(
  server: ServerProcess,
  { greet = true, token = server.token as string } = {},
) {
  const { socket } = await dial(server.url, { headers: bearer(token) });
  onTestFinished(() => socket.terminate());
  const client = new SyncClient(socket);
  if (greet) await client.ask({ type: 'hello', version: 1 }, 'welcome');
  return client;
}

export class SyncClient {
  readonly closed: Promise<number>;
  /** File bytes sent so far. */
  sentBytes = 0;
  #lastStream = 0;
  readonly #unread: ServerMessage[] = [];
  readonly #readers = new Set<() => void>();

  constructor(readonly socket: WebSocket) {
    this.closed = new Promise((resolve) => socket.once('close', resolve));
    socket.on('message', (text: Buffer) => {
      const message = JSON.parse(text.toString());
      if (['taken', 'heartbeat', 'notice'].includes(message.type)) return;
      this.#unread.push(message);
      for (const read of this.#readers) read();
    });
  }

  send(message: object | string) {
    const isRaw = typeof message === 'string' || Buffer.isBuffer(message);
    this.socket.send(isRaw ? message : JSON.stringify(message));
  }

  /** Takes the oldest unread message that fits. */
  next(fits: (message: ServerMessage & { stream?: number }) => boolean) {
    return new Promise<ServerMessage>((resolve) => {
      const read = () => {
        const at = this.#unread.findIndex(fits);
        if (at < 0) return;
        this.#readers.delete(read);
        resolve(this.#unread.splice(at, 1)[0]);
      };
      this.#readers.add(read);
      read();
    });
  }

  /** Sends, and gives the next message of this type, or the next error. */
  ask(message: object | string, type: ServerMessage['type'] = 'error') {
    this.send(message);
    return this.next((reply) => reply.type === type || reply.type === 'error');
  }

  apply(operation: object, id = crypto.randomUUID()) {
    return this.ask({ type: 'apply', id, operation }, 'applied');
  }

  /** Opens an upload without sending any of it. */
  start(name: string, content: FileBody, request: Partial<UploadRequest> = {}) {
    const bytes = Buffer.from(content);
    const { id = crypto.randomUUID() } = request;
    const stream = ++this.#lastStream;
    this.send({ type: 'start', stream, id, name, size: bytes.length, ...request });
    return new Upload(this, id, stream, bytes);
  }

  /** Starts again if a block that the server offered to copy turns out to have changed. */
  async upload(
    name: string,
    content: FileBody,
    request?: Partial<UploadRequest>,
  ): Upload['ending'] {
    const upload = this.start(name, content, request);
    const ending = await upload.finish();
    if (ending.code !== 'block-missing') return ending;
    return this.upload(name, content, { ...request, id: upload.id });
  }
}

export class Upload {
  /** Where the server said to go on from. */
  readonly resumedAt: Promise<number>;
  readonly ending: Promise<SyncMessage<'complete'> & Partial<SyncMessage<'error'>>>;
  #sentTo = 0;

  constructor(
    private readonly client: SyncClient,
    readonly id: string,
    readonly stream: number,
    private readonly bytes: Buffer,
  ) {
    this.ending = this.#next('complete', 'error') as never;
    this.resumedAt = this.#next('progress').then((m) => (m as SyncMessage<'progress'>).offset);
  }

  /** Sends up to `end`, and waits until the server has synced it. */
  async stage(end: number) {
    await this.#sendTo(end);
    await this.client.next((m) => m.stream === this.stream && 'offset' in m && m.offset === end);
    return this;
  }

  /** Sends the rest. Gives the `complete`, or the `error`. */
  finish() {
    void this.#sendTo(this.bytes.length).then(() => this.#send({ type: 'end' }));
    return this.ending;
  }

  async #sendTo(end: number) {
    for (let at = Math.max(this.#sentTo, await this.resumedAt); at < end; at = this.#sentTo) {
      const index = Math.floor(at / BLOCK);
      const block = this.bytes.subarray(index * BLOCK, (index + 1) * BLOCK);
      this.#sentTo = Math.min(end, index * BLOCK + block.length);
      this.#send({ type: 'block', index, hash: await blake3(block) });
      const { present } = (await this.#next('have')) as SyncMessage<'have'>;
      if (present) this.#send({ type: 'copy', index });
      else {
        this.client.send(frame(this.stream, at, this.bytes.subarray(at, this.#sentTo)));
        this.client.sentBytes += this.#sentTo - at;
      }
    }
  }

  #send(message: object) {
    this.client.send({ ...message, stream: this.stream });
  }

  #next(...types: string[]) {
    return this.client.next(({ type, stream }) => stream === this.stream && types.includes(type));
  }
}

/** The hash of what the server serves at a workspace path. */
export async function servedHash(server: ServerProcess, path: string) {
  const response = await server.fetch(
    `/api/files/${path.split('/').map(encodeURIComponent).join('/')}`,
  );
  return response.ok ? sha256(Buffer.from(await response.arrayBuffer())) : response.status;
}
