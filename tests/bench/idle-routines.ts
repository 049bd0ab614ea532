import { mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { processorTime } from './long-history';
import { percent, times, type Benchmark } from './report';

const ROUTINES = 100;
/** Past the work that follows a start, and then two of the routines' own rounds. */
const [SETTLE_MS, IDLE_MS] = [20_000, 60_000];

/** The two servers idle through the same minute. */
export const idleRoutines: Benchmark = async (scope) => {
  const servers = [await scope.server(), await scope.server()];
  for (let nth = 0; nth < ROUTINES; nth++) {
    for (const server of servers) {
      mkdirSync(server.pathOf(`in-${nth}`));
      writeFileSync(server.pathOf(`in-${nth}/old.txt`), 'Old');
    }
    const when =
      nth % 2 ? { folder: `in-${nth}` } : { cron: '0 9 29 2 *', timeZone: 'Europe/Berlin' };
    await servers[1]!.json('PUT', `/api/routines/r${nth}`, { name: 'Idle', prompt: 'Wait', when });
  }
  await sleep(SETTLE_MS);
  const before = servers.map(processorTime);
  await sleep(IDLE_MS);
  const [none, many] = servers.map((server, nth) => processorTime(server) - before[nth]!);
  const share = (many! - none!) / IDLE_MS;
  return [
    {
      work: `Server CPU in an idle minute, ${ROUTINES} routines against none`,
      result: `${times(many! / none!)}: ${many!.toFixed(1)} ms against ${none!.toFixed(1)} ms, or ${percent(share)} of a core more`,
      target: '≤ 0.1% of a core',
      isMet: share <= 0.001,
    },
  ];
};
