import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { storedRtf, xlsWithFonts } from '../../../tests/support/documents/binary';
import { docx } from '../../../tests/support/documents/open-xml';
import { eml } from '../../../tests/support/documents/other-samples';
import { u16, u32, utf16, zipped } from '../../../tests/support/documents/sample';
import { formatOf } from '../formats';
import type { Source } from './drawing';
import { drawingBlocks } from './drawing';
import { readOffice } from './read-office';
import { elementOf, parseXml } from './xml';

async function read(content: Buffer | string, name = 'file') {
  expect(await formatOf(Buffer.from(content), name)).toBe('office');
  return (await readOffice(Buffer.from(content), name)).markdown;
}

test('a text box in an XLS file is read, also after a chart', async () => {
  expect(await read(xlsWithFonts())).toContain('[Text box: Net, in zł]');
});

test('SmartArt keeps its levels and their order', () => {
  const points = ['Pastry', 'Porters', 'Kitchen', 'Director'].map(
    (name) => `<pt modelId="${name}"><t><p><r><t>${name}</t></r></p></t></pt>`,
  );
  const links = [
    'top Director 0',
    'Director Porters 1',
    'Director Kitchen 0',
    'Kitchen Pastry 0',
  ].map((link) => link.replace(/(.+) (.+) (.)/, '<cxn srcId="$1" destId="$2" srcOrd="$3"/>'));
  const xml = `<dataModel>${points.join('')}<pt modelId="top"/>${links.join('')}</dataModel>`;
  const archive = { optionalXml: () => parseXml(Buffer.from(xml), 'data') };
  const source = { archive, relations: new Map() } as unknown as Source;
  expect(drawingBlocks(elementOf('relIds'), source)[0]).toMatch(
    /- Director *\n( +)- Kitchen *\n\1 +- Pastry *\n\1- Porters/,
  );
});

test('a Word list that names no start counts from 0, as in Word', async () => {
  const numbering =
    '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:lvlText w:val="%1."/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>';
  const item =
    '<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>A</w:t></w:r></w:p>';
  expect(await read(docx(item + item, { numbering }))).toBe('0. A\n1. A\n');
});

test('a web archive is read under the name of a Word file, whichever header comes first', async () => {
  const page = eml(['Content-Type: text/html; charset=utf-8', Buffer.from('<h1>Café</h1>')]);
  expect(
    await read(`X-Made-By: a\r\n wiki\r\n${String(page).replace(/^From.*\r\n/, '')}`, 'a.doc'),
  ).toContain('# Café');
});

test('each mail of a mailbox is read, and one that cannot be says why', async () => {
  const mails = [
    eml(['Content-Type: text/plain', Buffer.from('It costs 2140')]),
    'Content-Type: multipart/encrypted; boundary=b\n\n',
    'Subject: Visit\n\n>From Tuesday\nFrom here, in 2026\nNote: it is near\n',
  ];
  const mailbox = mails
    .map((mail) => `From - Mon Mar  3 10:00:00 2025\n${String(mail)}\n`)
    .join('');
  expect(await read(mailbox, 'Inbox')).toMatch(
    /It costs 2140[^]*encrypted e-mail[^]*# Visit\n\nFrom Tuesday *\nFrom here/,
  );
  expect(await formatOf(Buffer.from('From May 2026 on\nRent: 900\n'), 'note.txt')).toBeUndefined();
});

test('winmail.dat gives its text and its attachments by their long names, alone or attached', async () => {
  const attribute = (level: number, id: number, body: Buffer) =>
    Buffer.concat([Buffer.of(level), u16(id, 6), u32(body.length), body, u16(0)]);
  const property = (tag: number, value: Buffer) =>
    Buffer.concat([u32(1, tag, 1, value.length), value]);
  const winmail = Buffer.concat([
    u32(0x223e9f78),
    u16(1),
    attribute(1, 0x9003, property(0x10090102, storedRtf('{\\rtf1 See the list}'))),
    attribute(2, 0x9002, Buffer.alloc(14)),
    attribute(2, 0x8010, Buffer.from('PREISE~1.CSV\0')),
    attribute(2, 0x800f, Buffer.from('ladder,88.40')),
    attribute(2, 0x9005, property(0x3707001f, utf16('Preise März.csv\0'))),
    attribute(2, 0x9002, Buffer.alloc(14)),
    attribute(2, 0x9005, property(0x37010102, Buffer.from('Kept among the properties'))),
  ]);
  const content = /See the list[^]*Preise März\.csv[^]*88\.40[^]*among the properties/;
  expect(await read(winmail, 'winmail.dat')).toMatch(content);
  expect(await read(eml(['Content-Type: application/ms-tnef', winmail]), 'a.eml')).toMatch(content);
  expect(await read(winmail.subarray(0, -30), 'winmail.dat')).toContain('cut off');
});

test.each([
  ['cp932', '資料/予定表.txt'],
  ['cp936', '新建文件夹/报告.docx'],
  ['cp949', '견적서.xlsx'],
  ['cp866', 'Договор аренды.docx'],
  ['cp852', 'Załącznik żółty.pdf'],
  ['cp850', 'Übersicht März.xlsx'],
])('the names in a zip from Windows are read in %s', async (page, name) => {
  const raw = iconv.encode(name, page).toString('latin1');
  const filler = 'x'.repeat(raw.length);
  const zip = zipped({ [filler]: '' })
    .toString('latin1')
    .replaceAll(filler, raw);
  expect(await read(Buffer.from(zip, 'latin1'))).toContain(name);
});
