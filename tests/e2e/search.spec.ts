import type { Page } from '@playwright/test';
import { writeTree } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { SCREENS } from '../support/chromium';
import { pdfOf } from '../support/documents';
import { Drawer, expectStatus } from '../support/drawer';
import { manyChats, storeChats } from '../support/past-chats';
import { scannedPdfOf } from '../support/scans';
import { expectSoundScreen } from '../support/screens';
import type { ServerProcess } from '../support/server';
import { writeTo } from '../support/toolbox';

const hit = (page: Page, name: string | RegExp) => page.getByRole('option', { name });
const field = (page: Page) => page.getByRole('combobox', { name: 'Search chats and files' });

async function fill(server: ServerProcess, at: number) {
  const turns = Array.from({ length: 80 }, (_, n): [string, string] => [
    `Question ${n}`,
    n === 25 ? 'The **dépôt** comes back in May.' : `Answer ${n}`,
  ]);
  await server.stop();
  storeChats(server.layout.database, [
    ...manyChats(60),
    { id: 'flat', title: 'The flat', at, turns },
  ]);
  const lines = Array.from({ length: 900 }, (_, n) => (n === 699 ? 'Depot paid' : `Line ${n + 1}`));
  writeTree(server.layout.workspace, { 'notes.txt': lines.join('\n') });
  const pages = [['One'], ['Two'], ['Three'], ['The depot is two months of rent'], ['Five']];
  writeTo(server.pathOf('home/lease.pdf'), pdfOf(pages));
  writeTo(server.pathOf('home/torn.pdf'), '%PDF-1.4 and no more');
  await server.start();
}

for (const { screen, device, tag } of SCREENS) {
  test.describe(screen, { tag }, () => {
    test.use(device);

    test('a hit opens at its message, line or page', async ({ page, server }) => {
      await fill(server, Date.parse('2024-03-05'));
      await page.goto('/');
      await expectStatus(page, 'online');
      const search = async () => {
        await page.keyboard.press('ControlOrMeta+k');
        await field(page).fill('depot');
      };

      if (device === PHONE) await page.getByRole('button', { name: /conversations/i }).click();
      await page.getByRole('button', { name: 'Search', exact: true }).click();
      await field(page).fill('depot');
      await expect(hit(page, /lease\.pdf home · page 4/)).toBeVisible();
      await expect(page.getByRole('option')).toHaveCount(3);
      await page.getByText('1 file could not be read in full').click();
      await expect(page.getByText(/^home\/torn\.pdf: .*PDF/)).toBeVisible();
      await expectSoundScreen(page, 'search');
      await field(page).press('Enter');
      await expect(page).toHaveURL('/c/flat');
      await expect(page.getByText('comes back in May')).toBeInViewport();
      await expectSoundScreen(page, 'search-hit');

      const { viewer } = new Drawer(page);
      await search();
      await hit(page, /notes\.txt line 700/).click();
      await expect(viewer.getByText('Depot paid')).toBeInViewport();

      await search();
      await hit(page, /lease\.pdf/).click();
      await expect(viewer.getByText('The depot is two months')).toBeInViewport();
    });
  });
}

test('a hit in a scan opens with the line that was read', async ({ page, server }) => {
  test.setTimeout(150_000);
  writeTo(server.pathOf('signed.pdf'), await scannedPdfOf('Signed for the deposit'));
  await expect
    .poll(() => server.json('GET', '/api/search?q=deposit'), { timeout: 90_000 })
    .toMatchObject({ files: [{ path: 'signed.pdf' }] });
  await page.goto('/');
  await expectStatus(page, 'online');
  await page.keyboard.press('ControlOrMeta+k');
  await field(page).fill('deposit');
  await hit(page, /signed\.pdf/).click();
  const { viewer } = new Drawer(page);
  await expect(viewer.getByText('Signed for the deposit')).toBeVisible({ timeout: 30_000 });
  await viewer.getByLabel('Find in this file').fill('mistakes');
  await expect(viewer).toContainText('No matches');
});

test.describe('with the app installed', () => {
  test.use({ serviceWorkers: 'allow' });

  test('offline, it searches the chats and files that the device has', async ({
    profile,
    server,
  }) => {
    await fill(server, Date.now());
    const drawer = await Drawer.open(await profile.open());
    await expect(await drawer.view('notes.txt')).toContainText('Line 1');
    await drawer.button('Close file').click();
    await drawer.page.getByRole('link', { name: 'The flat' }).click();
    await expect(drawer.page.getByText('Answer 79')).toBeVisible();
    await drawer.page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
    await server.stop();
    await profile.close();

    const page = await profile.open();
    await expectStatus(page, 'unreachable');
    await page.getByTestId('composer').focus();
    await page.keyboard.press('ControlOrMeta+k');
    await page.keyboard.type('DEPOT');
    await expect(field(page)).toHaveValue('DEPOT');
    await expect(page.getByTestId('composer')).toHaveValue('');
    await expect(page.getByRole('option')).toHaveText([/The flat/, /notes\.txt\s+line 700/]);
    await expect(page.getByText('Offline: only the chats and files on this device')).toBeVisible();
    await hit(page, /The flat/).click();
    await expect(page.getByText('comes back in May')).toBeInViewport();
  });
});
