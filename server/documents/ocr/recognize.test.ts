import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { readdirSync, readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../../tests/support/core-deps';
import { OcrLanguages } from './languages';
import { ocrGapIn } from '../scanned-pages';
import { recognize } from './recognize';

const text = (x: number, y: number, words: string, style = '') =>
  `<text x="${x}" y="${y}" font-family="sans-serif" font-size="30" ${style}>${words}</text>`;
const lines = (...all: string[]) => all.map((line, at) => text(50, 80 + 50 * at, line)).join('');

async function read(content: string, angle = 0) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="1000" height="420"><rect width="100%" height="100%" fill="white"/>${content}</svg>`;
  const png = await sharp(Buffer.from(svg)).rotate(angle, { background: 'white' }).png().toBuffer();
  return recognize(sharp(png), {});
}

test('a ruled table with a dark heading and a wrapped cell is read by the cell, also askew and on its side', async () => {
  const grid = 'M50 110H850M50 210H850M50 270H850M50 50V270M450 50V270M620 50V270M850 50V270';
  const table = [
    `<path d="${grid}" stroke="black" stroke-width="2"/><path d="M50 50H850V110H50" fill="#246"/>`,
    ...['Item', 'Count', 'Price'].map((name, at) =>
      text([70, 470, 640][at]!, 92, name, 'fill="white"'),
    ),
    text(70, 150, 'Oak shelf with') +
      text(70, 190, 'wax finish') +
      text(470, 170, '3') +
      text(640, 170, '96.00'),
    text(70, 250, 'Bracket') + text(470, 250, '8') + text(640, 250, '12.50'),
  ];
  const markdown = await read(table.join(''), 92);
  expect(markdown).toContain('| Item | Count | Price |');
  expect(markdown).toMatch(
    /\| Oak shelf with.*wax finish \| 3 \| 96\.00 \|\n\| Bracket \| 8 \| 12\.50 \|/,
  );
}, 120_000);

test.each([
  ['Kündigung für die Straße', 'Die Gebühr beträgt 120 €'],
  ['Reçu de la société', 'Le dépôt sera payé à la fenêtre'],
  ['Umowa została zawarta', 'Płatność należy wnieść dzisiaj'],
  ['Nájemce zaplatí částku předem', 'každý měsíc na účet společnosti'],
])(
  'accents need no set-up: %s',
  async (...written) => {
    expect(await read(lines(...written))).toBe(written.join('\n'));
  },
  120_000,
);

test('the accents of a language that has no model are doubted', async () => {
  const romanian = lines('Chiria se plătește până în ziua a cincea', 'a fiecărei luni, în cont');
  expect(await read(romanian)).toMatch(/^Chiria se [^]*\[Accents in Latin script may be misread/);
}, 120_000);

test('a script that has no model is named, and the rest is read', async () => {
  const markdown = await read(
    lines(
      'Translation of the lease',
      'Арендатор вносит плату до пятого числа',
      'Сумма залога указана в приложении',
    ),
  );
  expect(markdown).toMatch(
    /^Translation of the lease\n\[Text in Cyrillic script was not read.*language/,
  );
  expect(ocrGapIn(markdown)).toEqual({
    problem: expect.stringMatching(/^Text in Cyrillic script was not read.*Settings, Files$/),
    mayPass: false,
  });
}, 120_000);

test("a needle printer's dots are read as letters", async () => {
  const gaps = Array.from({ length: 140 }, (_, at) => `M0 ${3 * at + 0.5}H1000`).join('');
  const written = ['Delivered on 14 March to the back door', 'Amount due 270.00 in thirty days'];
  const dotted = `<g font-weight="bold">${lines(...written)}</g><path d="${gaps}" stroke="white"/>`;
  expect(await read(dotted)).toBe(written.join('\n'));
}, 120_000);

test('a doubtful word is marked in place', async () => {
  const smudge =
    '<path d="M330 112l150 14m-150 0l150-12m-150 6h150" stroke="black" stroke-width="3"/>';
  const markdown = await read(
    lines('Thank you for your order', 'The amount due is 48,163.95 in all') + smudge,
  );
  expect(markdown).toMatch(
    /^Thank you for your order\nThe amount due .*\[\?\].*\n.*check it in the picture/,
  );
}, 120_000);

test('a language is fetched whole, or not at all', async () => {
  const server = createServer(({ url }, response) =>
    response.writeHead(url === '/rus.traineddata' ? 200 : 503).end('model'),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const folder = scratchFolder();
  const languages = new OcrLanguages(
    folder,
    `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  );

  await languages.add('rus');
  await expect(languages.add('ell')).rejects.toThrow(/Greek could not be fetched.*status 503/);
  await expect(languages.add('../x')).rejects.toThrow('no language');
  expect(readdirSync(folder)).toEqual(['rus.traineddata']);
  expect(readFileSync((await languages.files()).rus!, 'utf8')).toBe('model');
});
