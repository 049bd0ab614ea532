// One set of rules, held against both the server's index and the scan that a device does offline.
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { passagesOfText } from '#protocol/search/passages';
import { parseQuery } from '#protocol/search/query';
import { scan, scannedSource } from '$lib/shell/search/scan';
import { TextIndex } from '../server/search/text-index';
import { scratchFolder } from './support/core-deps';

const FILLER = 'filler words\n'.repeat(200);
const TEXTS = {
  'menu.txt': 'Crème brûlée at the CAFÉ on Hauptstraße'.normalize('NFD'),
  'ja.txt': '東京都の賃貸契約を確認しました。ｶﾞｽ代は別です。',
  'zh.txt': '请在月底之前支付房租',
  'ru.txt': 'Договор аренды',
  'code.txt': 'if (a OR b) return "near" * 2; -- mail ann@example.org',
  'notice period.txt': 'nothing of the kind',
  'exact.txt': 'The notice period is a month',
  'forms.txt': 'Either party may terminate. Goods are shipped.',
  'parted.txt': 'the indem-\nnity for a well-\nknown Büromietvertrag, please',
  'sums.csv': 'Fee 1,234,567.50 and 48000 and 9\u202f100 and 12,50,000',
  'together.txt': 'A period of notice',
  'apart.txt': `notice\n${FILLER}period`,
};
const sources = Object.entries(TEXTS).map(([key, text]) => ({
  source: { key, name: key, changedAt: 0, version: '1' },
  passages: [...passagesOfText(text)],
}));

function onServer(text: string) {
  const index = new TextIndex(join(scratchFolder(), 'index.db'));
  onTestFinished(() => index.close());
  for (const { source, passages } of sources) {
    index.note(source);
    const unread = index.nextUnread('quick')!;
    index.append(unread, passages);
    index.markRead(unread, {}, 0);
  }
  return index.search(parseQuery(text), 20);
}

function onDevice(text: string) {
  const scanned = sources.map(({ source, passages }) => scannedSource(source, passages));
  return scan(scanned, parseQuery(text));
}

describe.each([onServer, onDevice])('$name', (search) => {
  test.each([
    ['creme BRULEE café', ['menu.txt']],
    ['hauptstrasse', ['menu.txt']],
    ['ДОГОВОР', ['ru.txt']],
    ['契約', ['ja.txt']],
    ['ガス', ['ja.txt']],
    ['房租', ['zh.txt']],
    ['租房', []],
    ['brul', ['menu.txt']],
    ['ann@example.org', ['code.txt']],
    ['"near" OR (a', ['code.txt']],
    ['creme OR 契約', []],
    ['text:creme', []],
    ['-creme*', ['menu.txt']],
    ['"', []],
    ['%', []],
    ['\0\ud800', []],
    ['', []],
    ['terminating parties', ['forms.txt']],
    ['termination ships', ['forms.txt']],
    ['shipping good', ['forms.txt']],
    ['indemnity', ['parted.txt']],
    ['well-known', ['parted.txt']],
    ['vertrag', ['parted.txt']],
    ['lease', []],
    ['1234567.50', ['sums.csv']],
    ['1.234.567,50', ['sums.csv']],
    ["48'000 fee", ['sums.csv']],
    ['48 000', ['sums.csv']],
    ['9100 1250000', ['sums.csv']],
    ['1234568', []],
    ['*.csv', ['sums.csv']],
    ['enu.t', ['menu.txt']],
    ['notice period', ['notice period.txt', 'exact.txt', 'together.txt', 'apart.txt']],
  ])('%j finds %j', (text, keys) => {
    expect(search(text).map(({ key }) => key)).toEqual(keys);
  });
});
