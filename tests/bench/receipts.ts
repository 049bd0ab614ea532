// The receipts of ICDAR 2019's SROIE task, from the `data` folder of zzzDavid/ICDAR-2019-SROIE.
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readFileAt } from '../support/read-file';
import { startPython } from './python';
import { duration, percent, timed, times, type Benchmark } from './report';

/** Those below 300 are for development. */
const NUMBERS = Array.from({ length: 30 }, (_, at) => 300 + 10 * at);
const RAPID_OCR = `
import json, sys
from rapidocr import RapidOCR
threads = {f'EngineConfig.onnxruntime.{kind}_op_num_threads': 1 for kind in ('intra', 'inter')}
reader = RapidOCR(params=threads)
for path in sys.stdin:
    print(json.dumps('\\n'.join(reader(path.strip()).txts or [])), flush=True)`;

const squeezed = (text: string) => text.replace(/\s/g, '').toLowerCase();

export const receipts: Benchmark = async (scope) => {
  const data = process.env.HOLDALL_BENCH_SROIE;
  if (!data) return [{ work: 'Receipts', result: 'not run: set HOLDALL_BENCH_SROIE' }];
  const server = await scope.server();
  // Nothing reads ahead in $TMPDIR.
  const folder = join(server.dir, '.agents/sandbox/scratch/tmp');
  mkdirSync(folder, { recursive: true });
  const [holdall, rapid] = [
    async (path: string) => (await readFileAt(server, { path })).text,
    startPython(scope, 'rapidocr', ['rapidocr~=3.10.0', 'onnxruntime'], RAPID_OCR),
  ].map((read) => ({ read, found: 0, ms: 0 }));
  let count = 0;
  for (const name of ['000', ...NUMBERS]) {
    const path = join(folder, `${name}.jpg`);
    copyFileSync(join(data, `img/${name}.jpg`), path);
    const key = JSON.parse(readFileSync(join(data, `key/${name}.json`), 'utf8')) as object;
    const fields = Object.values(key).map(squeezed).filter(Boolean);
    for (const reader of [holdall!, rapid!]) {
      let text = '';
      const ms = await timed(async () => (text = squeezed(await reader.read(path))));
      // The first only warms them up.
      if (name === '000') continue;
      reader.ms += ms;
      reader.found += fields.filter((field) => text.includes(field)).length;
    }
    if (name !== '000') count += fields.length;
    console.error(`  ${name}: ${holdall!.found} and ${rapid!.found} of ${count}`);
  }
  const [ours, theirs] = [holdall!, rapid!].map(({ found, ms }) => ({
    share: `${percent(found / count)} (${found} of ${count})`,
    time: duration(ms / NUMBERS.length),
  }));
  return [
    {
      work: 'Fields found on receipts, against RapidOCR',
      result: `${ours!.share} against ${theirs!.share}`,
      target: '≥ 93%',
      isMet: holdall!.found >= 0.93 * count,
    },
    {
      work: 'OCR of a receipt, against RapidOCR on one thread',
      result: `${times(holdall!.ms / rapid!.ms)} (${ours!.time} against ${theirs!.time})`,
      target: '≤ 1×',
      isMet: holdall!.ms <= rapid!.ms,
    },
  ];
};
