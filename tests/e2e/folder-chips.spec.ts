// A chip tells the truth, and closing one takes back what it alone did.
import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { MiB } from '#protocol/limits';
import { attach, dragIn, writeTree } from '../support/chat';
import { expectOnDisk, expectStatus, readTree } from '../support/drawer';
import { expect, test } from '../support/fixtures';
import { expectSoundScreen } from '../support/screens';
import { writeRandomFile } from '../support/uploads';

/** Small files get through, and a large one stays on its way. */
const SLOW = { bitsPerSecond: 1_000_000 };

const numbered = (count: number, folder = '') =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${folder}${n}.txt`, `file ${n}`]));

async function drop(page: Page, folder: string, choice?: string) {
  const letGo = await dragIn(page, folder);
  await letGo();
  if (choice) await page.getByRole('button', { name: choice, exact: true }).click();
}

test('U7 U10 a folder outlasts a second drop, a rename and a cancelled update', async ({
  page,
  server,
  link,
  scratch,
}) => {
  const chips = page.getByTestId('chip');
  const count = (path: string) =>
    existsSync(server.pathOf(path)) && readdirSync(server.pathOf(path)).length;
  const source = writeTree(join(scratch, 'leases'), numbered(39));
  writeRandomFile(source, 'z.bin', 8 * MiB);
  await page.goto(link.url);
  await expectStatus(page, 'online');

  await test.step('closing the first chip leaves what the second counts on', async () => {
    link.shape(SLOW);
    await drop(page, source);
    await expect.poll(() => count('temp/leases')).toBe(39);
    writeTree(source, { 'later.txt': 'later' });
    await drop(page, source, 'Update');
    await expectOnDisk(server, 'temp/leases/later.txt').toBe('later');
    await page.getByTestId('chip-remove').first().click();
    await expect(chips).toHaveCount(1);
  });

  await test.step('the rest follows a rename on the server, and so does the chip', async () => {
    renameSync(server.pathOf('temp/leases'), server.pathOf('temp/rents'));
    await expect(chips).toContainText('rents');
    link.shape({});
    await expect(chips).toHaveAttribute('data-state', 'done');
    await expect(chips).toContainText('41 files');
    expect([count('temp'), count('temp/rents')]).toEqual([1, 41]);
    await page.getByTestId('chip-remove').click();
  });

  await test.step('a cancelled update leaves the folder as it was', async () => {
    const before = readTree(server, 'base64');
    const changed = writeTree(join(scratch, 'rents'), { '1.txt': 'new', 'sub/added.txt': 'added' });
    writeRandomFile(changed, 'film.bin', 9 * MiB);
    link.shape(SLOW);
    await drop(page, changed, 'Update');
    await expectOnDisk(server, 'temp/rents/1.txt').toBe('new');
    await expectOnDisk(server, 'temp/rents/sub/added.txt').toBe('added');
    await expect(chips).toContainText('% of');
    await page.getByTestId('chip-remove').click();
    await expect(page.getByText('what it replaced is put back')).toBeVisible();
    await expectSoundScreen(page, 'cancelled-update');
    // The cancel waits behind all that was sent while the link still seemed fast.
    link.shape({});
    await expect.poll(() => count('temp/rents')).toBe(41);
    expect(readTree(server, 'base64')).toEqual(before);
  });
});

test('U10 a failure costs no file that arrived, and a cancel gives a duplicate its name back', async ({
  page,
  server,
  link,
  scratch,
}) => {
  const chips = page.getByTestId('chip');
  const source = writeTree(join(scratch, 'scans'), { ...numbered(30), 'old/run.log': 'late' });
  await page.goto(link.url);
  await expectStatus(page, 'online');
  link.refuse();
  await drop(page, source);
  await expect(chips).toHaveAttribute('data-saved', 'true');
  await server.json('PUT', '/api/settings/extensions', { list: '*,!.log' });
  link.restore();
  await expect(chips).toContainText('1 of 31 files failed · old/run.log: Extension not allowed');
  await page.setViewportSize({ width: 390, height: 844 });
  await expectSoundScreen(page, 'failed-in-folder');
  await page.getByTestId('chip-remove').click();
  await expect(page.getByText('Kept 30 files in temp/scans')).toBeVisible();

  await attach(page, { 'earlier.txt': 'file 0' });
  await expect(chips).toHaveAttribute('data-state', 'done');
  link.shape(SLOW);
  const batch = writeTree(join(scratch, 'batch'), numbered(12));
  writeRandomFile(batch, 'z.bin', 8 * MiB);
  await page
    .getByTestId('attach-input')
    .setInputFiles(readdirSync(batch).map((name) => join(batch, name)));
  await expect(chips.first()).toContainText('0.txt');
  await page.getByTestId('chip-remove').last().click();
  await expect(page.getByText('get their names back')).toBeVisible();
  await expectSoundScreen(page, 'cancelled-batch');
  await expect.poll(() => readdirSync(server.pathOf('temp'))).toEqual(['earlier.txt', 'scans']);
  await expect(chips).toContainText('earlier.txt');
  expect(readdirSync(server.pathOf('temp/scans'))).toHaveLength(30);
});
