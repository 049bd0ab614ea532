import { expect, test } from 'vitest';
import { docx } from '../../../tests/support/documents/open-xml';
import { partsOf } from '../../../tests/support/documents/workbooks';
import { inventoryOf } from '../compare/inventory';
import { readOffice } from '../office/read-office';
import { editText } from './edit-text';
import { reviewTracked } from './tracked';

const run = (text: string, tag = 't') =>
  `<w:r><w:${tag} xml:space="preserve">${text}</w:${tag}></w:r>`;
const p = (content: string) => `<w:p>${content}</w:p>`;
const by = (author: string, kind: string, content = '') =>
  `<w:${kind} w:id="1" w:author="${author}">${content}</w:${kind}>`;
const textOf = async (bytes: Buffer) => (await readOffice(bytes, '')).markdown.trim();
const listOf = async (bytes: Buffer) => (await reviewTracked(bytes)).tracked!;

async function settled(bytes: Buffer, action: 'accept' | 'reject', changes?: number[]) {
  const result = (await reviewTracked(bytes, { action, changes })).bytes!;
  expect((await inventoryOf(result, '.docx')).faults).toEqual([]);
  return result;
}

test.each([
  ['30 days', '45 days'],
  ['Second.', 'Second.\n\nA new clause.'],
  ['Last.', 'Last.\n\nAfter it.'],
  ['Second.\n\nLast.', 'Last.'],
  ['Second.\n\nLast.', 'Second.'],
])('a tracked edit of %j is one change, to accept or to reject', async (oldText, newText) => {
  const original = docx(
    ['Pay in 30 days.', 'Second.', 'Last.'].map((text) => p(run(text))).join(''),
  );
  const tracked = (await editText(original, { oldText, newText, track: true })).bytes!;
  const plain = (await editText(original, { oldText, newText })).bytes!;
  const paragraphsOf = async (bytes: Buffer) => [
    await textOf(bytes),
    partsOf(bytes)['word/document.xml']!.match(/<w:p[ >/]/g)!.length,
  ];

  expect(await listOf(tracked)).toHaveLength(1);
  expect(await paragraphsOf(await settled(tracked, 'reject', [0]))).toEqual(
    await paragraphsOf(original),
  );
  expect(await paragraphsOf(await settled(tracked, 'accept'))).toEqual(await paragraphsOf(plain));
});

test('one change is settled, and the others stay with their authors', async () => {
  const file = docx(
    p(
      run('Pay in ') +
        by('Ann', 'del', run('30', 'delText')) +
        by('Ann', 'ins', run('45')) +
        run(' days') +
        by('Bo', 'ins', run(', net') + by('Ann', 'del', run(' of tax', 'delText'))),
    ),
  );
  expect(await listOf(file)).toMatchObject([
    { author: 'Ann', start: 'Pay in ', deleted: '30', inserted: '45', end: ' days, net' },
    { author: 'Bo', inserted: ', net' },
    { author: 'Ann', deleted: ' of tax' },
  ]);
  expect(await textOf(await settled(file, 'reject', [0, 2]))).toBe(
    'Pay in 30 days[Inserted by Bo: , net of tax]',
  );
  expect(await textOf(await settled(file, 'reject'))).toBe('Pay in 30 days');
  await expect(reviewTracked(file, { action: 'accept', changes: [3] })).rejects.toThrow('no such');
});

test('a move is one change, as are a row, a format and a footnote', async () => {
  const moved = (end: string, id: number) =>
    `<w:move${end}RangeStart w:id="${id}" w:author="Ann" w:name="m"/>${by('Ann', `move${end}`, run('Moved. '))}<w:move${end}RangeEnd w:id="${id}"/>`;
  const bold = `<w:r><w:rPr><w:b/>${by('Ann', 'rPrChange', '<w:rPr><w:i/></w:rPr>')}</w:rPr><w:t>Loud</w:t></w:r>`;
  const cell = `<w:tc><w:p><w:pPr><w:rPr>${by('Bo', 'ins')}</w:rPr></w:pPr>${by('Bo', 'ins', run('Row'))}</w:p></w:tc>`;
  const file = docx(
    p(moved('From', 5) + run('Stays. ') + moved('To', 6)) +
      `<w:tbl><w:tr><w:trPr>${by('Bo', 'ins')}</w:trPr>${cell}</w:tr></w:tbl>` +
      p(bold) +
      p(run('See') + by('Ann', 'ins', '<w:r><w:footnoteReference w:id="2"/></w:r>')),
    { footnotes: `<w:footnote w:id="2">${p(run('Note'))}</w:footnote>` },
  );
  expect((await listOf(file)).map(({ kind }) => kind)).toEqual(['move', 'text', 'format', 'text']);
  const [accepted, rejected] = [await settled(file, 'accept'), await settled(file, 'reject')];
  expect(await textOf(accepted)).toBe(
    'Stays. Moved.\n\nRow\n\n**Loud**\n\nSee[^1]\n\n[Footnote 1: Note]',
  );
  expect(await textOf(rejected)).toBe('Moved. Stays.\n\n*Loud*\n\nSee');
  expect(Object.values(partsOf(rejected)).join()).not.toMatch(/w:author|Range|<w:tbl|Note</);
});
