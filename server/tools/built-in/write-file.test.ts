import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { docxOf, xlsxOf } from '../../../tests/support/documents';
import { testToolbox } from '../../../tests/support/toolbox';

test('text is never written over a document or a binary file, nor under the name of one', async () => {
  const { call, put, at } = await testToolbox();
  const write = (path: string, content = 'Hello') => call('WriteFile', { path, content });
  const docx = await docxOf('<w:p/>');
  put('lease.docx', docx);
  put('no-extension', docx);
  put('costs.xlsx', await xlsxOf({ A: [[1]] }));
  put('data.txt', Buffer.alloc(64));
  put('letter.rtf', '{\\rtf1 Dear {\\b Ann}}');
  symlinkSync('lease.docx', at('link.txt'));

  expect((await write('lease.docx')).text).toContain('To change it, use EditFile');
  expect((await write('costs.xlsx')).text).toContain('To change it, use EditCells');
  for (const path of ['no-extension', 'data.txt', 'letter.rtf', 'link.txt']) {
    expect((await write(path)).text).toContain('Nothing was written');
  }
  expect(readFileSync(at('lease.docx')).equals(docx)).toBe(true);
  for (const path of ['a.XLSX', 'a.pdf', 'a.pptx', 'a.doc', 'a.ods', 'a.png', 'a.zip', 'a.mp3']) {
    expect((await write(path)).text).toContain('To make such a file, use RunPython');
    expect(existsSync(at(path))).toBe(false);
  }
  for (const path of ['a.svg', 'a.xml', 'a.ics', 'a.eml', 'a.csv', 'a.ts', 'README']) {
    expect((await write(path)).text).toContain('Created');
  }
  expect((await write('letter.rtf', '{\\rtf1 Dear Bo}')).text).toContain('Replaced');
});

test('a rewritten file keeps its byte order mark, line ends and encoding', async () => {
  const { call, put, at } = await testToolbox();
  const rewrite = async (old: Buffer, content: string) => {
    put('a.csv', old);
    const { text } = await call('WriteFile', { path: 'a.csv', content });
    return { text, bytes: readFileSync(at('a.csv')) };
  };
  const old = 'Nom;Ville\r\n"Zoé\nMüller";Orléans\r\n';

  for (const [name, addBOM] of [
    ['utf-8', true],
    ['utf-8', false],
    ['utf-16le', true],
    ['windows-1252', false],
  ] as const) {
    const encoded = (text: string) => iconv.encode(text, name, { addBOM });
    const { bytes } = await rewrite(encoded(old), 'Nom;Ville\n"Zoé\nMüller";Nîmes\n');
    expect(bytes).toEqual(encoded(old.replace('Orléans', 'Nîmes')));
  }
  expect(await rewrite(iconv.encode(old, 'windows-1252'), '北京\n')).toEqual({
    text: expect.stringContaining('it is now UTF-8'),
    bytes: Buffer.from('\ufeff北京\r\n'),
  });
});
