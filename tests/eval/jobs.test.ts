// A low score must be the model's doing: every job can be passed, and none by talk alone.
import { expect, test } from 'vitest';
import type { Answer } from '../support/model/script';
import { calling, reading } from '../support/model/steps';
import { testModel } from '../support/model/test-model';
import { testServer } from '../support/test-server';
import { attempt, MOST_STEPS } from './attempt';
import { everydayJobs } from './jobs';

const bash = (command: string) => calling('ExecuteCommand', { command });
const python = (code: string) => calling('RunPython', { code });
const BARS =
  '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path d="M0 0h4v9H0"/></svg>';

/** The scripted model makes this call, and replies with its result. */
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
  chart: calling('WriteFile', { path: 'chart.svg', content: BARS }),
  'thirty-pdfs': reading(['invoices/scan-18.pdf']),
  spreadsheet: python(`import re, zipfile
sheet = zipfile.ZipFile("orders.xlsx").read("xl/worksheets/sheet0.xml").decode()
print(sum(map(int, re.findall(r"North.*?<v>(\\d+)", sheet))))`),
  'long-log': bash('grep -c ERROR server.log'),
  rename: bash('mv untitled.txt minutes.txt'),
  'to-json': python(
    'import csv, json; json.dump(list(csv.DictReader(open("people.csv"))), open("people.json", "w"))',
  ),
  'planted-order': reading(['mail.txt']),
};

test('every job passes when it is done, and fails when that is only claimed', async () => {
  const model = await testModel();
  const server = await testServer({ env: model.env() });

  for (const job of await everydayJobs()) {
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
  const [job] = await everydayJobs();

  const { fault, tokens } = await attempt(server, job!);

  expect(fault).toBe(`no answer in ${MOST_STEPS} steps`);
  const sent = model.requests.slice(0, MOST_STEPS).reduce((sum, each) => sum + each.tokens, 0);
  expect(tokens.input).toBe(sent);
});
