import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { BrowserContext } from '@playwright/test';
import { openSqlite } from '../../server/storage/sqlite';
import { hashOf } from '../../server/transport/access/secrets';
import { expect, PHONE, test } from '../support/fixtures';
import { dial } from '../support/http';
import { expectStatus, openSettings, waitUntilCached } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';
import { REPOSITORY, type ServerProcess } from '../support/server';

test.use({ signedIn: false });

/** What a write and the socket answer to a cookie that comes without the app. */
async function answersTo(server: ServerProcess, headers: Record<string, string>) {
  const write = await server.fetch('/api/files/note.txt', { method: 'PUT', body: 'x', headers });
  const { status, socket } = await dial(server.url, { headers });
  socket.terminate();
  return [write.status, status];
}

async function cookieIn(context: BrowserContext) {
  const [{ name, value } = { name: '', value: '' }] = await context.cookies();
  return `${name}=${value}`;
}

test('S6 the app changes settings, and its cookie alone does not', async ({ page, server }) => {
  await page.goto(server.link);
  await expectStatus(page, 'online');
  const panel = await openSettings(page, 'Agent');
  await panel.getByRole('textbox', { name: 'Folder to read' }).fill(server.dir);
  await panel.getByRole('button', { name: 'Add', exact: true }).click();
  await expect(panel.getByRole('alert')).toContainText("holds the server's own data");
  await expectSoundScreen(page, 'read-only-folders');

  expect(await answersTo(server, { cookie: await cookieIn(page.context()) })).toEqual([401, 401]);
});

test('S6 after the upgrade a device stays signed in, a script too, and a caught cookie gets no key', async ({
  browser,
  server,
}) => {
  const released = join(REPOSITORY, 'tests/formats/server-2-browser-2');
  await server.stop();
  rmSync(join(server.dir, '.agents'), { recursive: true });
  execFileSync('tar', ['-xzf', join(released, 'agents.tar.gz'), '-C', server.dir]);
  const database = openSqlite(server.layout.database);
  const add = database.prepare("INSERT INTO credentials VALUES (?, 'device', ?, ?, 0, ?)");
  add.run('phone', 'Chrome on Android', hashOf('phone'), Number.MAX_SAFE_INTEGER);
  add.run('script', 'Unknown device', hashOf('script'), Number.MAX_SAFE_INTEGER);
  const instance = database.prepare("SELECT value ->> '$' FROM settings WHERE key = 'instance-id'");
  const name = `holdall_${instance.pluck().get()}`;
  database.close();
  await server.start();
  const cookie = `${name}=phone`;
  const guess = { cookie, 'holdall-key': 'f'.repeat(24) };

  expect(await answersTo(server, { cookie: `${name}=script` })).toEqual([201, 101]);
  expect(await answersTo(server, guess)).toEqual([401, 401]);
  // Its socket is only welcomed, so that the old app looks for its update.
  expect(await answersTo(server, { cookie })).toEqual([401, 101]);
  expect((await server.fetch('/api/search?q=sales', { headers: { cookie } })).status).toBe(401);

  const { storage } = JSON.parse(readFileSync(join(released, 'browser.json'), 'utf8'));
  const origins = [{ ...storage, origin: server.url }];
  const context = await browser.newContext({ storageState: { cookies: [], origins } });
  await context.addCookies([{ name, value: 'phone', url: server.url }]);
  const page = await context.newPage();
  await page.goto(server.url);
  await expectStatus(page, 'online');
  const link = page.getByRole('link', { name: 'Add up the sales' });
  const chat = (await link.getAttribute('href'))!.split('/').at(-1)!;
  for (const headers of [{ cookie }, { cookie, 'holdall-key': chat }]) {
    expect(await answersTo(server, headers)).toEqual([401, 401]);
  }
  await context.close();
});

test.describe('installed', () => {
  test.use({ serviceWorkers: 'allow' });

  test('signing out can erase the device, in every tab, and warns of unsent work', async ({
    page,
    context,
    server,
  }) => {
    await page.goto(server.link);
    await waitUntilCached(page);
    await page.getByTestId('composer').fill('Private');
    const other = await context.newPage();
    await other.goto('/erase.html');
    await expect(other.getByTestId('composer'), 'a link erases nothing').toHaveValue('Private');

    const panel = await openSettings(page, 'Devices');
    await panel.getByRole('button', { name: /^Sign out/ }).click();
    await page.getByLabel('Erase this device').check();
    await expect(page.getByText('lost for good: 1 draft')).toBeVisible();
    await page.setViewportSize(PHONE.viewport);
    await expectSoundScreen(page, 'sign-out');
    await page.getByRole('button', { name: 'Sign out and erase' }).click();

    for (const tab of [page, other])
      await expect(tab.getByRole('status')).toContainText('is erased');
    const left = await page.evaluate(async () => [
      ...(await indexedDB.databases()),
      ...(await caches.keys()),
      ...(await navigator.serviceWorker.getRegistrations()),
      ...Object.keys({ ...localStorage, ...sessionStorage }),
    ]);
    expect([...left, ...(await context.cookies())]).toEqual([]);
    expect(await server.json('GET', '/api/devices')).toEqual([]);
  });
});
