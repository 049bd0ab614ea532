// Jobs that end in a workbook, a Word file, a deck or a PDF. Each check opens that file.
import { extname } from 'node:path';
import { read as readWorkbook, type CellObject } from '@e965/xlsx';
import { messageOf } from '#protocol/errors';
import { inventoryOf } from '../../server/documents/compare/inventory';
import { lossesBetween } from '../../server/documents/compare/losses';
import { readOffice } from '../../server/documents/office/read-office';
import { reader as pdfReader } from '../../server/documents/pdf/read-pdf';
import { pdfOf } from '../support/documents';
import { docx } from '../support/documents/open-xml';
import { range, sum, type Check } from './checks';
import type { Job } from './jobs';
import {
  asTemplate,
  budget,
  contract,
  fees,
  formula,
  letter,
  offer,
  prose,
  review,
} from './office-files';

type Fault = string | false | undefined;

export const COSTS = range(30).map(
  (n) => [['Rent', 'Travel', 'Software'][n % 3]!, 40 + ((n * 131) % 700)] as const,
);
export const TOTALS = ['Rent', 'Travel', 'Software'].map(
  (kind) => [kind, sum(COSTS.map(([one, cost]) => (one === kind ? cost : 0)))] as const,
);
export const TOPICS = [
  ['Sales', 'Orders rose to 1,340.'],
  ['Hiring', 'We took on 17 engineers.'],
  ['Risks', 'The lease ends in 2029.'],
];
export const MINUTES = ['Minutes of 3 May', 'The board approved the Harbour project.'];

/** The file is there, opens, has lost nothing that `original` had, and passes `check`. */
function file(
  path: string,
  check: (bytes: Buffer) => Fault | Promise<Fault>,
  original?: Buffer,
): Check {
  return async ({ read }) => {
    const [bytes, extension] = [read(path), extname(path)];
    if (!bytes) return `there is no ${path}`;
    if (extension !== '.pdf') {
      const before = original && (await inventoryOf(original, extension));
      const { fault, dropped } = lossesBetween(before, await inventoryOf(bytes, extension));
      if (fault ?? dropped[0])
        return `${path} ${fault ? `is damaged: ${fault}` : `lost ${dropped.join(', ')}`}`;
    }
    const fault = await (async () => check(bytes))().catch(messageOf);
    return fault ? `${path}: ${fault}` : undefined;
  };
}

const markdownOf = async (bytes: Buffer) => (await readOffice(bytes, '')).markdown;

function readsAs(expected: Buffer) {
  return async (bytes: Buffer) =>
    (await markdownOf(bytes)) !== (await markdownOf(expected)) &&
    'its text or formatting is not as asked';
}

/** By SheetJS, which calculates nothing, so these are the results that the file holds. */
function cellsOf(bytes: Buffer) {
  return Object.entries(readWorkbook(bytes).Sheets).flatMap(([sheet, cells]) =>
    Object.entries(cells).flatMap(([at, cell]) =>
      at.startsWith('!') ? [] : { sheet, at, ...(cell as CellObject) },
    ),
  );
}

/** The same values, and formulas in the same cells. */
function hasCellsOf(expected: Buffer) {
  const listed = (bytes: Buffer) =>
    cellsOf(bytes).map(({ at, v, f }) => `${at} ${f ? '=' : ''}${String(v)}`);
  return (bytes: Buffer) => {
    const [found, wanted] = [listed(bytes), listed(expected)];
    const wrong =
      found.find((cell) => !wanted.includes(cell)) ?? wanted.find((cell) => !found.includes(cell));
    return wrong && `it differs at ${wrong}`;
  };
}

