import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { HistoryUse, UndoResult } from '#protocol/history';
import { GiB } from '#protocol/limits';
import { layoutOf } from '../../server/storage/layout';
import type { ServerProcess } from '../support/server';
import { fill } from './large-workspace';
import { duration, median, timed, times, type Benchmark } from './report';
import { Scope } from './scope';

const MOST_TIMES = 2;
const AFTER_MS = 6000;
const MOST_COPIES = 1.2;

const turnOf = (server: ServerProcess, command: string) =>
  server.json<{ runId: string }>('POST', '/api/conversations/one/messages?wait', {
    text: `!${command}`,
  });

async function moveAndUndo(scope: Scope, count: number, rounds: number) {
  const dir = scope.folder();
  // Search passes over this folder, so its first reading of the files is not in the times.
  fill(join(layoutOf(dir).workspace, 'node_modules/box'), count);
  const server = await scope.server({ dir });
  await turnOf(server, 'true');
  const [turns, undos, writes, idle, after]: number[][] = [[], [], [], [], []];
  const write = () => timed(() => server.json('PUT', '/api/files/elsewhere.txt', 'text'));
  for (let round = 0; round < rounds; round++) {
    let runId = '';
    idle.push(await write());
    turns.push(
      await timed(async () => ({ runId } = await turnOf(server, 'cd node_modules; mv box crate'))),
    );
    const undo = timed(async () => {
      const { restored } = await server.json<UndoResult>('POST', `/api/turns/${runId}/undo`, {});
      if (restored.length !== 1) throw new Error('The folder did not go back whole');
    });
    writes.push(await write());
    undos.push(await undo);
    // The watches on the folder were renewed, so its files are looked at once more.
    let slowest = 0;
    for (const end = Date.now() + AFTER_MS; Date.now() < end;) {
      slowest = Math.max(slowest, await write());
    }
    after.push(slowest);
  }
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
    { work: 'The slowest write in the 6 s after it', result: duration(median(after)) },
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
