// What the user has typed stays until they drop it.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { attach } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { Drawer, expectOnDisk, expectStatus, readTree } from '../support/drawer';
import { share, textFile, waitUntilCached } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

test("one tab's discard leaves the text of another, and can be undone", async ({
  page,
  server,
}) => {
  writeFileSync(server.pathOf('plan.txt'), 'base');
  const first = await Drawer.open(page, '/');
  await first.view('plan.txt');
  await first.append(' first');
  const second = await Drawer.open(await page.context().newPage(), '/');
  await second.view('plan.txt');
  await second.editor.fill('second');
  await second.button('Discard', second.viewer).click();
  await second.button('Undo', second.toasts).click();
  await expect(second.editor).toHaveText('second');
  await second.save();

  await Drawer.open(page, '/');
  await first.view('plan.txt');
  await expect(first.editor).toHaveText('base first');
});

test('an unsaved edit outlasts its file, and keeps off a new one', async ({ page, server }) => {
  writeFileSync(server.pathOf('gone.txt'), 'a');
  writeFileSync(server.pathOf('moved.txt'), 'b');
  mkdirSync(server.pathOf('archive/old'), { recursive: true });
  const drawer = await Drawer.open(page, '/');
  const unsaved = (name: string) => page.getByTestId('unsaved-text').filter({ hasText: name });
  for (const path of ['gone.txt', 'moved.txt']) {
    await drawer.view(path);
    await drawer.append(' typed');
  }
  await drawer.button('Close file').click();
  await page.goto('about:blank');
  rmSync(server.pathOf('gone.txt'));
  renameSync(server.pathOf('moved.txt'), server.pathOf('archive/old/2025.txt'));
  await Drawer.open(page, '/');
  await expect(unsaved('deleted or moved')).toHaveCount(2);
  await expectSoundScreen(page, 'unsaved-text');

  writeFileSync(server.pathOf('gone.txt'), 'a stranger');
  await Drawer.open(page, '/');
  await expect(await drawer.view('gone.txt')).toContainText('a stranger');
  await expect(drawer.button('Edit', drawer.viewer)).toBeVisible();
  for (const [path, text] of Object.entries({ 'gone.txt': 'a typed', 'moved.txt': 'b typed' })) {
    await drawer.button('Continue', unsaved(path)).click();
    await expect(drawer.editor).toHaveText(text);
    await drawer.button('Save', drawer.viewer).click();
    await expect(unsaved(path)).toHaveCount(0);
  }
  await expect
    .poll(() => readTree(server))
    .toEqual({
      'archive/': '',
      'archive/old/': '',
      'archive/old/2025.txt': 'b typed',
      'gone.txt': 'a stranger',
      'gone (2).txt': 'a typed',
    });
});

test('C5 after a conflict, saving goes on in the copy', async ({ page, server }) => {
  writeFileSync(server.pathOf('plan.txt'), 'base');
  const drawer = await Drawer.open(page, '/');
  await drawer.view('plan.txt');
  await drawer.append(' one');
  writeFileSync(server.pathOf('plan.txt'), 'theirs');
  await page.keyboard.press('ControlOrMeta+s');
  await expect(drawer.viewer).toHaveAttribute('data-path', 'plan (2).txt');
  await page.keyboard.insertText(' two');
  await page.keyboard.press('ControlOrMeta+s');
  await expect
    .poll(() => readTree(server))
    .toEqual({ 'plan.txt': 'theirs', 'plan (2).txt': 'base one two' });
});

test('what is cancelled offline can be had back', async ({ page, server, link }) => {
  writeFileSync(server.pathOf('plan.txt'), 'base');
  const composer = page.getByTestId('composer');
  const drawer = await Drawer.open(page, link.url);
  await drawer.view('plan.txt');
  await drawer.append(' typed');
  // With no service worker, what loads on first use must be used while the server is there.
  await page.getByTestId('status').click();
  await drawer.button('Close', page.getByRole('dialog')).click();
  link.refuse();
  await expectStatus(page, 'unreachable');
  await drawer.save();
  await drawer.choose('plan.txt', 'Cancel pending change');
  await drawer.button('Undo', drawer.toasts).click();
  await expect(drawer.viewer).toContainText('base typed');

  await composer.fill('First');
  await page.getByTestId('send-when-ready').click();
  await expect(composer).toHaveValue('');
  await composer.fill('Second');
  await attach(page, { 'notes.txt': 'notes' });
  await page.getByTestId('status').click();
  await drawer.button('Cancel: Send “First”').click();
  await expect(page).toHaveURL(`${link.url}/`);
  await expect(composer).toHaveValue('Second\nFirst');
  await expect(page.getByTestId('chip').first()).toContainText('notes.txt');
  link.restore();
  await expectOnDisk(server, 'plan.txt').toBe('base typed');
});

test.describe('on a phone', () => {
  test.use({ ...PHONE, serviceWorkers: 'allow' });

  test('a share sets an unrelated draft aside', async ({ page, server }) => {
    const composer = page.getByTestId('composer');
    const other = page.getByTestId('other-draft');
    await page.goto('/');
    await waitUntilCached(page);
    await composer.fill('About my taxes');
    await attach(page, { 'tax.txt': 'private' });
    await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
    await share(page, server.url, { text: 'Lunch', files: [textFile('lunch.txt', '12')] });
    await expect(composer).toHaveValue('Lunch');
    await expect(page.getByTestId('chip')).toHaveText([/lunch\.txt/]);
    await expect(other).toContainText('About my taxes · tax.txt');
    await expectSoundScreen(page, 'other-draft');

    await other.getByRole('button', { name: 'Open' }).click();
    await expect(composer).toHaveValue('About my taxes');
    await expect(other).toHaveText([/Lunch · lunch\.txt/]);

    await share(page, server.url, { text: 'Dinner' });
    await expect(page.getByText('2 unsent drafts')).toBeVisible();
    await expect(other).toHaveCount(0);
    await page.getByRole('button', { name: 'Show', exact: true }).click();
    await other.filter({ hasText: 'Lunch' }).getByRole('button', { name: 'Discard' }).click();
    await expect(other).toHaveText([/About my taxes/]);
  });
});
