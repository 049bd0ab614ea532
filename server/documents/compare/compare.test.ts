import { expect, test } from 'vitest';
import { docx, pptx, row, shape, xlsx } from '../../../tests/support/documents/open-xml';
import { readOffice } from '../office/read-office';
import { compare } from './compare';
import { inventoryOf } from './inventory';

type Value = string | number;

function compared(as: 'text' | 'markdown', before: string, after: string, looks?: string[][]) {
  return compare(Buffer.from(before + after), { as, oldBytes: Buffer.byteLength(before), looks });
}

async function documents(...files: (Buffer | Promise<Buffer>)[]) {
  const all = await Promise.all(files.map(async (file) => file));
  const [before, after] = await Promise.all(all.map((bytes) => readOffice(bytes, '')));
  const inventories = await Promise.all(all.map((bytes) => inventoryOf(bytes, '.pptx', true)));
  const looks = inventories.map(({ looks }) => looks!.slides);
  const diff = compared('markdown', before!.markdown, after!.markdown, looks);
  if (diff.kind !== 'document') throw new Error(diff.kind);
  return diff;
}

/** The reader calculates the formulas. */
const rowsOf = (rows: Value[][]) =>
  rows
    .map((values, at) =>
      row(
        at + 1,
        values.map((value) =>
          /^=/.test(`${value}`) ? ['', `<f>${`${value}`.slice(1)}</f>`] : value,
        ),
      ),
    )
    .join('');
const book = (sheets: Record<string, Value[][]>) =>
  xlsx(
    Object.fromEntries(
      Object.entries(sheets).map(([name, rows]) => [name, { rows: rowsOf(rows) }]),
    ),
  );
const cellsOf = async (...files: (Buffer | Promise<Buffer>)[]) =>
  (await documents(...files)).cells.map(
    ({ sheet, cell = '', change, before, after }) =>
      `${sheet}!${cell} ${change}: ${before} > ${after}`,
  );

const HEAD = ['Item', 'Count', 'Price', 'Cost'];
const plan = (items: Value[][]) => [
  HEAD,
  ...items.map((item, at) => [...item, `=B${at + 2}*C${at + 2}`]),
  ['Total', '', '', `=SUM(D2:D${items.length + 1})`],
];
const [TEA, JAM, OIL] = [
  ['Tea', 2, 3],
  ['Jam', 1, 4],
  ['Oil', 5, 2],
];
const budget = (items: Value[][], name = 'Plan') =>
  book({ [name]: plan(items), Summary: [['All', `='${name}'!$D$${items.length + 2}`]] });

test('an edit is told from the results that followed, and comes first', async () => {
  expect(await cellsOf(budget([TEA, JAM]), budget([TEA, ['Jam', 2, 4]]))).toEqual([
    'Plan!B3 edited: 1 > 2',
    'Plan!D3 result: 4 > 8',
    'Plan!D4 result: 10 > 14',
    'Summary!B1 result: 10 > 14',
  ]);
});

test('an inserted or deleted row is one change, though formulas moved with it', async () => {
  expect(await cellsOf(budget([TEA, OIL]), budget([TEA, JAM, ['Oil', 5, 3]]))).toEqual([
    'Plan!3:3 added:  > Jam · 1 · 4 · 4 [=B3*C3]',
    'Plan!C4 edited: 2 > 3',
    'Plan!D4 result: 10 > 15',
    'Plan!D5 result: 16 > 25',
    'Summary!B1 result: 16 > 25',
  ]);
  expect((await cellsOf(budget([TEA, JAM, OIL]), budget([TEA, JAM]))).slice(0, 2)).toEqual([
    'Plan!4:4 removed: Oil · 5 · 2 · 10 [=B4*C4] > ',
    'Plan!D4 result: 20 > 10',
  ]);
});

test('sorted rows read as moved, and hide no edit among them', async () => {
  const sorted = await documents(budget([TEA, JAM, OIL]), budget([JAM, OIL, TEA]));
  expect(sorted.cells).toMatchObject([
    { cell: '4:4', change: 'moved', from: 2, after: 'Tea · 2 · 3' },
  ]);

  const items = Array.from({ length: 600 }, (_, nth) => [`Item ${nth}`, nth, 2]);
  const reversed = items.toReversed().with(9, ['Item 590', 590, 3]);
  const cells = await cellsOf(budget(items), budget(reversed));
  expect(cells.filter((cell) => !cell.includes(' moved: '))).toEqual([
    'Plan!C11 edited: 2 > 3',
    'Plan!D11 result: 1180 > 1770',
    'Plan!D602 result: 359400 > 359990',
    'Summary!B1 result: 359400 > 359990',
  ]);
});

test('text that becomes the same number shows, and so does the reverse', async () => {
  const codes = (...values: Value[]) => book({ S: values.map((value, nth) => [`r${nth}`, value]) });
  expect(await cellsOf(codes('1', '2', '3', 4), codes('1', 2, '3', '4'))).toEqual([
    'S!B2 edited: 2 (text) > 2',
    'S!B4 edited: 4 > 4 (text)',
  ]);
});

