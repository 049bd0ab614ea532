import { describe, expect, it } from 'vitest';
import { parseRow, parseSheets } from '#protocol/sheet-rows';
import { doc } from '../../../tests/support/documents/binary';
import { OFFICE_SAMPLES } from '../../../tests/support/documents/office-samples';
import { cell, openDocument, p, tableRow } from '../../../tests/support/documents/open-document';
import { docx, row, xlsx } from '../../../tests/support/documents/open-xml';
import { eml, epub } from '../../../tests/support/documents/other-samples';
import { compound, faultsOf, PNG, zipped } from '../../../tests/support/documents/sample';
import { pdfOf } from '../../../tests/support/documents';
import { readOffice } from './read-office';

const read = async (bytes: Buffer, name = 'file') => (await readOffice(bytes, name)).markdown;
const made = (name: string) => OFFICE_SAMPLES.find((sample) => sample.name === name)!.make();

describe('reading', () => {
  it.each(OFFICE_SAMPLES)('shows the facts of $name', async (sample) => {
    const markdown = await read(sample.make(), sample.name);
    expect(faultsOf(sample, markdown), markdown).toEqual([]);
  });

  it.each([
    ['redline', ['docx', 'rtf', 'odt']],
    ['merged', ['docx', 'doc', 'rtf', 'odt']],
    ['marks', ['docx', 'doc', 'rtf', 'odt']],
    ['margins', ['docx', 'rtf', 'odt']],
    ['clauses', ['docx', 'odt']],
    ['notes', ['pptx', 'ppt']],
    ['formats', ['xls', 'xlsb']],
  ])('reads %s the same in %j, whatever the file is called', async (name, extensions) => {
    const [first, ...others] = await Promise.all(
      extensions.map((extension) => read(made(`${name}.${extension}`), 'wrong.docx')),
    );
    for (const other of others) expect(other).toBe(first);
  });

  it('keeps text that looks like a mark or a table as text', async () => {
    const text = '[Sheet "B"] a | b [Note: no]';
    const [sheet, ...others] = parseSheets(await read(xlsx({ A: { rows: row(1, [text]) } })));
    expect(others).toEqual([]);
    expect(parseRow(sheet!.rowLines[0]!).cells).toEqual([{ text, remarks: [] }]);
  });

  it('marks a picture in place, and gives its bytes', async () => {
    const frame =
      '<draw:frame><draw:image xlink:href="Pictures/a.png"/><svg:desc>The gate</svg:desc></draw:frame>';
    const files = [
      openDocument('text', p(`See ${frame}`), { files: { 'Pictures/a.png': PNG } }),
      Buffer.from(
        String.raw`{\rtf1 See {\*\shppict{\pict\pngblip ${PNG.toString('hex')}}}{\nonshppict{\pict\wmetafile8 00}}}`,
      ),
      epub(['<p>See <img src="a.png"/></p>'], { 'book/a.png': PNG }),
    ];
    for (const file of files) {
      const { markdown, pictures } = await readOffice(file, 'file');
      expect(markdown).toMatch(/See \[Picture 1(: The gate)?\]\n$/);
      expect(pictures.map((picture) => picture.read())).toEqual([PNG]);
    }
  });

  it('reads attachments, and says why one cannot be read', async () => {
    const attached = (name: string) => `Content-Type: application/octet-stream; name=${name}`;
    const markdown = await read(
      eml(
        [attached('a.xlsx'), made('plain.xlsx')],
        [attached('c.pdf'), pdfOf([['Invoice 2291']])],
        [attached('b.doc'), doc([['x\r']], 0x100)],
      ),
    );
    expect(markdown).toMatch(
      /a\.xlsx[^]*Tea & cake[^]*Invoice 2291[^]*b\.doc[^]*protected with a password/,
    );
  });
});

describe('refusing', () => {
  it.each([
    [
      'a newer Office file',
      () => compound({ EncryptionInfo: Buffer.alloc(64), EncryptedPackage: Buffer.alloc(64) }),
    ],
    [
      'one whose content is shorter than it says',
      () => {
        const bytes = compound({ EncryptedPackage: Buffer.alloc(5000) });
        const entry = bytes.indexOf(Buffer.from('EncryptedPackage', 'utf16le'));
        bytes.writeUInt32LE(9000, entry + 120);
        return bytes;
      },
    ],
    ['a DOC', () => doc([['x\r']], 0x100)],
    [
      'an ODT',
      () =>
        openDocument('text', '', {
          files: {
            'META-INF/manifest.xml':
              '<manifest><file-entry><encryption-data/></file-entry></manifest>',
          },
        }),
    ],
  ])('names the password of %s', async (_, make) => {
    await expect(read(make())).rejects.toThrow('protected with a password');
  });

  it('names the DRM of an e-book', async () => {
    const locks = '<encryption><CipherReference URI="book/part%209.xhtml"/></encryption>';
    await expect(read(epub(['x'], { 'META-INF/encryption.xml': locks }))).rejects.toThrow('DRM');
  });

  it.each([
    'marks.docx',
    'marks.doc',
    'marks.rtf',
    'marks.odt',
    'formats.xlsx',
    'formats.xls',
    'formats.xlsb',
    'notes.ppt',
    'attachment.msg',
    'listing.zip',
  ])('says that half of %s is cut off', async (name) => {
    const bytes = made(name);
    await expect(read(bytes.subarray(0, bytes.length / 2), name)).rejects.toThrow(
      'damaged or cut off',
    );
  });

  it('says that an e-mail is cut off, and reads what there is', async () => {
    const markdown = await read(made('attachment.eml').subarray(0, -200));
    expect(markdown).toMatch(/Voilà the terms[^]*e-mail is cut off/);
  });

  it('refuses a part that would expand past the limit, without expanding it', async () => {
    const bytes = zipped({ 'word/document.xml': '<document/>' });
    bytes.writeUInt32LE(2e9, bytes.indexOf('PK\x01\x02') + 24);
    await expect(read(bytes)).rejects.toThrow(/too large to read: word\/document.xml expands/);
  });

  it('refuses a part that is larger than it declares', async () => {
    const bytes = zipped({ 'word/document.xml': ' '.repeat(1e6) });
    bytes.writeUInt32LE(100, bytes.indexOf('PK\x01\x02') + 24);
    await expect(read(bytes)).rejects.toThrow('does not expand to the size that it declares');
  });

  it('refuses one cell repeated over a whole sheet', async () => {
    const rows = tableRow(
      cell('x', 'table:number-columns-repeated="16384"'),
      'table:number-rows-repeated="1048576"',
    );
    await expect(
      read(openDocument('spreadsheet', `<table:table>${rows}</table:table>`)),
    ).rejects.toThrow('too large to read');
  });

  it('refuses a part whose bytes were changed', async () => {
    const bytes = docx('<w:p/>');
    const entry = bytes.lastIndexOf('word/document.xml') - 46;
    bytes.writeUInt32LE(1, entry + 16);
    await expect(read(bytes)).rejects.toThrow('checksum');
  });
});
