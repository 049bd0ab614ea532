import { execFileSync } from 'node:child_process';
import { readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { HistoryUse, UndoResult } from '#protocol/history';
import { GiB } from '#protocol/limits';
import { layoutOf } from '../../server/storage/layout';
import type { ServerProcess } from '../support/server';
import { fill } from './large-workspace';
import { duration, median, timed, times, type Benchmark } from './report';
import { Scope } from './scope';
import { indexed } from './search';

const MOST_TIMES = 2;
const AFTER_MS = 6000;
const YEAR_S = 365 * 24 * 3600;
const MOST_COPIES = 1.2;

const turnOf = (server: ServerProcess, command: string) =>
  server.json<{ runId: string }>('POST', '/api/conversations/one/messages?wait', {
    text: `!${command}`,
  });

async function moveAndUndo(scope: Scope, count: number, rounds: number) {
  const dir = scope.folder();
  const box = join(layoutOf(dir).workspace, 'box');
  fill(box, count);
  const files = readdirSync(box, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.txt'))
    .map((name) => join(box, name));
  // Under `relatime`, every read moves the access time of a file that is dated in the future.
  for (const file of files) utimesSync(file, 0, Date.now() / 1000 + YEAR_S);
  const readSince = (time: number) => files.filter((file) => statSync(file).atimeMs > time).length;
  const server = await scope.server({ dir });
  await turnOf(server, 'true');
  await indexed(server);
  if (readSince(0) < count) throw new Error('This file system does not record reads');
  const start = Date.now();
  const [turns, undos, writes, idle, after, calm]: number[][] = [[], [], [], [], [], []];
  const write = () => timed(() => server.json('PUT', '/api/files/elsewhere.txt', 'text'));
  const slowestWrite = async () => {
    let slowest = 0;
    for (const end = Date.now() + AFTER_MS; Date.now() < end;) {
      slowest = Math.max(slowest, await write());
    }
    return slowest;
  };
  for (let round = 0; round < rounds; round++) {
    let runId = '';
    calm.push(await slowestWrite());
    idle.push(await write());
    turns.push(await timed(async () => ({ runId } = await turnOf(server, 'mv box crate'))));
    await indexed(server);
    const undo = timed(async () => {
      const { restored } = await server.json<UndoResult>('POST', `/api/turns/${runId}/undo`, {});
      if (restored.length !== 1) throw new Error('The folder did not go back whole');
    });
    writes.push(await write());
    undos.push(await undo);
    after.push(await slowestWrite());
    await indexed(server);
  }
  const readAgain = readSince(start);
  const [turn, undo] = [median(turns), median(undos)];
  return [
    {
      work: `Undoing the rename of ${count.toLocaleString('en')} files, against its turn`,
      result: `${times(undo / turn)} (${duration(undo)} against ${duration(turn)})`,
      target: `≤ ${MOST_TIMES}×`,
      isMet: undo / turn <= MOST_TIMES,
    },
    {
      work: 'A write elsewhere meanwhile, and at rest',
      result: `${duration(median(writes))} and ${duration(median(idle))}`,
    },
    {
      work: 'The slowest write in the 6 s after it, and in 6 s at rest',
      result: `${duration(median(after))} and ${duration(median(calm))}`,
    },
    {
      work: 'Files read again for the rename or its undo',
      result: `${readAgain}`,
      target: 'None',
      isMet: readAgain === 0,
    },
  ];
}

export const folderMove: Benchmark = async (_, rounds) => [
  ...(await Scope.run((scope) => moveAndUndo(scope, 2000, rounds))),
  ...(await Scope.run((scope) => moveAndUndo(scope, 20_000, rounds))),
];

export const largeVersions: Benchmark = async (scope) => {
  const server = await scope.server();
  await turnOf(server, `head -c ${GiB} /dev/urandom > large.bin`);
  for (let nth = 1; nth <= 5; nth++) {
    const at = Math.round((nth * GiB) / 6);
    await turnOf(server, `printf x | dd of=large.bin bs=1 seek=${at} conv=notrunc`);
  }
  const { uncopied } = await server.json<HistoryUse>('GET', '/api/settings/history');
  if (uncopied.files > 0) throw new Error('Not every version was copied');
  const taken = parseInt(execFileSync('du', ['-sB1', server.layout.checkpoints]).toString()) / GiB;
  return [
    {
      work: 'Disk for five one-byte edits of 1 GiB, against one copy',
      result: `${taken.toFixed(2)}×`,
      target: `≤ ${MOST_COPIES}×`,
      isMet: taken <= MOST_COPIES,
    },
  ];
};
