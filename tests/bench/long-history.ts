// The clients are bare sockets that ask for what the app asks for.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { SYNC_PATH, SYNC_VERSION, type ServerMessage } from '#protocol/messages';
import { newId } from '#protocol/schema';
import { layoutOf } from '../../server/storage/layout';
import { ScriptedModel } from '../support/model/server';
import { manyChats, storeChats } from '../support/past-chats';
import type { ServerProcess } from '../support/server';
import { duration, interleave, times, type Benchmark } from './report';
import type { Scope } from './scope';
import { indexed } from './search';

const KEPT_CURRENT = 10;
const CLIENTS = 50;
const RUNS = 20;
/** Longer than the index waits to gather changes, so that its work is counted too. */
const AFTERMATH_MS = 500;

async function serverWith(scope: Scope, model: ScriptedModel, chats: number) {
  const dir = scope.folder();
  storeChats(layoutOf(dir).database, manyChats(chats));
  return scope.server({ dir, env: model.env() });
}

/** Follows the latest conversations, as the app does to have them offline. */
async function signIn(server: ServerProcess) {
  const socket = new WebSocket(server.url.replace('http', 'ws') + SYNC_PATH, {
    headers: { authorization: `Bearer ${server.token}` },
  });
  const say = (message: object) => socket.send(JSON.stringify(message));
  const client = { bytes: 0, close: () => socket.close() };
  const followed: string[] = [];
  socket.on('message', (text: Buffer) => {
    client.bytes += text.length;
    const message: ServerMessage = JSON.parse(String(text));
    if (message.type !== 'conversations' && message.type !== 'conversation-changes') return;
    for (const { id } of message.conversations.slice(0, KEPT_CURRENT)) {
      if (followed.includes(id)) continue;
      say({ type: 'follow', conversationId: id, after: 0 });
      if (followed.push(id) > KEPT_CURRENT) {
        say({ type: 'unfollow', conversationId: followed.shift() });
      }
    }
  });
  await once(socket, 'open');
  say({ type: 'hello', version: SYNC_VERSION, listSince: '' });
  await sleep(AFTERMATH_MS);
  return client;
}

async function turn(server: ServerProcess) {
  await server.json('POST', `/api/conversations/${newId()}/messages?wait`, { text: 'Hello' });
}

/** Of the main thread, in milliseconds. */
export function processorTime({ pid }: ServerProcess) {
  return parseInt(readFileSync(`/proc/${pid}/schedstat`, 'utf8')) / 1e6;
}

const kilobytes = (bytes: number) => `${(bytes / 1000).toFixed(1)} KB`;

export const longHistory: Benchmark = async (scope, rounds) => {
  const model = await ScriptedModel.start();
  scope.defer(() => model.close());
  model.title = 'A greeting';

  const bytesAtSignIn = async (chats: number) => {
    const server = await serverWith(scope, model, chats);
    const client = await signIn(server);
    client.close();
    await server.stop();
    return client.bytes;
  };
  const [few, many] = [await bytesAtSignIn(200), await bytesAtSignIn(20_000)];

  const [empty, full] = [await serverWith(scope, model, 0), await serverWith(scope, model, 2000)];
  await indexed(full);
  const client = await signIn(full);
  client.bytes = 0;
  await turn(full);
  await sleep(AFTERMATH_MS);
  client.close();
  await turn(empty);

  const lap = (server: ServerProcess) => async () => {
    const clients = await Promise.all(Array.from({ length: CLIENTS }, () => signIn(server)));
    const before = processorTime(server);
    for (let run = 0; run < RUNS; run++) await turn(server);
    await sleep(AFTERMATH_MS);
    const spent = processorTime(server) - before;
    for (const { close } of clients) close();
    return spent;
  };
  const cpu = await interleave(rounds, { empty: lap(empty), full: lap(full) });

  return [
    {
      work: 'Bytes to the app for a one-line turn, with 2,000 chats',
      result: kilobytes(client.bytes),
      target: '≤ 20 KB',
      isMet: client.bytes <= 20_000,
    },
    {
      work: 'Bytes at sign-in, 20,000 chats against 200',
      result: `${times(many / few)}: ${kilobytes(many)} against ${kilobytes(few)}`,
      target: '≤ 2×',
      isMet: many / few <= 2,
    },
    {
      work: `Server CPU for ${CLIENTS} clients and ${RUNS} runs, 2,000 chats against none`,
      result: `${times(cpu.full / cpu.empty)}: ${duration(cpu.full)} against ${duration(cpu.empty)}`,
      target: '≤ 1.5×',
      isMet: cpu.full / cpu.empty <= 1.5,
    },
  ];
};
