import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { HistoryUse } from '#protocol/history';
import { layoutOf } from '../../server/storage/layout';
import { fill } from './large-workspace';
import { duration, interleave, timed, times, type Benchmark } from './report';
import { Scope } from './scope';

const FILES = 100_000;
const MOST_TIMES = 3;

/** Both start with the tree in the page cache and nothing waiting to be written. */
export const firstCheckpoint: Benchmark = async (scope, rounds) => {
  const dir = scope.folder();
  const { workspace, state } = layoutOf(dir);
  fill(workspace, FILES);

  const checkpoint = () =>
    Scope.run(async (lap) => {
      rmSync(state, { recursive: true, force: true });
      execFileSync('sync');
      const server = await lap.server({ dir });
      const url = '/api/conversations/first/messages?wait';
      const elapsed = await timed(() => server.json('POST', url, { text: '!true' }));
      const { bytes, uncopied } = await server.json<HistoryUse>('GET', '/api/settings/history');
      if (bytes < FILES || uncopied.files > 0) throw new Error('Not every file was copied');
      return elapsed;
    });
  // The copies stay to the end: ext4 is slow to make files where it has just removed many.
  const copy = () => {
    const target = join(scope.folder(), 'copy');
    execFileSync('sync');
    return timed(() => Promise.resolve(execFileSync('cp', ['-a', workspace, target])));
  };

  const ms = await interleave(rounds, { checkpoint, copy });
  return [
    {
      work: 'The first turn with 100,000 small files, which copies them all, against `cp -a`',
      result: `${times(ms.checkpoint / ms.copy)} (${duration(ms.checkpoint)} against ${duration(ms.copy)})`,
      target: `≤ ${MOST_TIMES}×`,
      isMet: ms.checkpoint / ms.copy <= MOST_TIMES,
    },
  ];
};
