// What a phone adds: the camera, the microphone and the share sheet.
import { readdirSync, readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { fileTypeFromBuffer } from 'file-type';
import { ask } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { LAUNCH_OPTIONS } from '../support/chromium';
import { calling } from '../support/model/steps';
import { expectStatus } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

test.use({
  ...PHONE,
  launchOptions: {
    ...LAUNCH_OPTIONS,
    args: [...LAUNCH_OPTIONS.args, '--use-fake-device-for-media-stream'],
  },
});

async function choose(page: Page, name: string) {
  await page.getByRole('button', { name: 'More to attach' }).click();
  await page.getByRole('menuitem', { name }).click();
}

/** Chromium has no share sheet on Linux. This one refuses zips, as Android's does. */
async function addShareSheet(page: Page, { standalone = false } = {}) {
  const shared: unknown[] = [];
  await page.exposeFunction('onShared', (what: unknown) => shared.push(what));
  await page.addInitScript((standalone) => {
    Object.assign(navigator, { standalone, canShare: () => true });
    navigator.share = async ({ text, files: [file] = [] }) => {
      if (!standalone && file?.name.endsWith('.zip')) throw new DOMException('', 'NotAllowedError');
      await self.onShared(file ? [file.name, file.type, await file.text()] : text);
    };
  }, standalone);
  return shared;
}

test('a photo and a voice memo are taken offline, and arrive as attachments', async ({
  page,
  context,
  server,
  link,
}) => {
  await page.goto(link.url);
  await context.grantPermissions([]);
  await choose(page, 'Record a voice memo');
  await expect(page.getByText('The microphone is blocked')).toBeVisible();
  await context.grantPermissions(['microphone']);
  await choose(page, 'Record a voice memo');
  const recorder = page.getByRole('group', { name: 'Voice memo' });
  link.refuse();
  await expectStatus(page, 'unreachable');
  await expect(recorder.getByRole('timer')).toBeVisible();
  await expectSoundScreen(page, 'voice-memo');
  await recorder.getByRole('button', { name: 'Discard' }).click();
  await page.getByRole('button', { name: 'Undo' }).click();

  const choosing = page.waitForEvent('filechooser');
  await choose(page, 'Take a photo');
  const camera = await choosing;
  expect(await camera.element().getAttribute('capture')).toBe('environment');
  await camera.setFiles({ name: 'image.jpg', mimeType: 'image/jpeg', buffer: Buffer.from('x') });
  await expect(page.locator('[data-testid="chip"][data-saved="true"]')).toHaveCount(2);

  link.restore();
  await expect(page.locator('[data-testid="chip"][data-state="done"]')).toHaveCount(2);
  const [memo, photo] = readdirSync(server.pathOf('temp')).sort();
  expect([memo, photo]).toEqual([expect.stringMatching(/^Voice memo [\d .-]+\.m4a$/), 'image.jpg']);
  const type = await fileTypeFromBuffer(readFileSync(server.pathOf(`temp/${memo}`)));
  expect(type?.mime).toMatch(/mp4|m4a/);
});

test('a reply and a result go to the share sheet, and what it refuses is downloaded', async ({
  page,
  model,
}) => {
  const shared = await addShareSheet(page);
  const command = 'printf a,b > total.csv; printf PK > all.zip';
  model.script(calling('ExecuteCommand', { command }), 'It is **12**.');
  await page.goto('/');
  await ask(page, 'Add it up');
  await expectSoundScreen(page, 'share-result');

  await page.getByRole('button', { name: 'Share reply' }).click();
  await page.getByRole('button', { name: 'Share total.csv' }).click();
  await expect
    .poll(() => shared)
    .toEqual(['It is **12**.', ['total.csv', expect.stringMatching(/^text\/\w+$/), 'a,b']]);

  const downloading = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Share all.zip' }).click();
  expect((await downloading).suggestedFilename()).toBe('all.zip');
});

test('an installed iOS app downloads through the sheet, after a second tap if the file was slow', async ({
  page,
}) => {
  const shared = await addShareSheet(page, { standalone: true });
  await page.goto('/');
  await ask(page, '!printf one > a.txt; printf two > b.txt');
  await page.getByRole('button', { name: 'Download a.txt' }).click();
  await expect.poll(() => shared).toEqual([['a.txt', 'text/plain', 'one']]);

  await page.evaluate(() =>
    Object.defineProperty(navigator, 'userActivation', { value: { isActive: false } }),
  );
  await page.getByRole('button', { name: 'Download all results' }).click();
  await expect(page.getByText('results.zip is ready')).toBeVisible();
  await page.getByRole('button', { name: 'Share', exact: true }).click();
  await expect
    .poll(() => shared[1])
    .toEqual(['results.zip', 'application/zip', expect.any(String)]);
});
