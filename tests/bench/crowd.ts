// The clients here are bare sockets with their hashes ready: 50 browsers would measure the browsers.
import { strictEqual } from 'node:assert';
import { createHash, randomFillSync } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { WebSocket } from 'ws';
import { encodeFrame } from '#protocol/frames';
import { BLOCK_BYTES, MiB } from '#protocol/limits';
import { SYNC_PATH, SYNC_VERSION, type ClientMessage, type Landed } from '#protocol/messages';
import { newId } from '#protocol/schema';
import { hashBlock } from '../../server/workspace/index/digest';
import type { ServerProcess } from '../support/server';
import { sha256Of } from '../support/uploads';
import { settle } from './contender';
import { interleave, percent, timed, type Benchmark } from './report';

const CLIENTS = 50;
const TOTAL_BYTES = CLIENTS * 4 * BLOCK_BYTES;
const LEAST_SHARE = 0.8;

function cut(bytes: Buffer, length: number) {
  const count = bytes.length / length;
  return Array.from({ length: count }, (_, n) => bytes.subarray(n * length, (n + 1) * length));
}

async function readyClient(server: ServerProcess, content: Buffer) {
  const hashes = cut(content, BLOCK_BYTES).map(hashBlock);
  const socket = new WebSocket(server.url.replace('http', 'ws') + SYNC_PATH, {
    headers: { authorization: `Bearer ${server.token}` },
    // Masking would cost the clients, who share the processor, as much as it costs the server.
    generateMask: (mask) => mask.fill(0),
  });
  await once(socket, 'open');
  const say = (message: ClientMessage) => socket.send(JSON.stringify(message));
  const landed = new Promise<Landed>((resolve, reject) => {
    socket.on('message', (text) => {
      const message = JSON.parse(String(text));
      if (message.type === 'complete') resolve(message);
      if (message.type === 'error') reject(new Error(message.message));
    });
  });
  say({ type: 'hello', version: SYNC_VERSION });

  const [stream, id] = [1, newId()];
  return {
    async upload() {
      say({ type: 'start', stream, id, name: `${id}.bin`, size: content.length });
      hashes.forEach((hash, index) => say({ type: 'block', stream, index, hash }));
      for (const [n, payload] of cut(content, MiB).entries()) {
        const frame = encodeFrame({ stream, offset: n * MiB, deflated: false, payload });
        await new Promise((resolve) => socket.send(frame, resolve));
      }
      say({ type: 'end', stream });
      await landed;
    },
    async check() {
      socket.close();
      const path = server.pathOf((await landed).path);
      const expected = `sha256:${createHash('sha256').update(content).digest('hex')}`;
      strictEqual(await sha256Of(path), expected);
      rmSync(path);
    },
  };
}

export const crowd: Benchmark = async (scope, rounds) => {
  const server = await scope.server();
  const bytes = Buffer.alloc(TOTAL_BYTES);
  const lap = (count: number) => async () => {
    const shares = cut(randomFillSync(bytes), TOTAL_BYTES / count);
    const clients = await Promise.all(shares.map((share) => readyClient(server, share)));
    await settle();
    const elapsed = await timed(() => Promise.all(clients.map((client) => client.upload())));
    for (const client of clients) await client.check();
    return elapsed;
  };

  const { one, all } = await interleave(rounds, { one: lap(1), all: lap(CLIENTS) });
  const rate = (ms: number) => `${Math.round(TOTAL_BYTES / ms / 1000)} MB/s`;
  return [
    {
      work: `${CLIENTS} clients at once against one, ${TOTAL_BYTES / MiB} MiB in all`,
      result: `${percent(one / all)}: ${rate(all)} against ${rate(one)}`,
      target: `≥ ${percent(LEAST_SHARE)}`,
      isMet: one / all >= LEAST_SHARE,
    },
  ];
};
