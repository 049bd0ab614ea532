import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { createDecoder, decodeText, detectEncoding, reencode, UTF8 } from './text-encoding';

const PRICES = 'Crème brûlée;Price\r\nCafé;12,50 €\r\n';
const read = (bytes: Buffer) => decodeText(bytes, detectEncoding(bytes)!);

function edit(bytes: Buffer, from: string, to: string, named?: string) {
  const encoding = detectEncoding(bytes, named)!;
  return reencode(bytes, encoding, decodeText(bytes, encoding).replace(from, to));
}

describe.each([
  ['utf-8', false],
  ['utf-8', true],
  ['windows-1252', false],
  ['utf-16le', true],
  ['utf-16le', false],
  ['utf-16be', true],
  ['utf-16be', false],
  ['utf-32le', true],
])('%s, byte order mark: %s', (name, addBOM) => {
  const bytes = iconv.encode(PRICES, name, { addBOM });

  test('is recognised and read right', () => {
    expect(detectEncoding(bytes)?.name).toBe(name);
    expect(read(bytes)).toBe(PRICES);
  });

  test('an edit changes only the edited bytes', () => {
    const expected = iconv.encode(PRICES.replace('12,50', '9 ½'), name, { addBOM });
    expect(edit(bytes, '12,50', '9 ½')).toEqual(expected);
  });
});

test.each([
  ['windows-1252', 'Café'],
  [
    'windows-1252',
    'id;name\n1;Müller\n2;Größe\n3;José Peña\n4;São João\n5;Ærø\n6;“quoted” – 5 €\n',
  ],
  ['windows-1250', 'jméno;město\nJiří Dvořák;Plzeň\nŠárka;České Budějovice\n'],
  ['windows-1254', 'ad;şehir\nAyşe Yılmaz;İstanbul\nÇağrı;Eskişehir\n'],
  ['windows-874', 'ชื่อ,เมือง\nสมชาย,กรุงเทพ\n'],
  ['big5', '姓名,城市\n陳大文,臺北\n林美玲,高雄\n'],
  ['euc-kr', '이름,도시\n김철수,서울\n'],
  ['euc-jp', '名前,都市\nこれは日本語です\n'],
  ['koi8-r', 'Это простой текст на русском языке\n'],
  ['cp850', 'name;stadt\nMüller;Köln\nJäger;Düsseldorf\n'],
  ['windows-1250', 'imię;miasto\nPaweł;Łódź\nMałgorzata;Gdańsk\n'],
  ['windows-1251', 'имя;город\nИван;Москва\nОльга;Казань\n'],
  ['shift_jis', '名前,都市\n田中,東京\n鈴木,大阪\n'],
  ['macintosh', 'name,city\nZoë,Köln\nJosé,Málaga\n'],
  ['windows-1251', 'имя;город\nИван Петров;Москва\nЭто простой текст на русском языке\n'],
  ['shift_jis', '名前,住所\n山田太郎,東京都\nこれは日本語のテキストです。よろしくお願いします。\n'],
  ['gb18030', '姓名,城市\n张三,北京\n这是一个中文的文本文件，我们在这里测试它的编码。\n'],
  ['euc-kr', '이름,도시\n김철수,서울\n이것은 한국어로 된 텍스트 파일입니다. 감사합니다.\n'],
  [
    'windows-1250',
    'Příliš žluťoučký kůň úpěl ďábelské ódy. Česká republika je stát ve střední Evropě, který se ' +
      'skládá ze tří zemí a jeho hlavním městem je Praha. Je to pro nás velmi důležité.\n',
  ],
])('reads %s: %j', (name, text) => {
  expect(read(iconv.encode(text, name))).toBe(text);
});

test.each(['BMI,age\n21,30\n', 'MZ,Mozambique\n', 'ID3,tag\n', '\x1b[31mred\x1b[0m\n'])(
  'reads text that starts as a binary format does: %j',
  (text) => expect(read(Buffer.from(text))).toBe(text),
);

test('a short binary file is not taken for UTF-16, and UTF-16 with no mark is read', () => {
  expect(detectEncoding(Buffer.from('\x1b\x01\x02\0\0\0 passed'))).toBeUndefined();
  expect(read(iconv.encode(PRICES, 'utf-16le'))).toBe(PRICES);
});

test('reads a Windows-1252 accent that first shows far past the start', () => {
  const text = `${'a,b\n'.repeat(100_000)}Café;12,50 €\n`;
  expect(read(iconv.encode(text, 'windows-1252')) === text).toBe(true);
});

test('reads a short Russian text the same when it is repeated', () => {
  const text = 'имя;город\nИван;Москва\n'.repeat(300);
  expect(read(iconv.encode(text, 'windows-1251')) === text).toBe(true);
});

test('a named encoding replaces the guess, but not a byte order mark', () => {
  const text = 'flow;name\n5 m³h;Acme®Pro\n2 g/m²s;It´s Málaga\n';
  const bytes = iconv.encode(text, 'windows-1252');
  expect(decodeText(bytes, detectEncoding(bytes, ' Windows-1252')!)).toBe(text);
  expect(detectEncoding(Buffer.from('\x1b[31mred\x1b[0m\n'), 'UTF8')).toEqual(UTF8);
  expect(detectEncoding(Buffer.from('\ufeffé'), 'big5')).toEqual({ name: 'utf-8', bomBytes: 3 });
  expect(() => detectEncoding(bytes, 'klingon')).toThrow('"klingon" is not an encoding');
});

test('an edit of UTF-8 with stray bytes keeps them', () => {
  const file = (price: string, end: string) =>
    Buffer.concat([
      Buffer.from('报告 报告 Zoë '),
      Buffer.of(0xe9),
      Buffer.from(` ${price} 报告\n`),
      Buffer.of(0x81, 0x0a),
      Buffer.from(`${end} é `),
      Buffer.of(0xff),
    ]);
  const before = file('12', 'old');
  expect(edit(before, '12', '€ 9', 'utf-8')).toEqual(file('€ 9', 'old'));
  const twice = decodeText(before, UTF8).replace('12', '9').replace('old', 'new');
  expect(reencode(before, UTF8, twice)).toEqual(file('9', 'new'));
});

test('says when the encoding cannot hold the new text', () => {
  expect(edit(iconv.encode(PRICES, 'windows-1252'), 'Café', '报告')).toBeUndefined();
});

test('decodes characters that are split between pieces', () => {
  const decoder = createDecoder(UTF8);
  const pieces = [...Buffer.from('a报😀é')].map((byte) => decoder.write(Buffer.of(byte)));
  expect(pieces.join('')).toBe('a报😀é');
  expect(decodeText(Buffer.from('a报').subarray(0, 3), UTF8, { cut: true })).toBe('a');
});

test('U9 judges what is text by its content', () => {
  const samples = [
    randomBytes(4096),
    gzipSync(PRICES.repeat(50) + randomBytes(500).toString('hex')),
    Buffer.alloc(64),
    Buffer.from('%PDF-1.4\n'),
  ];
  expect(samples.filter((bytes) => detectEncoding(bytes))).toEqual([]);
  expect(detectEncoding(Buffer.alloc(0))).toEqual(UTF8);
});
