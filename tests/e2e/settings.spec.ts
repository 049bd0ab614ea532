import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ask, asked } from '../support/chat';
import { holdall } from '../support/cli';
import { expect, PHONE, test } from '../support/fixtures';
import { expectStatus, openSettings, textFile } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

test.describe('signed out', () => {
  test.use({ signedIn: false });

  test('S1 a link signs in once, and a visitor is told how to get another', async ({
    page,
    context,
    server,
  }) => {
    await page.goto(server.link);
    await expectStatus(page, 'online');
    await expect(page).toHaveURL('/');

    await context.clearCookies();
    await page.goto('about:blank');
    await page.goto(server.link);
    await expect(page.getByRole('heading', { name: 'Sign in to Holdall' })).toBeVisible();
    await expect(page.getByRole('alert')).toContainText(/used|expired/);
    const { linkCommand } = await server.json<{ linkCommand: string }>('GET', '/api/health');
    await expect(page.getByText(linkCommand)).toBeVisible();
    await expect(page.getByTestId('composer')).toBeHidden();
  });
});

test('S1 a phone pairs by a typed code, and keeps its draft when it is revoked', async ({
  page,
  browser,
  server,
}) => {
  await page.goto('/');
  const panel = await openSettings(page, 'Devices');
  await panel.getByRole('button', { name: 'Show a pairing code' }).click();
  await expect(panel.getByRole('img', { name: 'QR code' })).toBeVisible();
  await expect(panel).toContainText('Only this computer can open that address');
  const code = await panel.getByTestId('pairing-code').innerText();

  const phone = await browser.newPage(PHONE);
  const type = async (text: string) => {
    await phone.getByRole('textbox', { name: 'Pairing code' }).fill(text);
    await phone.getByRole('button', { name: 'Sign in' }).click();
  };
  await phone.goto(server.url);
  await type('WRONG-CODE');
  await expect(phone.getByRole('alert')).toBeVisible();
  await type(code.toLowerCase());
  await expectStatus(phone, 'online');
  await expect(panel.getByRole('listitem')).toHaveCount(2);
  await expect(panel.getByTestId('pairing-code')).toBeHidden();

  await phone.getByTestId('composer').fill('Still mine');
  await panel.getByRole('button', { name: /^Revoke/ }).click();
  await page.getByRole('button', { name: 'Revoke', exact: true }).click();
  await expectStatus(phone, 'signed-out');
  await expect(panel.getByRole('listitem')).toHaveCount(1);

  await phone.getByTestId('status').click();
  await type(code);
  await expect(phone.getByRole('alert')).toBeVisible();
  const { link } = await server.json<{ link: string }>('POST', '/api/pairings');
  await phone.goto(link);
  await expectStatus(phone, 'online');
  await expect(phone.getByTestId('composer')).toHaveValue('Still mine');
  await phone.close();
});

test("the agent's sandbox, approvals, hosts and skills", async ({ page, server }) => {
  const broken = join(server.dir, '.agents/skills/broken');
  mkdirSync(broken, { recursive: true });
  writeFileSync(join(broken, 'SKILL.md'), 'No front matter');
  const stored = () => server.json('GET', '/api/tools/settings');
  await page.goto('/');
  const panel = await openSettings(page, 'Agent');
  await expect(panel).toContainText('The sandbox works');
  await expect(panel.getByRole('group', { name: 'Skills' })).toContainText(
    /built in.*skills\/broken/s,
  );

  await panel.getByRole('radio', { name: 'Strict' }).check();
  const host = panel.getByLabel('Host to allow');
  await host.fill('not a host');
  await host.press('Enter');
  await expect(panel.getByRole('alert')).toContainText('not a host');
  await host.fill('packages.test');
  await host.press('Enter');
  await expect
    .poll(stored)
    .toMatchObject({ approvalMode: 'strict', allowedHosts: ['packages.test'] });
  await panel.getByRole('button', { name: 'Remove packages.test' }).click();
  await expect.poll(stored).toMatchObject({ allowedHosts: [] });
});

