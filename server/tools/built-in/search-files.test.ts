import { expect, test } from 'vitest';
import { docxOf, pdfOf } from '../../../tests/support/documents';
import { scanOf } from '../../../tests/support/scans';
import { testToolbox } from '../../../tests/support/toolbox';

test('SearchFiles finds a phrase in each of 30 PDFs, at the line that ReadFile gives it', async () => {
  const { call, put } = await testToolbox();
  for (let n = 0; n < 30; n++) {
    put(`leases/${n}.pdf`, pdfOf([[`Lease ${n}`], ['Either side may end it with written notice']]));
  }

  const { text } = await call('SearchFiles', { pattern: 'written notice' });

  const found = [...text.matchAll(/^(leases\/\d+\.pdf):(\d+) \(page 2\): Either side/gm)];
  expect([found.length, text.split('\n').length]).toEqual([30, 31]);
  const [, path, line] = found[0]!;
  const read = await call('ReadFile', { path, startLine: Number(line), endLine: Number(line) });
  expect(read.text).toContain('written notice');
}, 60_000);

test('SearchFiles reads across emphasis, line ends and scans, and names what it could not search', async () => {
  const { call, put } = await testToolbox();
  const bold = '<w:r><w:rPr><w:b/></w:rPr><w:t>notice</w:t></w:r>';
  put(
    'a.docx',
    await docxOf(`<w:p><w:r><w:t xml:space="preserve">In written </w:t></w:r>${bold}</w:p>`),
  );
  put('b.pdf', pdfOf([['Either side may end it by written', 'notice of one month']]));
  put('broken.pdf', '%PDF-1.4 and no more');
  put('data.bin', Buffer.from([0, 1, 2, 0, 0, 0, 7, 255]));
  put('scan.png', await scanOf('Paid in full with thanks'));
  put('torn.png', (await scanOf('Paid in part')).subarray(0, 600));
  const search = async (pattern: string, path?: string) =>
    (await call('SearchFiles', { pattern, path })).text;

  expect(await search('paid in full')).toMatch(/^Lines that match:\nscan\.png:\d+.*Paid in full/);
  const [found, gaps] = (await search('written notice')).split('\nNot searched in full:\n');
  expect(found?.match(/^\w+\.\w+/gm)).toEqual(['a.docx', 'b.pdf']);
  expect(gaps?.match(/^\w+\.\w+(?=: .)/gm)).toEqual(['broken.pdf', 'data.bin', 'torn.png']);
  expect(await search('damaged', 'torn.png')).toMatch(/^No matches\n.*\ntorn\.png: OCR failed/);
  expect(await search('mistakes', 'scan.png')).toBe('No matches');
}, 90_000);
