import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from '../../scripts/model-servers.js';
import { readFileAt } from '../support/read-file';
import { wholeText } from './documents';
import type { Benchmark, Row } from './report';
import { overall, pairsInMarkdown, pairsInTruth, scoreOf } from './table-score';

const LITEPARSE = 'liteparse==2.18.0';
const CONVERT = `
import json, sys
from liteparse import LiteParse
reader = LiteParse(ocr_enabled=False, output_format='markdown', quiet=True)
print(json.dumps([reader.parse(path).text for path in sys.argv[1:]]))`;
const TARGET = 0.88;

function liteparse(paths: string[]) {
  const folder = join(CACHE, 'liteparse');
  if (!existsSync(folder)) execFileSync('python3', ['-m', 'venv', folder]);
  execFileSync(join(folder, 'bin/pip'), ['install', '--quiet', LITEPARSE]);
  const args = ['-c', CONVERT, ...paths];
  const json = execFileSync(join(folder, 'bin/python'), args, { maxBuffer: 1e8 });
  return JSON.parse(String(json)) as string[];
}

/** HOLDALL_BENCH_ICDAR is the folder `icdar2013-dataset` of tabulapdf/tabula-java. */
export const pdfTables: Benchmark = async (scope) => {
  const data = process.env.HOLDALL_BENCH_ICDAR;
  if (!data) return [{ work: 'ICDAR 2013 tables', result: 'Not run: set HOLDALL_BENCH_ICDAR' }];
  const server = await scope.server();
  const scratch = join(server.dir, '.agents/sandbox/scratch/tmp');
  mkdirSync(scratch, { recursive: true });
  const read = async (path: string, lines: object) =>
    (await readFileAt(server, { path, ...lines })).text;

  const rows: Row[] = [];
  for (const set of ['eu', 'us']) {
    const folder = join(data, `competition-dataset-${set}`);
    const names = readdirSync(folder).filter((name) => name.endsWith('.pdf'));
    const truths = names.map((name) =>
      pairsInTruth(readFileSync(join(folder, name.replace('.pdf', '-str.xml')), 'utf8')),
    );
    const scored = (texts: string[]) =>
      overall(texts.map((text, at) => scoreOf(pairsInMarkdown(text), truths[at]!)));
    const texts = [];
    for (const name of names) {
      copyFileSync(join(folder, name), join(scratch, name));
      texts.push(await wholeText(read, join(scratch, name)));
    }
    const ours = scored(texts);
    const theirs = scored(liteparse(names.map((name) => join(folder, name))));
    const shown = ({ f1, precision, recall }: typeof ours) =>
      `${f1.toFixed(3)} (precision ${precision.toFixed(3)}, recall ${recall.toFixed(3)})`;
    rows.push({
      work: `F1 on the ${names.length} ${set.toUpperCase()} documents of ICDAR 2013, against liteparse`,
      result: `${shown(ours)} against ${shown(theirs)}`,
      ...(set === 'us' && { target: `≥ ${TARGET}`, isMet: ours.f1 >= TARGET }),
    });
  }
  return rows;
};
