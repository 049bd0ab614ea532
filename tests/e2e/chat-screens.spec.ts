import { randomBytes } from 'node:crypto';
import { answers, ask, asked, attach, dragIn, say, writeTree } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { SCREENS } from '../support/chromium';
import { calling } from '../support/model/steps';
import { openSettings } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

const REPORT = `## Sales by region

North leads, mostly on **repeat orders**. The figures come from \`temp/sales.csv\`.

| Region | Orders | Revenue |
| --- | ---: | ---: |
| North | 1,204 | €48,160 |
| South | 860 | €31,820 |

- [x] Checked for duplicates
- [ ] Compare with [last year](https://example.org)

\`\`\`python
import pandas as pd  # once
print(pd.read_csv("temp/sales.csv").head(3))
\`\`\``;

for (const { screen, device, tag } of SCREENS) {
  test.describe(`on a ${screen}, all fits and axe finds nothing serious`, { tag }, () => {
    test.use(device);

    test('in a chat with every kind of content', async ({ page, server, link, model, scratch }) => {
      model.script(
        { reasoning: 'Read it.', ...calling('ReadFile', { path: 'temp/sales.csv' }) },
        REPORT,
        { status: 401, message: 'Bad key' },
        calling('ExecuteCommand', { command: 'pip install pandas && python report.py --all' }),
      );
      await page.goto(link.url);
      await attach(page, { 'sales.csv': 'region,total\nNorth,1', 'setup.exe': 'MZ' });
      await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
      await page.getByTestId('composer').pressSequentially('/');
      await expect(page.getByRole('listbox')).toBeVisible();
      await expectSoundScreen(page, 'welcome');

      await ask(page, 'Which region sells most?');
      await page.getByRole('button', { name: /^Read temp/ }).click();
      await expect(answers(page)).toContainText('North,1');
      await expectSoundScreen(page, 'reply');

      await say(page, 'And last year?');
      await expect(answers(page).last()).toHaveAttribute('data-state', 'failed');
      await asked(page).last().getByRole('button', { name: 'Edit and resend' }).click();
      await expectSoundScreen(page, 'failure');
      await page.keyboard.press('Escape');

      await server.json('PATCH', '/api/tools/settings', { approvalMode: 'strict' });
      await say(page, 'Write it up');
      await expect(page.getByTestId('approval')).toBeVisible();
      await say(page, 'Then chart it', 'send-after');
      await expect(asked(page).last()).toHaveAttribute('data-state', 'queued');
      await expectSoundScreen(page, 'approval');
      // What an on-screen keyboard leaves.
      await page.setViewportSize({ ...device.viewport, height: 400 });
      await expect(page.getByTestId('send')).toBeInViewport({ ratio: 1 });
      await page.setViewportSize(device.viewport);
      await page.getByRole('button', { name: 'Deny' }).click();
      await expect(answers(page).last()).toContainText('Then chart it');

      const drop = await dragIn(page, writeTree(scratch, { 'a.txt': 'a', '.git/HEAD': 'ref' }));
      await drop();
      await expect(page.getByRole('dialog')).toBeVisible();
      await expectSoundScreen(page, 'dropped-project');
      await page.keyboard.press('Escape');

      await page.getByTestId('status').click();
      await expect(page.getByText('Nothing is waiting')).toBeVisible();
      await page.keyboard.press('Escape');
      link.refuse();
      await attach(page, { 'A long name for a quarterly report, final.pdf': randomBytes(300_000) });
      await page.getByTestId('composer').fill('Compare with this');
      await page.getByTestId('send-when-ready').click();
      await expect(asked(page).last()).toHaveAttribute('data-state', 'pending');
      await attach(page, { 'holiday.mp4': randomBytes(100_000) });
      await expect(page.getByTestId('chip')).toContainText('Waiting for network · saved');
      await expectSoundScreen(page, 'offline');
      await page.getByTestId('status').click();
      await expect(page.getByText('Waiting to be sent')).toBeVisible();
      await expectSoundScreen(page, 'outbox');
    });

    test('in a share, Settings and signing in', async ({ page, context, server }) => {
      await server.fetch('/api/uploads?name=memo.txt', { method: 'POST', body: 'memo' });
      await page.goto('/?share=stored');
      await expect(page.getByText('memo.txt')).toBeVisible();
      await expectSoundScreen(page, 'share');

      const panel = await openSettings(page, 'Model');
      await panel.getByRole('button', { name: 'Add a model' }).click();
      await expect(panel.getByLabel('Base URL')).toBeVisible();
      await expectSoundScreen(page, 'settings-model');
      const open = (name: string) => page.getByRole('tab', { name, exact: true }).click();
      await open('Agent');
      await expect(panel).toContainText(/The sandbox works.*built in/s);
      await expectSoundScreen(page, 'settings-agent');
      await open('Files');
      await expect(panel).toContainText(/allows those alone.*of cache/s);
      await expectSoundScreen(page, 'settings-files');
      await open('Devices');
      await panel.getByRole('button', { name: 'Show a pairing code' }).click();
      await expect(panel.getByTestId('pairing-code')).toBeVisible();
      await expectSoundScreen(page, 'settings-devices');
      await open('Integrations');
      await panel.getByLabel('Token name').fill('Laptop');
      await page.keyboard.press('Enter');
      await expect(panel).toContainText('not shown again');
      await expectSoundScreen(page, 'settings-integrations');
      await open('This device');
      await expectSoundScreen(page, 'settings-device');

      await context.clearCookies();
      await page.goto('about:blank');
      await page.goto('/#token=spent');
      await expect(page.getByRole('alert')).toBeVisible();
      await expectSoundScreen(page, 'sign-in');
    });
  });
}

test.describe('on a phone', () => {
  test.use(PHONE);

  test('conversations are a sheet that Back closes, and Enter makes a new line', async ({
    page,
  }) => {
    await page.goto('/');
    await ask(page, 'Groceries');
    await page.getByRole('button', { name: 'Show conversations' }).tap();
    await expect(page.getByRole('dialog')).toBeVisible();
    await page.goBack();
    await expect(page.getByRole('dialog')).toBeHidden();

    await page.getByTestId('new-chat').tap();
    await page.getByRole('button', { name: 'Show conversations' }).tap();
    await expect(page.getByRole('dialog', { name: 'Conversations' })).toBeVisible();
    await page.getByRole('button', { name: 'Actions for Groceries' }).tap();
    await expect(page.getByRole('menu')).toBeVisible();
    await expectSoundScreen(page, 'conversations');
    await page.getByRole('menuitem', { name: 'Rename' }).tap();
    await expect(page.getByLabel('Title')).toBeFocused();
    await expectSoundScreen(page, 'rename');
    await page.getByRole('button', { name: 'Cancel' }).tap();
    await page.getByRole('link', { name: 'Groceries' }).tap();
    await expect(page.getByRole('dialog')).toBeHidden();
    await expect(answers(page)).toContainText('Groceries');

    await page.getByTestId('composer').pressSequentially('eggs\nmilk');
    await expect(page.getByTestId('composer')).toHaveValue('eggs\nmilk');
  });
});

test('without a sandbox the chat says so, with the command that fixes it', async ({
  page,
  server,
  scratch,
}) => {
  await server.restart({ env: { PATH: writeTree(scratch, { 'apt-get': '' }) } });
  await page.goto('/');
  await expect(page.getByTestId('sandbox-warning')).toContainText('every command asks first');
  await expect(page.getByTestId('sandbox-warning').locator('code')).toContainText('install');
  await expectSoundScreen(page, 'no-sandbox');
});
