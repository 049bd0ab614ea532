import { expect, test, vi } from 'vitest';
import { pdfOf } from '../../../tests/support/documents';
import { PDF_SAMPLES, tableAt } from '../../../tests/support/documents/pdf-samples';
import { faultsOf } from '../../../tests/support/documents/sample';
import { Pages } from './pages';
import { reader } from './read-pdf';

const read = (bytes: Buffer) => reader.markdown(bytes, '');

test.each(PDF_SAMPLES)('shows the facts of $name', async (sample) => {
  const markdown = await read(sample.make());
  expect(faultsOf(sample, markdown), markdown).toEqual([]);
});

test('a column that is empty all down a later page keeps its place', async () => {
  const first = [
    ['Date', 'Details', 'Out', 'In'],
    ['3 May', 'Rent', '120.00', '1.00'],
  ];
  const second = [
    ['4 May', 'Wages', '', '340.00'],
    ['5 May', 'Refund', '', '12.00'],
  ];
  const pages = [first, second].map((rows) => ({ content: tableAt(800, 16, rows) }));
  expect(await read(pdfOf(pages))).toContain('| 5 May | Refund |  | 12.00 |');
});

test('pages that two threads share come in order, with the columns of the first', async () => {
  const heading = [
    ['Date', 'Details', 'Out', 'In'],
    ['3 May', 'Rent', '120.00', '1.00'],
  ];
  const later = Array.from({ length: 200 }, (_, n) => [
    ['4 May', 'Wages', '', `${n}.00`],
    ['5 May', 'Refund', '', '12.00'],
  ]);
  const pdf = pdfOf([heading, ...later].map((rows) => ({ content: tableAt(800, 16, rows) })));
  const draftedHere = vi.spyOn(Pages.prototype, 'draftOf');
  // The second thread takes no page until it has started.
  do {
    draftedHere.mockClear();
    const wages = (await read(pdf)).split('\n').filter((line) => line.includes('Wages'));
    expect(wages).toEqual(later.map((_, n) => `| 4 May | Wages |  | ${n}.00 |`));
  } while (draftedHere.mock.calls.length > later.length);
});

test('text that looks like a page mark stays text', async () => {
  expect(await read(pdfOf([['[Page 2 of 2]']]))).toBe('[Page 1 of 1]\n\\[Page 2 of 2]\n');
});

test('a password is named as the cause', async () => {
  const key = `<${'ab'.repeat(32)}>`;
  const lock = `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`;
  await expect(read(pdfOf([['x']], lock))).rejects.toThrow('protected by a password');
});
