import { execFile, execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { CACHE } from '../../scripts/model-servers.js';
import { callToolAt } from '../support/read-file';
import { duration, interleave, timed, times, type Benchmark } from './report';

const OPENPYXL = 'openpyxl==3.1.5';
/** Each prints its own time, which leaves out the start of Python. */
const SCRIPT = `
import sys, time, openpyxl
work, path = sys.argv[1:]
start = time.perf_counter()
if work == 'edit':
    book = openpyxl.load_workbook(path)
    book.active['B2'] = 7
else:
    book = openpyxl.Workbook(write_only=work == 'long')
    sheet = book.active or book.create_sheet('Sheet')
    for n in range(1, 100_001 if work == 'long' else 5001):
        row = [f'Order {n}', n, n % 97, ['North', 'South', 'East'][n % 3]]
        formulas = [f'=B{n}*C{n}', f'=ROUND(E{n}*0.2,2)', f'=IF(E{n}>900,"High","Low")', f'=VLOOKUP(C{n}+1,$B$1:$D$97,3,FALSE)']
        sheet.append(row + ([n / 8, 'Paid'] if work == 'long' else formulas))
book.save(path)
print((time.perf_counter() - start) * 1000)`;

export const calculating: Benchmark = async (scope, rounds) => {
  const folder = join(CACHE, 'openpyxl');
  if (!existsSync(folder)) execFileSync('python3', ['-m', 'venv', folder]);
  execFileSync(join(folder, 'bin/pip'), ['install', '--quiet', OPENPYXL], { stdio: 'ignore' });
  const server = await scope.server();
  const openpyxl = async (work: string, name: string) => {
    const args = ['-c', SCRIPT, work, server.pathOf(name)];
    return Number((await promisify(execFile)(join(folder, 'bin/python'), args)).stdout);
  };
  const call = (tool: string, input: object, expected: string) =>
    timed(async () => {
      const { text } = await callToolAt(server, tool, input);
      if (!text.includes(expected)) throw new Error(text);
    });

  await openpyxl('formulas', 'made');
  writeFileSync(server.pathOf('made.gz'), gzipSync(readFileSync(server.pathOf('made'))));
  // Each file differs from every other, or it would be taken for a copy and left alone.
  let count = 0;
  const step = (extension: string, expected: string) => () => {
    const name = `${count++}${extension}`;
    const command = `gunzip -c made.gz | head -c -2 > ${name}; printf '\\4\\0%04d' ${count} >> ${name}`;
    return call('ExecuteCommand', { command }, expected);
  };
  const withWorkbook = step('.xlsx', 'Calculated 20,000 formulas');
  await withWorkbook();
  const writing = await interleave(rounds, {
    openpyxl: () => openpyxl('formulas', 'made'),
    withWorkbook,
    without: step('.bin', 'Exit code: 0'),
  });

  await openpyxl('long', 'long.xlsx');
  const editing = await interleave(rounds, {
    openpyxl: () => openpyxl('edit', 'long.xlsx'),
    holdall: () =>
      call(
        'EditCells',
        { path: 'long.xlsx', cells: [{ cell: 'B2', value: count++ }] },
        'Set 1 cell',
      ),
  });

  const added = writing.withWorkbook - writing.without;
  return [
    {
      work: "What calculating 20,000 formulas adds to a step, against openpyxl's writing them",
      result: `${times(added / writing.openpyxl)} (${duration(added)} against ${duration(writing.openpyxl)})`,
      target: '≤ 1×',
      isMet: added <= writing.openpyxl,
    },
    {
      work: "EditCells on 100,000 rows, against openpyxl's load and save",
      result: `${times(editing.openpyxl / editing.holdall)} faster (${duration(editing.holdall)} against ${duration(editing.openpyxl)})`,
      target: '≥ 3×',
      isMet: editing.openpyxl >= 3 * editing.holdall,
    },
  ];
};
