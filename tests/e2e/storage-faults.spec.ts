import { renameSync, rmSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { MiB } from '#protocol/limits';
import { expect, test as base } from '../support/fixtures';
import { expectSoundScreen } from '../support/screens';
import { expectArrived, pick, sha256Of, uploadedNames, writeRandomFile } from '../support/uploads';

const SIZE = 40 * MiB;

/** An app whose link will stall at 10 MiB, and a file to give it. */
const test = base.extend<{
  scene: { page: Page; original: string; hash: string; stalled: Promise<void> };
}>({
  scene: async ({ profile, link, scratch }, use) => {
    const original = writeRandomFile(scratch, 'export.bin', SIZE);
    const page = await profile.open(link.url);
    await expect(page.getByText('Online')).toBeVisible();
    const stalled = link.stallAfter(10 * MiB);
    await use({ page, original, hash: await sha256Of(original), stalled });
  },
});

async function storage(page: Page) {
  const devtools = await page.context().newCDPSession(page);
  const { origin } = new URL(page.url());
  return {
    limitTo: (quotaSize: number) =>
      devtools.send('Storage.overrideQuotaForOrigin', { origin, quotaSize }),
    wipe: () => devtools.send('Storage.clearDataForOrigin', { origin, storageTypes: 'indexeddb' }),
  };
}

/** The browser holds on to a storage limit for 30 s, unless it is set before anything is stored. */
async function fillStorage(page: Page) {
  const { limitTo, wipe } = await storage(page);
  await limitTo(2 * MiB);
  await wipe();
  await page.reload();
}

test('U2 with storage full, the chip says to keep the app open, and the file arrives', async ({
  scene: { page, original, hash, stalled },
  server,
  link,
}) => {
  await fillStorage(page);
  await pick(page, original);
  await stalled;
  await expect(page.getByTestId('chip')).toContainText('keep the app open');
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'false');

  const warning = page.waitForEvent('dialog');
  await page.close({ runBeforeUnload: true });
  expect((await warning).type()).toBe('beforeunload');
  await (await warning).dismiss();

  link.restore();
  await expectArrived(page, server, original, hash);
});

test('U2 where Blobs are refused, bytes are saved in their place', async ({
  scene: { page, original, hash, stalled },
  server,
  link,
}) => {
  await page.workers()[0]!.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value, key) {
      if (value?.data instanceof Blob) throw new DOMException('No Blobs', 'DataCloneError');
      return put.call(this, value, key);
    };
  });
  await pick(page, original);
  await stalled;
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true');

  await page.goto('about:blank');
  rmSync(original);
  link.restore();
  await page.goto(link.url);
  await expectArrived(page, server, original, hash);
});

test('U5 after site data is wiped under an upload, the same file goes on where it was', async ({
  scene: { page, original, hash, stalled },
  server,
  link,
}) => {
  await pick(page, original);
  await stalled;
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true');

  await (await storage(page)).wipe();
  await expect(page.getByTestId('chip')).toHaveCount(0);
  link.cut();
  link.restore();
  link.resetCounts();
  await pick(page, original);

  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  expect(await sha256Of(server.pathOf('temp/export.bin'))).toBe(hash);
  expect(link.bytesUp).toBeLessThan(SIZE - 7 * MiB);
});

test('U2 an original that is rewritten mid-read arrives as it was picked', async ({
  scene: { page, original, hash, stalled },
  server,
  link,
  scratch,
}) => {
  await pick(page, original);
  await stalled;
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true');

  writeRandomFile(scratch, 'export.bin', SIZE);
  link.restore();
  await expectArrived(page, server, original, hash);
});

test('U1 with no saved copy, a rewritten original is asked for again and never mixed', async ({
  scene: { page, stalled },
  server,
  link,
  scratch,
}) => {
  const original = writeRandomFile(scratch, 'large.bin', 3 * SIZE);
  await fillStorage(page);
  await pick(page, original);
  await stalled;
  await expect(page.getByTestId('chip')).toContainText('keep the app open');

  renameSync(writeRandomFile(scratch, 'next.bin', 3 * SIZE), original);
  link.restore();

  await expect(page.getByTestId('chip')).toContainText('large.bin was changed, moved or deleted');
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'error');
  expect(uploadedNames(server.layout)).toEqual([]);
});

for (const way of ['its button', 'a drop']) {
  test(`U5 a file that a reload lost is asked for, and ${way} completes its chip`, async ({
    scene: { page, original, hash, stalled },
    server,
    link,
    scratch,
  }) => {
    const chip = page.getByTestId('chip');
    const addAgain = async (path: string) => {
      const chooser = page.waitForEvent('filechooser');
      await chip.getByRole('button', { name: 'Add export.bin again' }).click();
      await (await chooser).setFiles(path);
    };
    await fillStorage(page);
    await pick(page, original);
    await stalled;
    page.on('dialog', (warning) => warning.accept());
    await page.goto('about:blank');
    link.cut();
    link.restore();
    await page.goto(link.url);
    await expect(chip).toContainText('The app was closed before export.bin was saved');
    await expect(chip.getByRole('button', { name: /Retry/ })).toHaveCount(0);
    await expectSoundScreen(page, 'lost-file');
    await addAgain(writeRandomFile(scratch, 'other.bin', MiB));
    await expect(page.getByText('That is not export.bin')).toBeVisible();

    link.resetCounts();
    await (way === 'a drop' ? pick(page, original) : addAgain(original));
    await expectArrived(page, server, original, hash);
    await expect(chip).toHaveCount(1);
    expect(link.bytesUp).toBeLessThan(SIZE - 7 * MiB);
  });
}
