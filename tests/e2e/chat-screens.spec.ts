import AxeBuilder from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { answers, ask, attach, say } from '../support/chat';
import { DESKTOP, expect, PHONE, test } from '../support/chat-fixtures';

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

async function expectSoundScreen(page: Page) {
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations.filter(
      ({ impact }) => impact === 'serious' || impact === 'critical',
    );
    expect(serious.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)])).toEqual([]);
  }
  await expect(page.getByTestId('send')).toBeInViewport({ ratio: 1 });
}

for (const [name, device] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test.describe(`on a ${name}`, () => {
    test.use(device);

    test('a chat with every kind of content fits, and axe finds nothing serious', async ({
      page,
      server,
      model,
    }) => {
      model.script(
        { reasoning: 'Read it.', calls: [{ name: 'ReadFile', input: { path: 'temp/sales.csv' } }] },
        REPORT,
        { calls: [{ name: 'WriteFile', input: { path: 'report.md', content: REPORT } }] },
      );
      await page.goto('/');
      await attach(page, { 'sales.csv': 'region,total\nNorth,1', 'setup.exe': 'MZ' });
      await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
      await page.getByTestId('composer').pressSequentially('/');
      await expect(page.getByRole('listbox')).toBeVisible();
      await expectSoundScreen(page);

      await ask(page, 'Which region sells most?');
      await page.getByRole('button', { name: /ReadFile/ }).click();
      await expect(answers(page)).toContainText('North,1');
      await server.json('PATCH', '/api/tools/settings', { approvalMode: 'strict' });
      await say(page, 'Save that');
      await expect(page.getByTestId('approval')).toBeVisible();
      await expectSoundScreen(page);
    });
  });
}

test.describe('on a phone', () => {
  test.use(PHONE);

  test('conversations are a sheet, and Enter makes a new line', async ({ page }) => {
    await page.goto('/');
    await ask(page, 'Groceries');
    await page.getByTestId('new-chat').tap();
    await page.getByRole('button', { name: 'Show conversations' }).tap();
    await expect(page.getByRole('dialog', { name: 'Conversations' })).toBeVisible();
    await expectSoundScreen(page);
    await page.getByRole('link', { name: 'Groceries' }).tap();
    await expect(page.getByRole('dialog')).toBeHidden();
    await expect(answers(page)).toContainText('Groceries');

    await page.getByTestId('composer').pressSequentially('eggs\nmilk');
    await expect(page.getByTestId('composer')).toHaveValue('eggs\nmilk');
  });
});

test('without a sandbox the chat says so, with the command that mends it', async ({
  page,
  server,
}) => {
  await server.restart({ env: { PATH: '/nowhere' } });
  await page.goto('/');
  await expect(page.getByTestId('sandbox-warning')).toContainText('every command asks first');
  await expect(page.getByTestId('sandbox-warning').locator('code')).toContainText('install');
});
