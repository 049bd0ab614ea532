import { randomBytes } from 'node:crypto';
import { rmSync, symlinkSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { text as collect } from 'node:stream/consumers';
import fc from 'fast-check';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { pdfOf, zipOf } from '../../tests/support/documents';
import { scratchFolder, testCoreDeps } from '../../tests/support/core-deps';
import { testToolbox, writeTo } from '../../tests/support/toolbox';
import { Documents } from './documents';
import { linesOf } from './line-window';

async function opened(content: Buffer) {
  const file = await open(writeTo(join(scratchFolder(), 'file'), content));
  onTestFinished(() => file.close());
  return file;
}

test('lines are the same wherever the chunks are cut', async () => {
  const chunk = fc.string({ unit: fc.constantFrom('a', 'b', '\r', '\n') });
  await fc.assert(
    fc.asyncProperty(fc.array(chunk), async (chunks) => {
      const expected = chunks.join('').split(/\r\n?|\n/);
      if (expected.at(-1) === '') expected.pop();
      const lines: string[] = [];
      for await (const batch of linesOf(Readable.from(chunks), 3)) lines.push(...batch);
      const starts = (all: string[]) => all.map((line) => line.slice(0, 4));
      expect(starts(lines)).toEqual(starts(expected));
    }),
  );
});

test('a PDF reads page by page, a window at a time', async () => {
  const { call, put } = await testToolbox();
  const page = (n: number) => Array.from({ length: 49 }, (_, i) => `Item ${n}.${i}`);
  put('long', pdfOf(Array.from({ length: 60 }, (_, n) => page(n))));

  const first = await call('ReadFile', { path: 'long' });
  expect(first.text).toMatch(/^\[Page 1 of 60\]\nItem 0.0\n.*startLine=2001/s);
  const rest = await call('ReadFile', { path: 'long', startLine: 2001 });
  expect(rest.text).toMatch(/Item 59.48\n\[Lines 2001-3000, the end of the file\]$/);
});

test("a PDF's Japanese text and form fields are read, and a scanned page is a picture", async () => {
  const { call, put } = await testToolbox();
  const japanese = { content: 'BT /J 10 Tf 50 800 Td <981853ce66f8> Tj ET', field: 'Zoe' };
  const blackLowerHalf = { content: '595 0 0 421 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \0 EI' };
  put('a.pdf', pdfOf([japanese, blackLowerHalf]));

  const { text, images = [] } = await call('ReadFile', { path: 'a.pdf' });

  expect(text.split('\n')).toEqual([
    '[Page 1 of 2]',
    '領収書',
    '',
    '[Field Name: Zoe]',
    '[Page 2 of 2, a scan]',
    '[Shown: page 2]',
  ]);
  const picture = sharp(Buffer.from(images[0]!.base64, 'base64'));
  const column = await picture.resize(1, 10, { fit: 'fill' }).greyscale().raw().toBuffer();
  expect([column[0], column[9]]).toEqual([255, 0]);
});

test('a 12 MB photo reaches the model reduced and upright', async () => {
  const { call, put } = await testToolbox();
  const raw = { width: 4000, height: 3000, channels: 3 } as const;
  const pixels = randomBytes(raw.width * raw.height * 3).fill(0, 0, raw.width * 300 * 3);
  const photo = await sharp(pixels, { raw })
    .withMetadata({ orientation: 6 })
    .jpeg({ quality: 97, optimiseCoding: false })
    .toBuffer();
  expect(photo.length).toBeGreaterThan(12e6);
  put('photo.jpg', photo);

  const [image] = (await call('ReadFile', { path: 'photo.jpg' })).images ?? [];

  const sent = Buffer.from(image!.base64, 'base64');
  expect(image!.mediaType).toBe('image/jpeg');
  expect(sent.length).toBeLessThan(2e6);
  expect(await sharp(sent).metadata()).toMatchObject({ width: 1176, height: 1568 });
  const edge = sharp(sent).extract({ left: 1170, top: 800, width: 1, height: 1 });
  expect([...(await edge.raw().toBuffer())], 'the black top is now on the right').toEqual([
    0, 0, 0,
  ]);
});

test('a damaged document or picture gets a plain note', async () => {
  const { call, put } = await testToolbox();
  put('cut.pdf', '%PDF-1.7\n1 0 obj');
  put('cut.png', Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'));

  expect(await call('ReadFile', { path: 'cut.pdf' })).toEqual({
    text: 'This PDF is cut off before its end and cannot be read',
    isError: true,
  });
  expect((await call('ReadFile', { path: 'cut.png' })).text).toMatch(/^This image cannot be read/);
});

test('a document that inflates past the limits ends its own process, not the server', async () => {
  const spaces = Buffer.alloc(1e6, ' ');
  const content = Readable.from(Array.from({ length: 400 }, () => spaces));
  const file = await opened(await zipOf({ 'word/document.xml': content }));
  const within = async (limits: object) => {
    const documents = new Documents(testCoreDeps(), { limits });
    onTestFinished(() => documents.close());
    return collect((await documents.open(file, 'a.docx'))!.text());
  };

  await expect(within({ memoryBytes: 250e6 })).rejects.toThrow('needs too much memory');
  await expect(within({ seconds: 0.05 })).rejects.toMatchObject({ code: 'timed-out' });
  await expect(within({ fileBytes: 1000 })).rejects.toThrow('is over 1.0 KB');
});

test('a changed file is read again', async () => {
  const { call, put } = await testToolbox();
  put('temp/a.pdf', pdfOf([['Draft']]));
  expect((await call('ReadFile', { path: 'temp/a.pdf' })).text).toContain('Draft');
  put('temp/a.pdf', pdfOf([['Final']]));
  expect((await call('ReadFile', { path: 'temp/a.pdf' })).text).toContain('Final');
});

test("ReadFile opens a command's $TMPDIR, but no link out of it, and no pipe", async () => {
  const { call, put, run } = await testToolbox();
  const outside = writeTo(join(scratchFolder(), 'private.txt'), 'Not for the agent');
  const read = (path: string) => call('ReadFile', { path });
  put('a.pdf', pdfOf([['Scratch']]));
  const made = await run(
    `mv a.pdf "$TMPDIR" && cd "$TMPDIR" && ln -s ${outside} link && mkfifo pipe && pwd`,
  );
  const folder = made.text.split('\n')[0]!;

  for (const path of ['$TMPDIR/a.pdf', `${folder}/a.pdf`]) {
    expect((await read(path)).text).toBe('[Page 1 of 1]\nScratch');
  }
  for (const path of ['$TMPDIR/link', '$TMPDIR/pipe', '$TMPDIR/../../config.json', '$TMPDIR']) {
    expect(await read(path), path).toMatchObject({ isError: true });
  }
  rmSync(folder, { recursive: true });
  symlinkSync(dirname(outside), folder);
  expect(await read('$TMPDIR/private.txt')).toMatchObject({ isError: true });
});
