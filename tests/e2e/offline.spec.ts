import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { MiB } from '#protocol/limits';
import { answers } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { expectStatus, textFile, waitUntilCached, watchBackgroundSync } from '../support/pwa';

test.use({ serviceWorkers: 'allow' });

for (const [reachability, label] of [
  ['offline', 'Offline'],
  ['unreachable', 'Server unreachable'],
] as const) {
  test(`C1 ${label}: the app opens from local data, and what waits is sent once or cancelled`, async ({
    page,
    context,
    server,
    link,
    model,
  }) => {
    const composer = page.getByTestId('composer');
    await page.goto(link.url);
    await composer.fill('Before');
    await page.getByTestId('send').click();
    await expect(page.getByText('You said: Before')).toBeVisible();
    await expect(page.getByTestId('stop')).toBeHidden();
    await waitUntilCached(page);

    await test.step('it paints without waiting for a server that never answers', async () => {
      link.blackHole();
      await page.reload();
      await expect(page.getByText('You said: Before')).toBeVisible();
      link.restore();
      link.cut();
    });

    if (reachability === 'offline') {
      await context.setOffline(true);
      link.refuse();
    } else await server.stop();
    await page.reload();
    await expectStatus(page, reachability);
    await expect(page.getByText('You said: Before')).toBeVisible();

    for (const text of ['Keep this', 'Drop this']) {
      await composer.fill(text);
      await composer.press('Enter');
      await expect(composer).toHaveValue('');
    }
    await page.reload();
    await page.getByRole('button', { name: `${label} 2 waiting` }).click();
    await page.getByRole('button', { name: 'Cancel: Send “Drop this”' }).click();
    await expect(page.getByRole('dialog').getByRole('listitem')).toHaveText([/Keep this/]);
    await page.keyboard.press('Escape');
    await expect(composer).toHaveValue('Drop this');

    if (reachability === 'offline') {
      link.restore();
      await context.setOffline(false);
    } else await server.start();
    await expect(page.getByText('You said: Keep this')).toBeVisible();
    await expectStatus(page, 'online');
    expect(model.requests.map(({ prompt }) => prompt)).toEqual(['Before', 'Keep this']);
  });
}

test('C6 Background Sync drains the queue with no page open', async ({
  profile,
  server,
  model,
}) => {
  const page = await profile.open(server.link);
  await waitUntilCached(page);
  const fireSync = await watchBackgroundSync(await profile.context.newPage());
  await server.stop();
  await expectStatus(page, 'unreachable');

  const buffer = randomBytes(5 * MiB);
  await page.getByTestId('attach-input').setInputFiles({ ...textFile('video.bin', ''), buffer });
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true');
  await page.getByTestId('composer').fill('Sent from my pocket');
  await page.getByTestId('send-when-ready').click();
  await expect(page.getByTestId('composer')).toHaveValue('');
  const tags = () =>
    page.evaluate<string[]>('navigator.serviceWorker.ready.then((it) => it.sync.getTags())');
  await expect.poll(tags).toHaveLength(1);
  const [tag = ''] = await tags();
  await page.close();

  await server.start();
  // Chromium's own retry comes five minutes after the attempt that failed.
  await fireSync(tag);
  await expect.poll(() => model.requests.length, { timeout: 60_000 }).toBe(1);
  expect(model.requests[0]?.prompt).toContain('Sent from my pocket');
  expect(readFileSync(server.pathOf('temp/video.bin')).equals(buffer)).toBe(true);

  await expect(answers(await profile.open())).toContainText('Sent from my pocket');
});

test.describe('with no service worker', () => {
  test.use({ serviceWorkers: 'block' });

  test('C5 a refusal shows in the indicator until it is dealt with', async ({
    page,
    server,
    link,
  }) => {
    mkdirSync(server.layout.workspace, { recursive: true });
    writeFileSync(server.pathOf('plan.txt'), 'first');
    await page.goto(link.url);
    await page.getByTestId('drawer-toggle').click();
    await page.getByTestId('tree-item').filter({ hasText: 'plan.txt' }).press('Delete');
    // The dialogs load on demand, and nothing is cached here.
    await expect(page.getByRole('dialog')).toBeVisible();
    link.refuse();
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    writeFileSync(server.pathOf('plan.txt'), 'changed meanwhile');
    link.restore();

    await page.getByRole('button', { name: 'Online 1 failed' }).click();
    await expect(page.getByRole('dialog').getByRole('listitem')).toContainText(
      /Delete plan.txt.*changed/s,
    );
    await page.getByRole('button', { name: 'Cancel: Delete plan.txt' }).click();
    await expect(page.getByText('Nothing is waiting')).toBeVisible();
    expect(existsSync(server.pathOf('plan.txt'))).toBe(true);
  });
});

test('U3 plain HTTP uploads, resumes and chats, and says what needs HTTPS', async ({
  page,
  server,
  link,
}) => {
  const url = `http://holdall.test:${link.port}`;
  await server.restart({ args: ['--public-url', url] });
  await page.goto(`${url}/#token=${server.token}`);
  await expectStatus(page, 'online');
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await expect(page.getByText('need HTTPS')).toBeVisible();
  await page.getByRole('button', { name: 'Got it' }).click();

  const buffer = randomBytes(12 * MiB);
  const stalled = link.stallAfter(6 * MiB);
  await page.getByTestId('attach-input').setInputFiles({ ...textFile('scan.bin', ''), buffer });
  await stalled;
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true');
  link.cut();
  link.restore();
  await page.reload();
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  expect(readFileSync(server.pathOf('temp/scan.bin')).equals(buffer)).toBe(true);
  await expect(page.getByText('need HTTPS')).toBeHidden();

  await page.getByTestId('composer').fill('Got it?');
  await page.getByTestId('send').click();
  await expect(page.getByText(/You said:.*Got it\?/s)).toBeVisible();
});
