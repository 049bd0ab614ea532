import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import sharp, { type Sharp } from 'sharp';
import { expect, test } from 'vitest';
import { pdfOf } from '../../tests/support/documents';
import { openDocument, p } from '../../tests/support/documents/open-document';
import { textAt } from '../../tests/support/documents/pdf-samples';
import { u16, u32 } from '../../tests/support/documents/sample';
import { scanOf } from '../../tests/support/scans';
import { testToolbox } from '../../tests/support/toolbox';
import { openImage, reduce } from './image';

const WORDS = 'Total owed 1,240.00';
const scan = async (text = WORDS) => sharp(await scanOf(text));

/** Black on the left, and white on the right. */
const halves = () =>
  sharp({ create: { width: 40, height: 20, channels: 3, background: 'black' } })
    .extend({ right: 40, background: 'white' })
    .png()
    .toBuffer()
    .then(sharp);

async function shown(bytes: Buffer) {
  const picture = sharp(await reduce(await openImage(bytes), 100));
  const { width, height } = await picture.metadata();
  const [left, right] = await picture.resize(2, 1, { fit: 'fill' }).greyscale().raw().toBuffer();
  return { width, height, isDarkOnTheLeft: right! - left! > 100 };
}

async function bmpOf(image: Sharp) {
  const pixels = await image.raw().toBuffer();
  const header = [u32(54 + pixels.length, 0, 54, 40, 80, 20), u16(1, 24), Buffer.alloc(24)];
  return Buffer.concat([Buffer.from('BM'), ...header, pixels]);
}

async function drawn(image: Sharp, place: string) {
  const { data, info } = await image.greyscale().raw().toBuffer({ resolveWithObject: true });
  return `q ${place} cm BI /W ${info.width} /H ${info.height} /BPC 8 /CS /G /F /AHx ID ${data.toString('hex')}> EI Q\n`;
}

test.each<[string, (image: Sharp) => Promise<Buffer>]>([
  ['a BMP', bmpOf],
  ['a CMYK photo', (image) => image.toColourspace('cmyk').jpeg().toBuffer()],
  [
    'a photo taken sideways',
    (image) => image.rotate(270).withMetadata({ orientation: 6 }).jpeg().toBuffer(),
  ],
  ['black on a transparent ground', (image) => image.unflatten().png().toBuffer()],
  [
    'a fax with half as many lines',
    (image) =>
      image
        .resize(80, 10, { fit: 'fill' })
        .tiff({ xres: 8, yres: 4, compression: 'lzw' })
        .toBuffer(),
  ],
])('%s is shown upright and in shape', async (_, save) => {
  expect(await shown(await save(await halves()))).toEqual({
    width: 80,
    height: 20,
    isDarkOnTheLeft: true,
  });
});

test('a picture of too many pixels is refused before it is decoded', async () => {
  const bytes = await bmpOf(await halves());
  u32(50_000, 50_000).copy(bytes, 18);
  await expect(openImage(bytes)).rejects.toThrow('50000 × 50000 pixels');
});

test('OCR reads a photo of text, also upside down, and says that it did', async () => {
  const { call, put } = await testToolbox();
  put('a.txt', await (await scan()).rotate(180).jpeg().toBuffer());
  const { text, images } = await call('ReadFile', { path: 'a.txt' });
  expect(text).toContain(`[Text read by OCR, which can make mistakes]\n${WORDS}\n[End of OCR]`);
  expect(images).toHaveLength(1);
});

test('each page of a TIFF can be read and seen', async () => {
  const { call, put } = await testToolbox();
  const pages = await Promise.all(['Cover sheet', WORDS].map(scanOf));
  put(
    'fax.tiff',
    await sharp(pages, { join: { animated: true } })
      .tiff()
      .toBuffer(),
  );
  const { text, images } = await call('ReadFile', { path: 'fax.tiff', page: 2 });
  expect(text).toMatch(/\[Page 2 of 2, a scan\]\n.*\nTotal owed/);
  expect(images).toHaveLength(1);
  expect((await call('ReadFile', { path: 'fax.tiff', page: 3 })).text).toContain('has 2 pages');
});

test('a stamped scan gives its words, its stamp and its picture, and can be searched', async () => {
  const { call, put } = await testToolbox();
  const content = (await drawn(await scan(), '595 0 0 150 0 600')) + textAt(400, 20, 'PocketCam');
  put('scan.pdf', pdfOf([{ content }]));
  const { text, images } = await call('ReadFile', { path: 'scan.pdf' });
  expect(text).toMatch(/Total owed 1,240.00\n\[End of OCR\]\nPocketCam/);
  expect(images).toHaveLength(1);
  expect((await call('SearchFiles', { path: 'scan.pdf', pattern: 'owed' })).text).toContain(WORDS);
});

test('the words in a picture among text come with the picture', async () => {
  const { call, put } = await testToolbox();
  const lines = Array.from({ length: 9 }, (_, n) =>
    textAt(50, 800 - 14 * n, 'A line of the covering letter'),
  );
  put(
    'a.pdf',
    pdfOf([{ content: lines.join('') + (await drawn(await scan(), '400 0 0 100 50 400')) }]),
  );
  const frame = '<draw:frame><draw:image xlink:href="a.png"/></draw:frame>';
  put('a.odt', openDocument('text', p(frame), { files: { 'a.png': await scanOf(WORDS) } }));
  for (const [path, by] of Object.entries({ 'a.pdf': 'page', 'a.odt': 'picture' })) {
    expect((await call('ReadFile', { path })).text).toMatch(
      RegExp(`\\[Picture[^]*number as ${by}`),
    );
    const { text, images } = await call('ReadFile', { path, [by]: 1 });
    expect(text).toContain(WORDS);
    expect(images).toHaveLength(1);
  }
});

test('a language is used as soon as its model is in the folder', async () => {
  const { call, put, layout, documents } = await testToolbox();
  const folder = join(layout.state, 'ocr');
  mkdirSync(folder, { recursive: true });
  const model = 'node_modules/@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz';
  copyFileSync(model, join(folder, 'enm.traineddata.gz'));
  put('a.png', await scanOf(WORDS));
  expect(Object.keys(await documents.ocrLanguages.files())).toEqual(['enm']);
  expect((await call('ReadFile', { path: 'a.png' })).text).toContain(WORDS);
});
