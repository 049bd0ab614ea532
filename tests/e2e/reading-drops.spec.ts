// How the browser reads what is dropped on it.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { MiB } from '#protocol/limits';
import { dragIn, writeTree } from '../support/chat';
import { LIGHT_LAUNCH_OPTIONS } from '../support/chromium';
import { expectStatus, readTree } from '../support/drawer';
import { expect, test } from '../support/fixtures';
import { expectArrived, pick, sha256Of, writeRandomFile } from '../support/uploads';

const args = [...LIGHT_LAUNCH_OPTIONS.args, '--js-flags=--expose-gc'];
test.use({ launchOptions: { ...LIGHT_LAUNCH_OPTIONS, args } });

test('U3 a read outlasts the garbage collector', async ({ page, server, scratch }) => {
  const original = writeRandomFile(scratch, 'film.mp4', 24 * MiB);
  await page.goto('/');
  await expectStatus(page, 'online');
  await page.workers()[0].evaluate(`setInterval(() => gc({ execution: 'async' }), 30)`);
  await pick(page, original);
  await expectArrived(page, server, original, await sha256Of(original));
});

test('U2 C1 a large drop leaves while it is read, and what was never read is not forgotten', async ({
  page,
  server,
  scratch,
}) => {
  const chip = page.getByTestId('chip');
  const files = Array.from({ length: 120 }, (_, n) => [`${n}.txt`, `file ${n}`]);
  const source = writeTree(join(scratch, 'scans'), Object.fromEntries(files));
  const folder = server.pathOf('temp/scans');
  const arrived = () => (existsSync(folder) ? readdirSync(folder) : []);
  await page.goto('/');
  await expectStatus(page, 'online');

  // A drive that stops answering after the first fifty files.
  await page.evaluate(() => {
    const { stream } = Blob.prototype;
    let reads = 0;
    File.prototype.stream = function () {
      return ++reads <= 50 ? stream.call(this) : new ReadableStream();
    };
  });
  await (
    await dragIn(page, source)
  )();
  await expect.poll(arrived).toHaveLength(50);
  await expect(chip).toContainText('120 files');
  await expect(chip).toHaveAttribute('data-saved', 'false');
  await expect(page.getByTestId('send-when-ready')).toBeEnabled();

  await page.reload();
  await expect(chip).toContainText('70 of 120 files failed');
  await expect(chip).toContainText('The app was closed before');
  expect(arrived()).toHaveLength(50);

  await (
    await dragIn(page, source)
  )();
  await expect(chip).toHaveAttribute('data-state', 'done');
  expect(readTree(server)).toMatchObject(
    Object.fromEntries(files.map(([name, text]) => [`temp/scans/${name}`, text])),
  );
  expect(readdirSync(server.pathOf('temp'))).toEqual(['scans']);
});

test('U1 a file of a large drop that cannot be read fails by name, and is not sent empty', async ({
  page,
  server,
  scratch,
}) => {
  const files = Array.from({ length: 60 }, (_, n) => [`${n}.txt`, `file ${n}`]);
  const source = writeTree(join(scratch, 'scans'), Object.fromEntries(files));
  await page.goto('/');
  await page.evaluate(() => {
    const { stream } = Blob.prototype;
    File.prototype.stream = function () {
      if (this.name !== '7.txt') return stream.call(this);
      // As Chromium shows a file that has gone.
      Object.defineProperty(this, 'size', { value: 0 });
      return new ReadableStream({ pull: (controller) => controller.error(new Error('Gone')) });
    };
  });
  await (
    await dragIn(page, source)
  )();
  const chip = page.getByTestId('chip');
  await expect(chip).toContainText('1 of 60 files failed · The browser could not read 7.txt');
  expect(readdirSync(server.pathOf('temp/scans'))).toHaveLength(59);
});
