import type { Credential } from '#protocol/access';
import { answers, ask, say, writeTree } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { Drawer, expectOnDisk, readTree } from '../support/drawer';
import { expectStatus, openSettings, share, textFile, waitUntilCached } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

test('a revoked device shows no question, no work and no promise that it cannot keep', async ({
  page,
  server,
}) => {
  await server.json('PATCH', '/api/tools/settings', { approvalMode: 'strict' });
  await page.goto('/');
  await say(page, '!ls');
  await expect(page.getByTestId('approval')).toBeVisible();
  const panel = await openSettings(page, 'Devices');
  await expect(panel).toContainText('This device');

  const [device] = await server.json<Credential[]>('GET', '/api/devices');
  await server.json('DELETE', `/api/devices/${device!.id}`);
  await expect(panel).toHaveText(/shows once you sign in/);
  await page.keyboard.press('Escape');
  await expect(page.getByTestId('approval')).toBeHidden();
  await expect(answers(page)).toContainText('The rest shows when you sign in');
  await expect(page.getByRole('img', { name: /Running|Working|Needs approval/ })).toHaveCount(0);
  await expect(page.getByTestId('stop')).toBeHidden();
  await page.getByTestId('composer').fill('Later');
  await page.getByTestId('send-when-ready').click();
  await expect(page.getByText('Sends when you sign in')).toBeVisible();
  await expectSoundScreen(page, 'revoked');
});

test('a device with a fast clock shows a pairing code, and can be renamed', async ({ page }) => {
  await page.clock.install({ time: Date.now() + 3_600_000 });
  await page.goto('/');
  const panel = await openSettings(page, 'Devices');
  await panel.getByRole('button', { name: 'Show a pairing code' }).click();
  await expect(panel.getByTestId('pairing-code')).toBeVisible();

  await panel.getByRole('button', { name: /^Rename/ }).click();
  await expectSoundScreen(page, 'rename-device');
  await new Drawer(page).answer('Kitchen laptop');
  await expect(panel.getByRole('listitem')).toContainText('Kitchen laptop');
  await expect(panel.getByTestId('pairing-code')).toBeVisible();
  await page.clock.fastForward('10:01');
  await expect(panel).toContainText('That code has expired');
});

test.describe('installed', () => {
  test.use({ serviceWorkers: 'allow' });

  test('a share is said to stay on the device only while it does', async ({ page, server }) => {
    const notice = page.getByRole('group', { name: 'Shared with Holdall' });
    await page.goto('/');
    await waitUntilCached(page);
    await share(page, server.url, { files: [textFile('setup.exe', 'MZ')] });
    await expect(page.getByText('Nothing of that share was kept')).toBeVisible();
    await expect(notice).toBeHidden();

    await share(page, server.url, { files: [textFile('taxi.txt', '18')] });
    await expect(notice).toBeVisible();
    await page.getByTestId('status').click();
    await expect(page.getByRole('dialog')).toContainText(
      /Nothing is waiting to be sent.*Not sent until you say so.*taxi\.txt/s,
    );
    await page.getByRole('dialog').getByRole('button', { name: 'Upload taxi.txt' }).click();
    await page.getByRole('button', { name: 'Close' }).click();
    await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
    await expect(notice).toBeHidden();
  });
});

test('an outside upload is offered in the chat that was open and in a new one, not in others', async ({
  page,
  server,
}) => {
  const inbox = page.getByRole('group', { name: 'Uploaded from outside the app' });
  const newChat = () =>
    page.getByRole('navigation').getByRole('link', { name: 'New chat' }).click();
  await page.goto('/');
  await ask(page, 'Groceries');
  await newChat();
  await expect(answers(page)).toHaveCount(0);
  await ask(page, 'Taxes');
  await server.fetch('/api/uploads?name=memo.txt', { method: 'POST', body: 'Memo' });
  await expect(inbox).toBeVisible();
  await page.getByRole('link', { name: 'Groceries' }).click();
  await expect(inbox).toBeHidden();
  await newChat();
  await expect(inbox).toBeVisible();
});

test('a double click on Restore restores one item, with no error', async ({ page, server }) => {
  writeTree(server.layout.workspace, { 'a.txt': 'A', 'b.txt': 'B' });
  const drawer = await Drawer.open(page, '/');
  for (const name of ['a.txt', 'b.txt']) {
    await drawer.delete(name);
    await expectOnDisk(server, name).toBeUndefined();
  }
  await drawer.button('Trash').click();
  await drawer.button('Restore b.txt').dblclick({ delay: 100 });
  await expect(drawer.button('Restore b.txt')).toBeHidden();
  await expect(drawer.button('Restore a.txt')).toBeEnabled();
  await expect(drawer.dialog('Trash').getByRole('alert')).toHaveCount(0);
  expect(readTree(server)).toEqual({ 'b.txt': 'B' });
});

test('Move asks before it makes a folder', async ({ page, server }) => {
  writeTree(server.layout.workspace, { 'a.txt': 'A', 'docs/': '' });
  const drawer = await Drawer.open(page, '/');
  await drawer.choose('a.txt', 'Move');
  await drawer.answer('dcos');
  await drawer.button('Cancel', drawer.dialog('Create a folder?')).click();
  await drawer.choose('a.txt', 'Move');
  await drawer.answer('docs/2026');
  await drawer.button('Create and move').click();
  await expectOnDisk(server, 'docs/2026/a.txt').toBe('A');
  expect(readTree(server)).not.toHaveProperty(['dcos/']);
});

test('@ suggests across a space, and leaves prose alone', async ({ page, server }) => {
  writeTree(server.layout.workspace, { 'Q3 sales.csv': '1', 'Q3 costs.csv': '2' });
  await page.goto('/');
  await expectStatus(page, 'online');
  const composer = page.getByTestId('composer');
  await composer.pressSequentially('@Q3 sa');
  await expect(page.getByRole('option')).toHaveText([/Q3 sales\.csv/]);
  await composer.press('Enter');
  await composer.pressSequentially('and @Q3');
  await expect(page.getByRole('option')).toHaveCount(2);
  await composer.pressSequentially(' in all');
  await composer.press('Enter');
  await expect(page.getByText(/You said:.*@Q3 sales\.csv and @Q3 in all/s)).toBeVisible();
});

test('a file created offline under a name that the server has gained is kept, and only that is said', async ({
  page,
  server,
  link,
}) => {
  writeTree(server.layout.workspace, { 'a.txt': 'A' });
  const drawer = await Drawer.open(page, link.url);
  // With no service worker, the editor must be loaded while the server is there.
  await drawer.view('a.txt');
  await drawer.append('');
  link.refuse();
  await expectStatus(page, 'unreachable');
  await drawer.create('file', 'plan.txt');
  await expect(drawer.viewer).toHaveAttribute('data-path', 'plan.txt');
  await drawer.editor.fill('Mine');
  await drawer.save();
  writeTree(server.layout.workspace, { 'plan.txt': 'Theirs' });
  link.restore();
  await expect(drawer.toasts).toContainText('plan.txt was created elsewhere meanwhile');
  await expect(drawer.refusals).toHaveCount(0);
  expect(Object.values(readTree(server)).sort()).toEqual(['A', 'Mine', 'Theirs']);
});
