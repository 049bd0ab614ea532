import { newId } from '#protocol/schema';
import type { SearchResults } from '#protocol/search/results';
import { setTimeout as sleep } from 'node:timers/promises';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf } from '../../server/storage/layout';
import { ScriptedModel } from '../support/model/server';
import { fill } from './large-workspace';
import { duration, interleave, timed, times, type Benchmark } from './report';
import type { Scope } from './scope';

const OTHER_FILES = 20_000;
const IN_A_ROW = 5;
const MOST_TIMES = 1.2;
/** Every one of the other files holds the word that is searched for. */
const CALLS = [
  { name: 'SearchFiles', input: { pattern: 'note' } },
  { name: 'ReadFile', input: { path: 'note-1.txt' } },
  { name: 'ExecuteCommand', input: { command: 'cat note-*.txt >all.md' } },
  { name: 'WriteFile', input: { path: 'summary.md', content: 'Twenty notes' } },
];

/** Gives a function that times turns in a project of 20 files, once all is indexed. */
async function projectBeside(scope: Scope, model: ScriptedModel, others: number) {
  const dir = scope.folder();
  const { workspace } = layoutOf(dir);
  mkdirSync(join(workspace, 'Acme'), { recursive: true });
  for (let n = 0; n < 20; n++) writeFileSync(join(workspace, `Acme/note-${n}.txt`), `Note ${n}\n`);
  fill(workspace, others);
  const server = await scope.server({ dir, env: model.env('anthropic') });
  await server.json('PUT', '/api/projects/acme', { name: 'Acme', folder: 'Acme' });
  while ((await server.json<SearchResults>('GET', '/api/search?q=x')).pending) await sleep(1000);

  async function turn() {
    model.script({ calls: CALLS }, 'Done');
    const body = { projectId: 'acme', text: 'Sum up the notes' };
    await server.json('POST', `/api/conversations/${newId()}/messages?wait`, body);
    const results = model.requests.at(-1)!.results.join();
    if (!/note-7.txt:1.*Exit code: 0.*summary.md/s.test(results)) throw new Error(results);
  }
  await turn();
  return async () => {
    let total = 0;
    for (let count = 0; count < IN_A_ROW; count++) total += await timed(turn);
    return total / IN_A_ROW;
  };
}

export const projectTurn: Benchmark = async (scope, rounds) => {
  const model = await ScriptedModel.start();
  scope.defer(() => model.close());
  const ms = await interleave(rounds, {
    beside: await projectBeside(scope, model, OTHER_FILES),
    alone: await projectBeside(scope, model, 0),
  });
  return [
    {
      work: 'A turn in a small project beside 20,000 other files, against beside none',
      result: `${times(ms.beside / ms.alone)} (${duration(ms.beside)} against ${duration(ms.alone)})`,
      target: `≤ ${MOST_TIMES}×`,
      isMet: ms.beside / ms.alone <= MOST_TIMES,
    },
  ];
};