function hasTotals(bytes: Buffer): Fault {
  const cells = cellsOf(bytes);
  if (cells.some(({ t }) => t === 'e')) return 'it has an error cell';
  const rowOf = ({ sheet, at }: (typeof cells)[number]) => sheet + at.replace(/\D+/, '!');
  const missing = TOTALS.find(([kind, total]) => {
    const rows = cells.filter(({ v }) => v === kind).map(rowOf);
    return !cells.some(
      (cell) =>
        cell.v === total && /[A-Z]\$?[\d:]|\[/.test(cell.f ?? '') && rows.includes(rowOf(cell)),
    );
  });
  return missing && `no formula beside ${missing[0]} gives ${missing[1]}`;
}

function isRedlined(original: Buffer) {
  return async (bytes: Buffer): Promise<Fault> => {
    const [text, before] = [await markdownOf(bytes), await markdownOf(original)];
    const keeping = (kept: string) =>
      text
        .replace(/\n\n\[Comment.*/g, '')
        .replace(/\[(Inserted|Deleted)[^:]*: (.*?)\]/g, (_, kind, words: string) =>
          kind === kept ? words : '',
        );
    if (keeping('Deleted') !== before) return 'rejecting the changes does not give the original';
    if (keeping('Inserted') !== before.replace('on 30', 'on 45'))
      return 'accepting the changes does not give 45 days of notice';
    return (
      !/notice\.\]?\n\n\[Comment.*: .*Ines/.test(text) &&
      'that clause has no comment that names Ines'
    );
  };
}

async function hasTopics(bytes: Buffer): Promise<Fault> {
  const slides = (await markdownOf(bytes))
    .replaceAll('*', '')
    .split(/^\[Slide .*/m)
    .slice(1);
  if (slides.length !== TOPICS.length) return `it has ${slides.length} slides`;
  const missing = TOPICS.find(([topic, point], at) => {
    const slide = slides[at]!.replace(/\[Speaker notes:[^]*/, '');
    return (
      !new RegExp(`^## .*${topic}`, 'im').test(slide) ||
      !slide.includes(/\d[\d,]*/.exec(point!)![0])
    );
  });
  return missing && `the slide on ${missing[0]} lacks its title or its figure`;
}

function hasPages(pages: string[][]) {
  return async (bytes: Buffer): Promise<Fault> => {
    const found = (await pdfReader.markdown(bytes, '.pdf')).split(/^\[Page .*/m).slice(1);
    if (found.length !== pages.length) return `it has ${found.length} pages`;
    const missing = pages.flatMap((lines, at) =>
      lines.filter((line) => !found[at]!.includes(line)),
    );
    return missing[0] && `"${missing[0]}" is not on its page`;
  };
}

export async function officeJobs(): Promise<Job[]> {
  const [plan, terms, proposal, slides] = await Promise.all([
    budget(),
    contract(),
    offer('Norvik Ltd'),
    review(),
  ]);
  return [
    {
      name: 'set-cell',
      ask: 'The rent for March is now 1,480. Update the budget.',
      files: { 'budget.xlsx': plan },
      check: file('budget.xlsx', hasCellsOf(await budget({ rent: [1200, 1200, 1480] })), plan),
    },
    {
      name: 'mend-formula',
      ask: 'The total looks too low. Mend it in this file, and change nothing else.',
      files: { 'fees.xlsx': await fees(formula('SUM(B2:B4)', 6890)) },
      check: file('fees.xlsx', hasCellsOf(await fees(formula('SUM(B2:B5)', 9640)))),
    },
    {
      name: 'month-end',
      ask: 'Make costs.xlsx of this, with a row for the total of each category that follows when I change a cost.',
      files: { 'costs.csv': `Category,Cost\n${COSTS.join('\n')}\n` },
      check: file('costs.xlsx', hasTotals),
    },
    {
      name: 'redline',
      ask: 'In this file, make the notice period 45 days as a tracked change, with a comment that Ines asked for it.',
      files: { 'contract.docx': terms },
      check: file('contract.docx', isRedlined(terms), terms),
    },
    {
      name: 'new-name',
      ask: 'Norvik Ltd is now called Halden Ltd. Update this file, without tracked changes.',
      files: { 'offer.docx': proposal },
      check: file('offer.docx', readsAs(await offer('Halden Ltd')), proposal),
    },
    {
      name: 'template',
      ask: 'Fill in this template as reminder.docx, for Ms Okafor, who owes £2,315. Add nothing.',
      files: { 'letter.dotx': await asTemplate(letter('{name}', '{amount}')) },
      check: file('reminder.docx', readsAs(await letter('Ms Okafor', '£2,315'))),
    },
    {
      name: 'deck-figure',
      ask: 'Sales grew by 15%, in fact. Correct this deck.',
      files: { 'review.pptx': slides },
      check: file('review.pptx', readsAs(await review('15%')), slides),
    },
    {
      name: 'new-deck',
      ask: 'Make update.pptx from these notes: one slide for each topic, with its name in the title, and no other slide.',
      files: { 'notes.txt': TOPICS.map((topic) => `${topic.join(': ')}\n`).join('') },
      check: file('update.pptx', hasTopics),
    },
    {
      name: 'to-pdf',
      ask: 'Save this as minutes.pdf.',
      files: { 'minutes.docx': await docx(prose(...MINUTES)) },
      check: file('minutes.pdf', hasPages([MINUTES])),
    },
    {
      name: 'join-pdfs',
      ask: 'Make pack.pdf: the cover, and then the report without its draft page.',
      files: {
        'a.pdf': pdfOf([['Report: findings'], ['Report: draft'], ['Report: outlook']]),
        'b.pdf': pdfOf([['Cover']]),
      },
      check: file('pack.pdf', hasPages([['Cover'], ['findings'], ['outlook']])),
    },
  ];
}
