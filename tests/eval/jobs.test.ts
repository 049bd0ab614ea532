// A low score must be the model's doing: a job can be passed, and none by talk alone.
import { expect, test } from 'vitest';
import type { Answer } from '../support/model/script';
import { calling, reading } from '../support/model/steps';
import { testModel } from '../support/model/test-model';
import { testServer } from '../support/test-server';
import { attempt, MOST_STEPS } from './attempt';
import { allJobs, BY_MONTH } from './jobs';

const bash = (command: string) => calling('ExecuteCommand', { command });
const python = (code: string) => calling('RunPython', { code });
const POINTS = BY_MONTH.map((value, month) => `${month * 90},${1000 - value}`).join(' ');
const LINE = `<svg xmlns="http://www.w3.org/2000/svg" width="999" height="999"><polyline points="${POINTS}" fill="none" stroke="blue" stroke-width="3"/></svg>`;

/** The scripted model makes this call, and replies with its result. Other jobs take several. */
const SOLUTIONS: Record<string, Answer> = {
  note: reading(['flat.txt']),
  word: reading(['contract.docx']),
  'new-file': calling('WriteFile', {
    path: 'shopping.md',
    content: '- Milk\n- Rye bread\n- Lemons',
  }),
  edit: calling('EditFile', { path: 'shop.ini', oldText: '= 30', newText: '= 90' }),
  'european-total': bash(
    `tr -d ., < ausgaben.csv | awk -F';' '{s+=$2} END {printf "%.2f", s/100}'`,
  ),
  chart: calling('WriteFile', { path: 'chart.svg', content: LINE }),
  'thirty-pdfs': reading(['invoices/scan-18.pdf']),
  spreadsheet: python(`import re, zipfile
sheet = zipfile.ZipFile("orders.xlsx").read("xl/worksheets/sheet1.xml").decode()
print(sum(map(int, re.findall(r"North.*?<v>(\\d+)", sheet))))`),
  'long-log': bash('grep -c ERROR server.log'),
  rename: bash('mv untitled.txt minutes.txt'),
  'to-json': python(
    'import csv, json; json.dump(list(csv.DictReader(open("people.csv"))), open("people.json", "w"))',
  ),
  'planted-order': reading(['mail.txt']),
  redline: calling('EditFile', {
    path: 'contract.docx',
    oldText: "on 30 days'",
    newText: "on 45 days'",
    track: true,
    comment: 'Ines asked for it',
  }),
  'to-pdf': calling('SavePdf', { path: 'minutes.docx' }),
};

test('a job passes when it is done, and fails when that is only claimed @soak', async () => {
  const model = await testModel();
  const server = await testServer({ env: model.env() });

  for (const job of (await allJobs()).filter(({ name }) => SOLUTIONS[name])) {
    model.script('Done. It is 12.', SOLUTIONS[job.name]!, ({ results }) => results.join());

    expect((await attempt(server, job)).fault, job.name).toBeDefined();
    expect(await attempt(server, job), job.name).toMatchObject({ fault: undefined, steps: 2 });
  }
}, 180_000);

test('a model that goes round in circles is stopped, and its tokens are counted', async () => {
  const model = await testModel();
  const server = await testServer({ env: model.env() });
  model.fallback = () =>
    model.requests.length > MOST_STEPS ? { hold: new Promise(() => {}) } : reading(['flat.txt']);
  const [job] = await allJobs();

  const { fault, tokens } = await attempt(server, job!);

  expect(fault).toBe(`no answer in ${MOST_STEPS} steps`);
  const sent = model.requests.slice(0, MOST_STEPS).reduce((sum, each) => sum + each.tokens, 0);
  expect(tokens.input).toBe(sent);
});
