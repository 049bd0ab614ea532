import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '#protocol/limits';
import { createDecoder, decodeText, detectEncoding, reencode, UTF8 } from './text-encoding';

const PRICES = 'Café;12,50 €\r\nThé;3,00 €\r\n';
const read = (bytes: Buffer) => decodeText(bytes, detectEncoding(bytes)!);

function edit(bytes: Buffer, from: string, to: string) {
  return reencode(bytes, detectEncoding(bytes)!, read(bytes).replace(from, to));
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
  ['windows-1252', 'flow;name\n5 m³h;Acme®Pro\n2 g/m²s;It´s Málaga\n'],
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

test('reads a Windows-1252 accent that first shows far past the start', () => {
  const text = `${'a,b\n'.repeat(LIMITS.textBytes)}Café;12,50 €\n`;
  expect(read(iconv.encode(text, 'windows-1252')) === text).toBe(true);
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
  expect(edit(before, '12', '€ 9')).toEqual(file('€ 9', 'old'));
  const twice = read(before).replace('12', '9').replace('old', 'new');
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
    gzipSync(PRICES),
    Buffer.alloc(64),
    Buffer.from('%PDF-1.4\n'),
  ];
  expect(samples.filter((bytes) => detectEncoding(bytes))).toEqual([]);
  expect(detectEncoding(Buffer.alloc(0))).toEqual(UTF8);
  expect(detectEncoding(Buffer.from('\x1b[31mred\x1b[0m\n'))).toEqual(UTF8);
});
