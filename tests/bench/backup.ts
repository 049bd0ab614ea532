import { randomBytes } from 'node:crypto';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shell } from '../support/cli';
import { BUILT_SERVER } from '../support/server';
import { duration, interleave, megabytes, timed, times, type Benchmark } from './report';

const PEAK =
  'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';

export const backup: Benchmark = async (scope, rounds) => {
  const [server, out] = [await scope.server(), scope.folder()];
  async function grow(from: number, to: number) {
    for (let nth = from; nth < to; nth++) {
      mkdirSync(server.pathOf(`${nth % 200}`), { recursive: true });
      writeFileSync(server.pathOf(`${nth % 200}/${nth}.txt`), randomBytes(2048).toString('hex'));
    }
    // A command waits until the history has a copy of each file.
    await server.json('POST', '/api/conversations/bench/messages?wait', { text: '!true' });
    await server.stop();
  }
  const [node, main] = BUILT_SERVER;
  const peakOfBackup = async () => {
    const said = await shell(`${node} --import '${PEAK}' ${main} backup ${out}/ours`, server.dir);
    return 1024 * Number(said.split('\n').at(-1));
  };

  await grow(0, 5000);
  const small = await peakOfBackup();
  await server.start();
  await grow(5000, 20_000);
  let large = 0;
  const same = '.agents/vfs .agents/state/holdall.db .agents/state/checkpoints/index-1.db';
  const { ours, gzipped, plain } = await interleave(rounds, {
    ours: () => timed(async () => (large = await peakOfBackup())),
    gzipped: () => timed(() => shell(`tar -czf ${out}/gzipped ${same}`, server.dir)),
    plain: () => timed(() => shell(`tar -cf ${out}/plain ${same}`, server.dir)),
  });
  const sizeOf = (name: string) => megabytes(statSync(join(out, name)).size);
  return [
    {
      work: 'A backup of 20,000 files, against tar with gzip on the same data',
      result: `${times(ours / gzipped)} (${duration(ours)}, ${sizeOf('ours')} against ${sizeOf('gzipped')})`,
      target: '≤ 2×',
      isMet: ours <= 2 * gzipped,
    },
    { work: 'The same, against tar without gzip', result: times(ours / plain) },
    {
      work: 'Its memory at 5,000 and at 20,000 files',
      result: `${megabytes(small)} and ${megabytes(large)}`,
    },
  ];
};