test('U9 the refusal of a file leads to the setting that allows it', async ({ page }) => {
  const attach = () => page.getByTestId('attach-input').setInputFiles(textFile('setup.exe', 'MZ'));
  await page.goto('/');
  await attach();
  const toasts = page.getByRole('region', { name: 'Notifications' });
  await expect(toasts).toContainText('Extension not allowed: .exe');
  await expect(page.getByTestId('chip')).toHaveCount(0);
  await toasts.getByRole('button', { name: 'Settings' }).click();
  const list = page.getByRole('textbox', { name: 'Allowed extensions' });
  await list.fill('a.b.c');
  await list.press('Enter');
  await expect(page.getByRole('alert')).toContainText('is not an extension rule');
  await list.fill('*');
  await list.press('Enter');
  await expect(page.getByText('Allowed extensions saved')).toBeVisible();
  await page.reload();
  await expectStatus(page, 'online');
  await attach();
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
});

test('a token fills in the MCP line, and stops working when revoked', async ({ page, server }) => {
  await page.goto('/');
  const panel = await openSettings(page, 'Integrations');
  await panel.getByLabel('Token name').fill('Laptop');
  await panel.getByRole('button', { name: 'Create token' }).click();
  await expect(panel).toContainText('not shown again');
  const line = await panel.getByText('claude mcp add').innerText();
  expect(line).toContain(`${server.url}/mcp`);
  const authorization = /Authorization: ([^"]+)/.exec(line)![1]!;
  const status = async () =>
    (await server.fetch('/api/hash-index', { headers: { authorization } })).status;
  expect(await status()).toBe(200);

  await panel.getByRole('button', { name: 'Revoke Laptop' }).click();
  await page.getByRole('button', { name: 'Revoke', exact: true }).click();
  await expect.poll(status).toBe(401);
  await expect(panel).toContainText('Bearer TOKEN');
});

test('U2 clearing the cache leaves drafts and unsent files', async ({ page, server, link }) => {
  await server.fetch('/api/files/notes.txt', { method: 'PUT', body: 'n'.repeat(5000) });
  await page.goto(link.url);
  await page.getByTestId('drawer-toggle').click();
  await page.getByTestId('tree-item').filter({ hasText: 'notes.txt' }).click();
  await expect(page.getByTestId('viewer')).toContainText('nnn');
  await page.getByTestId('composer').fill('Unsent');
  const panel = await openSettings(page, 'Files');
  await expect(panel).toContainText(/5\.\d KB of cache/);

  link.refuse();
  await page.getByTestId('attach-input').setInputFiles(textFile('late.txt', 'x'.repeat(2000)));
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true');
  await panel.getByRole('button', { name: 'Clear cache' }).click();
  await expect(panel).toContainText('0 B of cache');
  await expect(panel).toContainText('2.0 KB of unsent files');

  link.restore();
  await page.reload();
  await expect(page.getByTestId('composer')).toHaveValue('Unsent');
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  expect(await (await server.fetch('/api/files/temp/late.txt')).text()).toHaveLength(2000);
});

test('a backup is downloaded, and an open chat goes back with its restore', async ({
  page,
  server,
}) => {
  await page.goto('/');
  await ask(page, '!echo before');
  const panel = await openSettings(page, 'Files');
  await expect(panel).toContainText('No backup yet');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    panel.getByRole('button', { name: 'Download one' }).click(),
  ]);
  const archive = await download.path();
  await page.keyboard.press('Escape');
  await ask(page, '!echo lost');

  await server.stop();
  expect(await holdall(['restore', archive, '--dir', server.dir])).toMatchObject({ code: 0 });
  await server.start();
  await expect(page.getByTestId('restored')).toContainText('restored from the backup of');
  await expect(page.getByTestId('message')).toHaveText([/echo before/, /before/]);
  await ask(page, '!echo after');
  await expect(asked(page)).toHaveText([/echo before/, /echo after/]);
  await expectSoundScreen(page, 'restored');
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await expect(page.getByTestId('restored')).toBeHidden();
});
