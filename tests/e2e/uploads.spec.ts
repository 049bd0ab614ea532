import { appendFileSync, copyFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BLOCK_BYTES, MiB } from '#protocol/limits';
import { attach } from '../support/chat';
import { expect, test } from '../support/fixtures';
import {
  expectArrived,
  NOTHING_UNSENT,
  pick,
  sha256Of,
  stagedNames,
  unsentRecords,
  uploadedNames,
  writeRandomFile,
} from '../support/uploads';

test('U2 U3 256 MiB outlast a cut link, a reload, a killed server and a killed browser', async ({
  server,
  link,
  profile,
  scratch,
}) => {
  const size = 256 * MiB;
  const original = writeRandomFile(scratch, 'export.bin', size);
  const hash = await sha256Of(original);
  const nextStretch = () => {
    link.restore();
    return link.stallAfter(50 * MiB);
  };
  let page = await profile.open(link.url);
  await expect(page.getByTestId('composer')).toBeVisible();
  let stalled = nextStretch();
  await pick(page, original);
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true', { timeout: 90_000 });

  await test.step('the link is cut', async () => {
    await stalled;
    link.refuse();
    await expect(page.getByTestId('chip')).toContainText('Waiting for network');
    stalled = nextStretch();
  });
  await test.step('the page is left and loaded again', async () => {
    await stalled;
    await page.goto('about:blank');
    stalled = nextStretch();
    await page.goto(link.url);
  });
  await test.step('the server is killed', async () => {
    await stalled;
    await server.kill();
    link.cut();
    await server.start();
    stalled = nextStretch();
  });
  await test.step('the browser is killed and the original deleted', async () => {
    await stalled;
    await profile.kill();
    rmSync(original);
    expect(uploadedNames(server.layout)).toEqual([]);
    link.restore();
    page = await profile.open(link.url);
  });

  await expectArrived(page, server, original, hash);
  // The kill loses what was not synced, at most eight blocks; each other break, part of a frame.
  expect(link.bytesUp - size).toBeLessThan(8 * BLOCK_BYTES + 4 * MiB);
  await expect.poll(async () => (await unsentRecords(page)).chunks).toBe(0);
});

test("U2 a saved file outlasts a kill in the middle of the browser's own write", async ({
  server,
  link,
  profile,
  scratch,
}) => {
  const original = writeRandomFile(scratch, 'film.mp4', 12 * MiB);
  const hash = await sha256Of(original);
  let page = await profile.open(link.url);
  await expect(page.getByText('Online')).toBeVisible();
  link.shape({ bitsPerSecond: 4e6 });
  await pick(page, original);
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true');
  await profile.kill();

  // LevelDB writes a record's header and its contents apart. This one announces 200 bytes.
  const storage = join(profile.folder, 'Default/IndexedDB');
  for (const name of readdirSync(storage, { recursive: true, encoding: 'utf8' })) {
    if (name.endsWith('.log'))
      appendFileSync(join(storage, name), Buffer.of(1, 2, 3, 4, 200, 0, 1));
  }
  page = await profile.open(link.url);
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'uploading');
  await expect.poll(() => page.evaluate(() => indexedDB.databases())).toHaveLength(1);
  await profile.kill();

  rmSync(original);
  link.shape({});
  await expectArrived(await profile.open(link.url), server, original, hash);
});

test('U5 U6 U7 the same bytes under a new name are not sent again; other bytes are kept', async ({
  server,
  link,
  page,
  scratch,
}) => {
  const size = 64 * MiB;
  const first = writeRandomFile(scratch, 'draft.bin', size);
  const hash = await sha256Of(first);
  const done = page.locator('[data-testid="chip"][data-state="done"]');
  await page.goto(link.url);
  await pick(page, first);
  await expect(done).toHaveCount(1, { timeout: 60_000 });

  const again = first.replace('draft', 'final');
  copyFileSync(first, again);
  link.resetCounts();
  await pick(page, again);
  await expect(done).toHaveCount(2);
  expect(link.bytesUp).toBeLessThan(size / 100);
  expect(await server.json('GET', '/api/hash-index')).toEqual({ 'temp/final.bin': hash });

  await attach(page, { 'final.bin': 'other bytes' });
  await expect(done.last()).toContainText('final (2).bin');
  expect(uploadedNames(server.layout)).toEqual(['final (2).bin', 'final.bin']);

  await test.step('U10 closing a finished chip deletes nothing', async () => {
    for (const left of [2, 1, 0]) {
      await page.getByTestId('chip-remove').first().click();
      await expect(page.getByTestId('chip')).toHaveCount(left);
    }
    await expect.poll(() => unsentRecords(page)).toEqual(NOTHING_UNSENT);
    expect(await sha256Of(server.pathOf('temp/final.bin'))).toBe(hash);
    expect(readFileSync(server.pathOf('temp/final (2).bin'), 'utf8')).toBe('other bytes');
  });
});

test('C1 U9 U10 Send waits for every chip, and a closed chip leaves nothing behind', async ({
  server,
  link,
  page,
  scratch,
}) => {
  const chips = page.getByTestId('chip');
  await page.goto(link.url);
  await page.getByTestId('composer').fill('Look at these');

  await attach(page, { 'setup.exe': 'MZ', 'notes.txt': 'kept' });
  await expect(page.getByText('Extension not allowed: .exe')).toBeVisible();
  await expect(chips).toHaveAttribute('data-state', 'done');
  await expect(page.getByTestId('send')).toBeEnabled();

  for (const closed of ['online', 'offline']) {
    await test.step(`closed ${closed}`, async () => {
      const stalled = link.stallAfter(6 * MiB);
      await pick(page, writeRandomFile(scratch, `${closed}.bin`, 40 * MiB));
      await stalled;
      await expect(chips.last()).toHaveAttribute('data-saved', 'true');
      await expect(page.getByTestId('send')).toBeDisabled();
      await expect.poll(() => stagedNames(server.layout)).toHaveLength(1);

      if (closed === 'offline') link.refuse();
      await chips.last().getByTestId('chip-remove').click();
      await expect(page.getByTestId('send')).toBeEnabled();
      await expect.poll(async () => (await unsentRecords(page)).chunks).toBe(0);
      link.restore();
      await expect
        .poll(() => unsentRecords(page))
        .toEqual({ ...NOTHING_UNSENT, chips: 1, uploads: 1 });
      expect(stagedNames(server.layout)).toEqual([]);
      expect(uploadedNames(server.layout)).toEqual(['notes.txt']);
    });
  }
});
