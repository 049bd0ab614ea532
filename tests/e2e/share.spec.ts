import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { MiB } from '#protocol/limits';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { expectStatus, share, textFile, waitUntilCached } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

test.use({ ...PHONE, serviceWorkers: 'allow' });

const RECEIPTS = [
  textFile('taxi.txt', '18'),
  textFile('lunch.txt', '12'),
  textFile('报告 2026.txt', '30'),
];

test('U2 C1 a share and a question made with the server down are answered once, after the browser is killed', async ({
  server,
  model,
  profile,
}) => {
  model.script(
    { calls: RECEIPTS.map(({ name }) => ({ name: 'ReadFile', input: { path: `temp/${name}` } })) },
    ({ results }) => `Read: ${results.map((text) => /\d+\s*$/.exec(text)?.[0].trim()).join(' + ')}`,
  );
  const page = await profile.open();
  await waitUntilCached(page);
  await server.stop();

  await page.reload();
  await expectStatus(page, 'unreachable');
  await share(page, server.url, { files: RECEIPTS });
  await expect(page.locator('[data-testid=chip][data-saved=true]')).toHaveCount(3);
  await page.getByTestId('composer').fill('What do these add up to?');
  await page.getByTestId('send-when-ready').click();
  await expect(page.getByTestId('composer')).toHaveValue('');
  await profile.kill();

  await server.start();
  const reopened = await profile.open();
  await expect(reopened.getByTestId('message')).toHaveText([/add up to/, /Read: 18 \+ 12 \+ 30/]);
  for (const { name, buffer } of RECEIPTS) {
    expect(readFileSync(server.pathOf(`temp/${name}`))).toEqual(buffer);
  }
  expect(readdirSync(server.pathOf('temp'))).toHaveLength(3);
  expect(model.requests).toHaveLength(2);
});

test('a share waits for a tap, can move to another chat, and says what went wrong', async ({
  page,
  server,
}) => {
  const composer = page.getByTestId('composer');
  const chip = page.getByTestId('chip');
  const uploaded = () => server.json<object>('GET', '/api/hash-index').then(Object.keys);
  await page.goto('/');
  await composer.fill('Trip to Lyon');
  await page.getByTestId('send').click();
  await expect(page.getByText('You said: Trip to Lyon')).toBeVisible();
  const tripUrl = page.url();
  await waitUntilCached(page);

  await test.step('an empty share offers the picker', async () => {
    await share(page, server.url, {});
    await expect(page.getByText('That share held nothing')).toBeVisible();
    const chooser = page.waitForEvent('filechooser');
    await page.getByRole('button', { name: 'Choose files' }).click();
    await chooser;
  });

  await test.step('text fills the draft, and a reload does not add it again', async () => {
    await share(page, server.url, { title: 'Hotel', url: 'https://example.org/hotel' });
    await expect(composer).toHaveValue('Hotel\nhttps://example.org/hotel');
    await page.reload();
    await expect(composer).toHaveValue('Hotel\nhttps://example.org/hotel');
  });

  await test.step('U9 a second share joins the first, less what the policy refuses', async () => {
    await share(page, server.url, {
      text: 'Paid',
      files: [RECEIPTS[0]!, textFile('setup.exe', 'MZ')],
    });
    await expect(page.getByText('Extension not allowed: .exe')).toBeVisible();
    await expect(composer).toHaveValue('Hotel\nhttps://example.org/hotel\nPaid');
    await expect(chip).toHaveCount(1);
  });

  await test.step('the draft moves to the chosen chat', async () => {
    await expectSoundScreen(page, 'shared-files');
    await page.getByRole('button', { name: 'Move to a chat' }).click();
    await expect(page.getByRole('dialog')).toBeVisible();
    await expectSoundScreen(page, 'move-share');
    await page.getByRole('dialog').getByRole('button', { name: 'Trip to Lyon' }).click();
    await expect(page).toHaveURL(tripUrl);
    await expect(composer).toHaveValue(/^Hotel/);
  });

  await test.step('nothing leaves the device before a tap', async () => {
    // A file picked later gets there first, so the queue has had its chance.
    await page.getByTestId('attach-input').setInputFiles(RECEIPTS[1]!);
    await expect(chip.filter({ hasText: 'lunch.txt' })).toHaveAttribute('data-state', 'done');
    expect(await uploaded()).toEqual(['temp/lunch.txt']);
    await page.getByRole('button', { name: 'Upload now' }).click();
    await expect.poll(uploaded).toContain('temp/taxi.txt');
  });
});

test('a share that does not fit says so, and one that arrives signed out survives signing in', async ({
  profile,
  server,
}) => {
  const page = await profile.open();
  await waitUntilCached(page);
  const devtools = await profile.context.newCDPSession(await profile.context.newPage());
  const limitStorage = (quotaSize?: number) =>
    devtools.send('Storage.overrideQuotaForOrigin', { origin: server.url, quotaSize });

  await limitStorage(1);
  await share(page, server.url, {
    files: [{ ...textFile('scan.bin', ''), buffer: randomBytes(8 * MiB) }],
  });
  await expect(page.getByRole('alert')).toContainText('could not be stored');
  await expect(page.getByTestId('chip')).toHaveCount(0);

  await limitStorage(undefined);
  await profile.context.clearCookies();
  await share(page, server.url, { text: 'For later', files: [RECEIPTS[0]!] });
  await expectStatus(page, 'signed-out');
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true');

  await page.goto(server.link);
  await expectStatus(page, 'online');
  await expect(page.getByTestId('composer')).toHaveValue('For later');
  await page.getByTestId('send-when-ready').click();
  await expect(page.getByText(/You said:.*For later/s)).toBeVisible();
  expect(readFileSync(server.pathOf('temp/taxi.txt'), 'utf8')).toBe('18');
});

test('a share that reaches the server says so, and the server keeps none of it', async ({
  page,
  server,
}) => {
  await share(page, server.url, { files: RECEIPTS });
  await expect(page.getByRole('alert')).toContainText('That share was not kept');
  expect(await server.json('GET', '/api/hash-index')).toEqual({});
});

test("an iOS Shortcut's upload shows in the app, ready to attach", async ({
  page,
  server,
  model,
}) => {
  await page.goto('/');
  await expectStatus(page, 'online');
  const { token } = await server.json<{ token: string }>('POST', '/api/tokens', { name: 'iPhone' });
  const upload = (name: string) =>
    server.fetch(`/api/uploads?name=${name}`, {
      method: 'POST',
      body: name,
      headers: { authorization: `Bearer ${token}` },
    });
  const inbox = page.getByRole('group', { name: 'Uploaded from outside the app' });

  await upload('unwanted.txt');
  await inbox.getByRole('button', { name: 'Dismiss' }).click();
  await expect(inbox).toBeHidden();
  expect(readFileSync(server.pathOf('temp/unwanted.txt'), 'utf8')).toBe('unwanted.txt');

  await upload('memo.txt');
  await expect(inbox).toContainText('memo.txt');
  await inbox.getByRole('button', { name: 'Attach' }).click();
  await expect(inbox).toBeHidden();
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  await page.getByTestId('composer').fill('Read this');
  await page.getByTestId('send').click();
  await expect.poll(() => model.requests[0]?.prompt).toContain('temp/memo.txt');
});