test('a comment reads as who said what, without brackets', async () => {
  const text = (words: string) => `<w:r><w:t>${words}</w:t></w:r>`;
  const body = `<w:p>${text('Pay soon')}<w:r><w:commentReference w:id="1"/></w:r></w:p>`;
  const said = `<w:p>${text('When [exactly]?')}</w:p><w:p>${text('Ask Ann')}</w:p>`;
  const comments = `<w:comment w:id="1" w:author="Bo">${said}</w:comment>`;
  const { passages } = await documents(docx(body), docx(body, { comments }));
  expect(passages).toMatchObject([
    { before: '', after: 'Comment by Bo: When [exactly]?\nAsk Ann' },
  ]);
});

test('so is an inserted column, a renamed sheet and a removed one', async () => {
  const before = book({
    A: [
      ['Item', 'Price', 'Twice'],
      ['Tea', 3, '=B2*2'],
    ],
    Old: [['x', 'y']],
  });
  const after = book({
    A: [
      ['Item', 'Shop', 'Price', 'Twice'],
      ['Tea', 'Corner', 3, '=C2*2'],
    ],
  });
  expect(await cellsOf(before, after)).toEqual([
    'Old! removed: Old > ',
    'Old!1:1 removed: x · y > ',
    'A!B:B added:  > Shop · Corner',
  ]);
  expect(await cellsOf(budget([TEA]), budget([TEA], 'Q1 plan'))).toEqual([
    'Q1 plan! edited: Plan > Q1 plan',
  ]);
});

test('a formula that gave way to its own result is an edit, as is a hidden row', async () => {
  const sheet = (second: [string, string], attributes = '') =>
    xlsx({ S: { rows: row(1, [2, second], attributes) } });
  expect(
    await cellsOf(sheet(['', '<f>A1*2</f><v>4</v>']), sheet(['', '<v>4</v>'], 'hidden="1"')),
  ).toEqual(['S!1:1 edited: shown > hidden', 'S!B1 edited: 4 [=A1*2] > 4']);
});

test('cells among empty or equal rows, and past the end, keep their addresses', async () => {
  const before = book({ S: [['Top'], [], [], [0], [0], [0], ['End']] });
  const after = book({ S: [['Top'], ['New'], [], [7], [0], [0], ['End'], [], ['', 'Far']] });
  expect(await cellsOf(before, after)).toEqual([
    'S!A2 edited:  > New',
    'S!A4 edited: 0 > 7',
    'S!B9 edited:  > Far',
  ]);
});

test('a Word file gives its changed paragraphs under their heading', async () => {
  const run = (text: string) => `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
  const heading = `<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr>${run('Payment')}</w:p>`;
  const text = (...paragraphs: string[]) =>
    docx(heading + paragraphs.map((one) => `<w:p>${one}</w:p>`).join(''));
  const { passages } = await documents(
    text(run('Pay within 30 days.'), run('Same.'), run('Gone.')),
    text(run('A new clause.'), run('Pay within 45 days.'), run('Same.')),
  );
  expect(passages).toEqual([
    { place: 'Payment', before: '', after: 'A new clause.' },
    { place: 'Payment', before: 'Pay within 30 days.', after: 'Pay within 45 days.' },
    { place: 'Payment', before: 'Gone.', after: '' },
  ]);
});

test('a star that is no emphasis counts, as does an apostrophe in a formula', async () => {
  expect(compared('markdown', 'Fee*\n\n5*3\n\nA **b** *c*', 'Fee\n\n53\n\nA b c')).toMatchObject({
    passages: [{ before: 'Fee*' }, { before: '5*3' }],
  });
  const said = (word: string) => book({ S: [[1, `=IF(A1=2,"${word}",0)`]] });
  expect(await cellsOf(said("it's"), said('its'))).toHaveLength(1);
});

test('words that only moved to the next line or page of a PDF are no change', () => {
  const before = '[Page 1 of 2]\n\none two\nthree four\n\n[Page 2 of 2]\n\nSame.\nRent is 5';
  const after = '[Page 1 of 2]\n\none\ntwo three\n\n[Page 2 of 2]\n\nfour\nSame.\nRent is 6';
  expect(compared('markdown', before, after)).toMatchObject({
    passages: [{ place: 'page 2', before: 'Rent is 5', after: 'Rent is 6' }],
  });
});

test('a deck gives the slides that came, went, moved or only look different', async () => {
  const slide = (title: string) => ({
    shapes: shape('title', `<a:p><a:r><a:t>${title}</a:t></a:r></a:p>`),
  });
  const shifted = { shapes: slide('Two').shapes.replace('<a:off x="0"', '<a:off x="9"') };
  const { passages } = await documents(
    pptx(['Moves', 'One', 'Two', 'Three', 'Goes', 'Four'].map(slide)),
    pptx([slide('One'), shifted, ...['Three', 'Four', 'Moves', 'Comes'].map(slide)]),
  );
  expect(passages.map(({ place }) => place)).toEqual([
    'slide 2, was slide 3',
    'slide 5, removed',
    'slide 5, was slide 1',
    'slide 6, added',
  ]);
});

test('a long list of changes is cut and says so, and a file of one long line is split', () => {
  const lines = (text: string) =>
    Array.from({ length: 30_000 }, (_, n) => `${n} ${text.repeat(40)}`).join('\n');
  expect(compared('text', lines('a'), lines('b'))).toMatchObject({ truncated: true });
  const json = (last: number) =>
    JSON.stringify([...Array.from({ length: 90_000 }, (_, id) => ({ id })), { last }]);
  expect(compared('text', json(1), json(2))).toMatchObject({
    hunks: [{ lines: expect.arrayContaining(['-{"last":1}]', '+{"last":2}]']) as string[] }],
  });
});
