import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toMarkdown } from '@firecrawl/anydoc';
import { pdfOf } from '../support/documents';
import { OFFICE_SAMPLES } from '../support/documents/office-samples';
import { row, xlsx } from '../support/documents/open-xml';
import { PDF_SAMPLES } from '../support/documents/pdf-samples';
import { faultsOf } from '../support/documents/sample';
import { readFileAt } from '../support/read-file';
import { startPython } from './python';
import { interleave, median, timed, times, type Benchmark, type Row } from './report';
import type { Scope } from './scope';

const MARKITDOWN = 'markitdown[docx,pdf,pptx,xlsx,xls,outlook]==0.1.10';
/** markitdown takes minutes for a large document, and this is enough to show the order. */
const PATIENCE_MS = 15_000;
const CONVERT = `
import json, signal, sys
from markitdown import MarkItDown
reader = MarkItDown()
signal.signal(signal.SIGALRM, signal.default_int_handler)
for path in sys.stdin:
    signal.alarm(${PATIENCE_MS / 1000})
    try: text = reader.convert_local(path.strip()).markdown
    except BaseException: text = ''
    signal.alarm(0)
    print(json.dumps(text), flush=True)`;
const WARMING_READS = 5;
const LATER_TIMES = 3;

const WORDS =
  'the river rose over low fields and village moved its cattle to a hill before night'.split(' ');
const wordsFrom = (start: number, count: number) =>
  Array.from(
    { length: count },
    (_, n) => WORDS[(start * 7 + n * (1 + (start % 5))) % WORDS.length],
  ).join(' ');

/** `seed` makes each file new to the cache. */
function report(pages: number, seed: number) {
  const page = (number: number) => Array.from({ length: 45 }, (_, n) => wordsFrom(number + n, 16));
  return pdfOf([...Array.from({ length: pages - 1 }, (_, n) => page(n)), [`The end ${seed}`]]);
}

/** Eight columns, with shared strings as Excel writes them. */
function orders(count: number, seed: number) {
  const strings = Array.from({ length: 200 }, (_, n) => `<si><t>${wordsFrom(n, 2)} ${n}</t></si>`);
  const text = (n: number): [string, string] => ['t="s"', `<v>${n % strings.length}</v>`];
  const styled = (style: number, value: number): [string, string] => [
    `s="${style}"`,
    `<v>${value}</v>`,
  ];
  const rows = Array.from({ length: count - 1 }, (_, n) =>
    row(n + 1, [
      n,
      styled(1, 45_000 + (n % 900)),
      text(n),
      text(n * 7),
      n % 9,
      styled(2, ((n * 7919) % 1e6) / 100),
      ((n * 31) % 997) / 8,
      text(n * 3),
    ]),
  );
  const sheet = { rows: rows.join('') + row(count, [`The end ${seed}`]) };
  return xlsx(
    { Orders: sheet },
    { formats: ['yyyy-mm-dd', '#,##0.00'], strings: strings.join('') },
  );
}

const KINDS = [
  { name: 'A 10-page PDF', extension: 'pdf', make: report, size: 10, most: 5 },
  { name: 'A 1,000-row workbook', extension: 'xlsx', make: orders, size: 1000, most: 5 },
  { name: 'A 1,000-page PDF', extension: 'pdf', make: report, size: 1000, most: 2 },
  { name: 'A 100,000-row workbook', extension: 'xlsx', make: orders, size: 100_000, most: 2 },
];

/** Holdall's times include the call over MCP. The files are in $TMPDIR, where nothing reads ahead. */
async function setUp(scope: Scope) {
  const server = await scope.server();
  const folder = join(server.dir, '.agents/sandbox/scratch/tmp');
  mkdirSync(folder, { recursive: true });
  return {
    holdall: async (path: string, lines = {}) =>
      (await readFileAt(server, { path, ...lines })).text,
    markitdown: startPython(scope, 'markitdown', [MARKITDOWN], CONVERT),
    save(name: string, content: Buffer | string) {
      writeFileSync(join(folder, name), content);
      return join(folder, name);
    },
  };
}

const ms = (time: number) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;

export const documentSpeed: Benchmark = async (scope, rounds) => {
  const { holdall, markitdown, save } = await setUp(scope);
  const rows: Row[] = [];
  let seed = 0;
  for (const { name, extension, make, size, most } of KINDS) {
    const isLarge = most === 2;
    let path = '';
    const renew = async () => void (path = save(`file.${extension}`, make(size, ++seed)));
    for (let count = 0; count < (isLarge ? 0 : WARMING_READS); count++) {
      await renew();
      const time = await timed(() => holdall(path));
      if (count === 0)
        rows.push({ work: `${name}, when its reader is not yet loaded`, result: ms(time) });
      await Promise.all([toMarkdown(path), markitdown(path)]);
    }
    const first = await interleave(
      rounds,
      { holdall: () => timed(() => holdall(path)), anydoc: () => timed(() => toMarkdown(path)) },
      renew,
    );
    const pythons = [];
    for (let count = 0; count < (isLarge ? 1 : rounds); count++)
      pythons.push(await timed(() => markitdown(path)));
    const python = median(pythons);

    const text = await wholeText(holdall, path);
    if (!text.includes(`The end ${seed}`)) throw new Error(`${name} was not read to its end`);
    const [plain, end] = [save('file.txt', text), { startLine: text.split('\n').length - 100 }];
    const later = await interleave(4 * rounds, {
      document: () => timed(() => holdall(path, end)),
      text: () => timed(() => holdall(plain, end)),
    });
    rows.push(
      {
        work: `${name}, first read, against anydoc and markitdown`,
        result: `${times(first.holdall / first.anydoc)} (${ms(first.holdall)} against ${ms(first.anydoc)} and ${python >= PATIENCE_MS ? `over ${ms(PATIENCE_MS)}` : ms(python)})`,
        target: `≤ ${most}×, and faster than markitdown`,
        isMet: first.holdall <= most * first.anydoc && first.holdall < python,
      },
      {
        work: `${name}, its last 100 lines again, against a text file's`,
        result: `${times(later.document / later.text)} (${ms(later.document)} against ${ms(later.text)})`,
        target: `≤ ${LATER_TIMES}×`,
        isMet: later.document <= LATER_TIMES * later.text,
      },
    );
  }
  return rows;
};

export async function wholeText(
  read: (path: string, lines: object) => Promise<string>,
  path: string,
) {
  let whole = '';
  for (let startLine = 1; startLine > 0;) {
    const text = await read(path, { startLine });
    startLine = Number(/startLine=(\d+)/.exec(text)?.[1] ?? 0);
    whole += text.replace(/\[Lines \d+-.*$/, '');
  }
  return whole;
}

export const documentsRight: Benchmark = async (scope) => {
  const { holdall, markitdown, save } = await setUp(scope);
  const samples = [...OFFICE_SAMPLES, ...PDF_SAMPLES];
  const rows: Row[] = [];
  for (const [name, read] of Object.entries({ Holdall: holdall, anydoc: toMarkdown, markitdown })) {
    const wrong: string[] = [];
    for (const sample of samples) {
      const text = await read(save(sample.name, sample.make())).catch(() => '');
      if (faultsOf(sample, text).length > 0) wrong.push(sample.name);
    }
    console.error(`  ${name} misreads: ${wrong.join(' ') || 'none'}`);
    rows.push({
      work: `Test documents that ${name} reads right`,
      result: `${samples.length - wrong.length} of ${samples.length}`,
    });
  }
  return rows;
};
