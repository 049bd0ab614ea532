import { mkdirSync, writeFileSync } from 'node:fs';
import type { FileDiff, FileHistory } from '#protocol/history';
import { row, xlsx } from '../support/documents/open-xml';
import { duration, interleave, timed, times, type Benchmark } from './report';

/** `seed` makes each file new to the cache. */
function orders(seed: number, price: number) {
  const rows = Array.from({ length: 100_000 }, (_, at) => {
    const [n, each] = [at + 1, at === 50_000 ? price : at % 97];
    const cost: [string, string] = ['', `<f>B${n}*C${n}</f><v>${n * each}</v>`];
    return row(n, [
      `Order ${at || seed}`,
      n,
      each,
      ['North', 'South', 'East'][at % 3]!,
      cost,
      'Paid',
    ]);
  });
  return xlsx({ Orders: { rows: rows.join('') } });
}

export const diffs: Benchmark = async (scope, rounds) => {
  const server = await scope.server();
  mkdirSync(server.pathOf('.venv'));
  let count = 0;
  /** In a folder that is not read ahead, as that would fill the cache. */
  async function versionsOf(file: string, ...contents: (Buffer | string)[]) {
    const [name, ids] = [`.venv/${file}`, [] as string[]];
    for (const content of contents) {
      writeFileSync(server.pathOf(name), content);
      ids.push(
        (await server.json<FileHistory>('GET', `/api/history?path=${name}`)).versions[0]!.id,
      );
    }
    return ids;
  }
  const workbooks = () => versionsOf(`${++count}.xlsx`, orders(count, 1), orders(count, 2));
  const diff = ([from, to]: string[], expected: string) =>
    timed(async () => {
      const answer = JSON.stringify(
        await server.json<FileDiff>('GET', `/api/history/${to}/diff?from=${from}`),
      );
      if (!answer.includes(expected)) throw new Error(answer.slice(0, 500));
    });

  const { reading, comparing } = await interleave(rounds, {
    async reading() {
      const ids = await workbooks();
      return timed(async () => {
        for (const id of ids)
          await (await server.fetch(`/api/workspace/document?version=${id}`)).text();
      });
    },
    comparing: async () => diff(await workbooks(), '"cell":"C50001"'),
  });
  const lines = Array.from(
    { length: 1e6 },
    (_, n) => `${n},Order ${n % 997},North,${n % 97},2026-03-01,Paid by card\n`,
  ).join('');
  const text = await diff(
    await versionsOf('export.csv', lines, lines.replace('\n500000,', '\nchanged,')),
    '+changed',
  );
  return [
    {
      work: 'The diff of one cell in 100,000 rows, against the first read of both versions',
      result: `${times(comparing / reading)} (${duration(comparing)} against ${duration(reading)})`,
      target: '≤ 1.5×',
      isMet: comparing <= 1.5 * reading,
    },
    {
      work: `The diff of one line in ${Math.round(lines.length / 1e6)} MB of CSV`,
      result: duration(text),
    },
  ];
};
