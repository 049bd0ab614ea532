import type { Locator, Page } from '@playwright/test';
import { boxOf } from '../support/boxes';
import { ask, attach, say, writeTree } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { Drawer } from '../support/drawer';
import { gate } from '../support/model/server';
import { expectStatus } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

test.use(PHONE);

const layersInHistory = (page: Page) =>
  expect.poll(() => page.evaluate(() => history.state['sveltekit:states']?.layers ?? 0));

/** Reads both boxes in one frame, since the layout may move between two calls. */
async function expectInside(inner: Locator, outer: Locator) {
  await expect(inner).toBeVisible();
  const [a, b] = await inner.evaluate(
    (part, whole) => [part, whole!].map((element) => element.getBoundingClientRect().toJSON()),
    await outer.elementHandle(),
  );
  expect(a.left).toBeGreaterThanOrEqual(b.left);
  expect(a.right).toBeLessThanOrEqual(b.right + 0.5);
}

test('Back closes a dialog, the viewer and the sheet in turn, and only then leaves the chat', async ({
  page,
  server,
}) => {
  writeTree(server.layout.workspace, { 'notes.txt': 'Milk' });
  await page.goto('/');
  await ask(page, 'Groceries');
  const chatUrl = page.url();
  const drawer = await Drawer.open(page);
  await drawer.view('notes.txt');
  await drawer.button('File actions').tap();
  await page.getByRole('menuitem', { name: 'Rename' }).tap();
  await layersInHistory(page).toBe(3);

  await page.goBack();
  await expect(drawer.dialog('Rename notes.txt')).toBeHidden();
  await expect(drawer.viewer).toBeVisible();
  await page.goBack();
  await expect(drawer.viewer).toBeHidden();
  await expect(drawer.item('notes.txt')).toBeVisible();
  await page.goBack();
  await expect(drawer.dialog('Workspace')).toBeHidden();
  await expect(page).toHaveURL(chatUrl);

  await test.step('what is closed by a tap leaves nothing to go back through', async () => {
    await Drawer.open(page);
    await layersInHistory(page).toBe(1);
    await drawer.button('Close workspace').tap();
    await layersInHistory(page).toBe(0);
    await page.goBack();
    await expect(page).toHaveURL('/');
  });

  await test.step('nor does a link in a sheet', async () => {
    await drawer.button('Show conversations').tap();
    await layersInHistory(page).toBe(1);
    await page.getByRole('link', { name: 'Groceries' }).tap();
    await expect(page).toHaveURL(chatUrl);
    await page.goBack();
    await expect(page).toHaveURL('/');
    await expect(page.getByRole('dialog')).toBeHidden();
  });
});

test('the header, the composer and a dialog stay above a keyboard that only pans the page', async ({
  page,
}) => {
  await page.goto('/');
  await ask(page, 'Groceries');
  await page.getByTestId('composer').fill('A line\n'.repeat(30));
  // What iOS reports. Chromium has no such keyboard to raise.
  const report = (area: { offsetTop: number; height: number; scale: number }) =>
    page.evaluate((area) => {
      for (const [name, value] of Object.entries(area)) {
        Object.defineProperty(visualViewport, name, { value, configurable: true });
      }
      visualViewport!.dispatchEvent(new Event('resize'));
    }, area);
  const expectAboveKeyboard = async (part: Locator) => {
    const { y, height } = await boxOf(part);
    expect(y).toBeGreaterThanOrEqual(300);
    expect(y + height).toBeLessThanOrEqual(300 + 380);
  };

  await report({ offsetTop: 300, height: 380, scale: 1 });
  for (const id of ['status', 'composer', 'send']) await expectAboveKeyboard(page.getByTestId(id));
  await expectSoundScreen(page, 'keyboard');
  await page.getByTestId('status').tap();
  await expectAboveKeyboard(page.getByRole('dialog'));
  await page.getByRole('button', { name: 'Close' }).tap();

  await report({ offsetTop: 300, height: 422, scale: 2 });
  expect((await boxOf(page.getByTestId('status'))).y).toBeLessThan(50);
});

test('a long name shows its end', async ({ page, server }) => {
  const name = `${'Quarterly report of the northern region '.repeat(2)}v12.txt`;
  writeTree(server.layout.workspace, { [name]: 'Up' });
  const drawer = await Drawer.open(page, '/');
  const end = (within: Locator) => within.getByText(/^.{0,3}v12\.txt$/);
  await expectInside(end(drawer.item(name)), drawer.item(name).getByTitle(name));
  await expectSoundScreen(page, 'long-name');
  await drawer.view(name);
  await expect(drawer.viewer.getByText('Up', { exact: true })).toBeVisible();
  await expectInside(end(drawer.viewer), drawer.viewer.getByRole('heading', { name, exact: true }));
});

test("a long name shows its end in a chip and in a turn's changes", async ({ page, link }) => {
  const name = `${'Quarterly report of the northern region '.repeat(2)}v12.txt`;
  const title = page.getByTitle(name, { exact: true });
  await page.goto(link.url);
  await expectStatus(page, 'online');
  await say(page, `!touch '${name}'`);
  await expect(title).toHaveCount(1);
  await attach(page, { [name]: 'Up' });
  await expect(title).toHaveCount(2);
  for (const one of await title.all()) await expectInside(one.getByText(/^.{0,3}v12\.txt$/), one);
  await expectSoundScreen(page, 'long-name-chip');

  await test.step('a file that is gone gets a row as tall, so its lines do not overlap', async () => {
    const row = page.getByTestId('turn-change');
    const { height } = await boxOf(row);
    await page.getByTestId('undo-turn').click();
    await expect(row).toContainText('Undone');
    expect((await boxOf(row)).height).toBeCloseTo(height, 0);
  });
});

for (const width of [320, 390]) {
  test(`the composer's buttons and its newest chip show at ${width} px`, async ({
    page,
    model,
    link,
  }) => {
    await page.setViewportSize({ width, height: 700 });
    model.script({ text: 'One', hold: gate().opened });
    await page.goto(link.url);
    await expectStatus(page, 'online');
    await say(page, 'Count');
    await expect(page.getByTestId('stop')).toBeVisible();
    for (const nth of [1, 2, 3, 4, 5]) {
      const name = `Scan of the lease for the flat in Lyon, page ${nth}.txt`;
      await attach(page, { [name]: name });
      await expect(page.getByTitle(name, { exact: true })).toBeInViewport({ ratio: 1 });
    }
    await expect(page.getByText('5 attachments')).toBeVisible();

    void link.stallAfter(2000);
    await attach(page, { 'film.mp4': Buffer.from(crypto.getRandomValues(new Uint8Array(65_000))) });
    await page.getByTestId('composer').fill('!ls');
    await expect(page.getByTestId('send-when-ready')).toBeVisible();
    const composer = page.locator('.composer');
    for (const button of await composer.locator('.controls button').all()) {
      await expectInside(button, composer);
    }
    await expectInside(page.getByText('Runs as a shell command'), composer);
    await expectSoundScreen(page, 'crowded-composer');
  });
}
