// Attachments and waiting changes follow the file itself, and a group is whole or says that it is not.
import { partsOf } from '#protocol/bundles';
import { existsSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MiB } from '#protocol/limits';
import { ask, attach, dragIn, writeTree } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { Drawer, expectOnDisk, expectStatus, readTree } from '../support/drawer';
import { expectSoundScreen } from '../support/screens';
import { writeRandomFile } from '../support/uploads';

const DONE = '[data-testid=chip][data-state=done]';

test('C2 a file picked with @ is the one sent, though another has taken its name', async ({
  page,
  server,
  model,
  link,
}) => {
  writeTree(server.layout.workspace, { 'temp/budget.csv': 'old figures' });
  await page.goto(link.url);
  await page.getByTestId('composer').pressSequentially('@budg');
  await page.getByRole('option', { name: /budget/ }).click();
  await attach(page, { 'copy.csv': 'old figures' });
  await expect(page.locator(DONE)).toHaveCount(2);
  await attach(page, { 'budget.csv': 'new figures' });
  await expect(page.locator(DONE)).toHaveText([/copy\.csv/, /copy\.csv/, /budget\.csv/]);
  await ask(page, 'Compare');
  expect(model.requests[0]!.prompt).toMatch(/"temp\/copy\.csv".*attached as "temp\/budget\.csv"/);

  await test.step("offline, a message's card opens its own file", async () => {
    const drawer = await Drawer.open(page);
    await drawer.item('temp').click();
    renameSync(server.pathOf('temp/budget.csv'), server.pathOf('temp/final.csv'));
    writeFileSync(server.pathOf('temp/budget.csv'), 'a stranger');
    await drawer.expectRows(['temp', 'temp/budget.csv', 'temp/copy.csv', 'temp/final.csv']);
    link.refuse();
    await expectStatus(page, 'unreachable');
    await page.getByTestId('attachment').getByRole('button', { name: 'budget.csv' }).click();
    await expect(drawer.viewer).toHaveAttribute('data-path', 'temp/final.csv');
  });
});

test('C2 a sent folder is followed through a rename', async ({ page, server, model, scratch }) => {
  writeTree(scratch, { 'tax/2025.txt': 'paid' });
  await page.goto('/');
  await (
    await dragIn(page, join(scratch, 'tax'))
  )();
  await expect(page.locator(DONE)).toHaveCount(1);
  await ask(page, 'File these');
  renameSync(server.pathOf('temp/tax'), server.pathOf('temp/tax 2025'));
  writeTree(server.layout.workspace, { 'temp/tax/other.txt': 'a stranger' });

  await ask(page, 'And now?');
  expect(JSON.stringify(model.requests.at(-1))).toContain('is now at \\"temp/tax 2025\\"');
  await server.json('POST', '/api/workspace/temp/clear');
  expect(readTree(server)).toEqual({
    'temp/': '',
    'temp/tax 2025/': '',
    'temp/tax 2025/2025.txt': 'paid',
  });
  await page.getByTestId('attachment').getByRole('button').click();
  await expect(new Drawer(page).item('temp/tax 2025/2025.txt')).toBeVisible();
});

test('U10 a folder on its way is not cleared, and goes to the trash whole if cancelled', async ({
  page,
  server,
  link,
  scratch,
}) => {
  writeTree(scratch, { 'scans/a.txt': 'a', 'scans/b.txt': 'b' });
  writeRandomFile(join(scratch, 'scans'), 'z.bin', 8 * MiB);
  await page.goto(link.url);
  await expectStatus(page, 'online');
  link.shape({ bitsPerSecond: 2_000_000 });
  await (
    await dragIn(page, join(scratch, 'scans'))
  )();
  await expectOnDisk(server, 'temp/scans/a.txt').toBe('a');
  expect(await server.json('POST', '/api/workspace/temp/clear')).toMatchObject({ files: 0 });

  await page.getByTestId('chip-remove').click();
  await expect.poll(() => existsSync(server.pathOf('temp/scans'))).toBe(false);
  const trashed = () => server.json('GET', '/api/trash');
  await expect.poll(trashed).toMatchObject({ items: [{ path: 'temp/scans', kind: 'folder' }] });
});

test('U7 a folder that is dropped again can update the first', async ({
  page,
  server,
  scratch,
}) => {
  const leases = join(scratch, 'leases');
  writeTree(leases, { 'same.txt': 'same', 'rent.txt': '900', 'old.txt': 'ended' });
  const dropAgain = async (choice: string) => {
    await page.getByTestId('chip-remove').click();
    await (
      await dragIn(page, leases)
    )();
    await expect(page.getByRole('dialog', { name: 'Update leases?' })).toBeVisible();
    await expectSoundScreen(page, 'update-folder');
    await page.getByRole('button', { name: choice, exact: true }).click();
    await expect(page.locator(DONE)).toHaveCount(1);
  };
  let framesSent = 0;
  page.on('websocket', (socket) =>
    socket.on('framesent', ({ payload }) => {
      if (typeof payload === 'string') return;
      framesSent += partsOf(payload)?.filter(({ isText }) => !isText).length ?? 1;
    }),
  );
  await page.goto('/');
  await (
    await dragIn(page, leases)
  )();
  await expect(page.locator(DONE)).toHaveCount(1);
  const untouched = statSync(server.pathOf('temp/leases/same.txt')).ino;

  rmSync(join(leases, 'old.txt'));
  writeTree(leases, { 'rent.txt': '950', 'new.txt': 'signed' });
  framesSent = 0;
  await dropAgain('Update');
  expect(readTree(server)).toEqual({
    'temp/': '',
    'temp/leases/': '',
    'temp/leases/same.txt': 'same',
    'temp/leases/rent.txt': '950',
    'temp/leases/old.txt': 'ended',
    'temp/leases/new.txt': 'signed',
  });
  expect(framesSent).toBe(2);
  expect(statSync(server.pathOf('temp/leases/same.txt')).ino).toBe(untouched);

  await dropAgain('Keep both');
  await expectOnDisk(server, 'temp/leases (2)/rent.txt').toBe('950');
  rmSync(server.pathOf('temp/leases (2)'), { recursive: true });
  await expect(page.getByTestId('chip')).toContainText('No longer in the workspace');
});

test('C5 changes made offline reach what they were meant for, and no more', async ({
  page,
  server,
  link,
  scratch,
}) => {
  const { workspace } = server.layout;
  writeTree(workspace, { 'a.txt': 'a', 'grown/1.txt': '1', 'mine/2.txt': '2', 'F/in.txt': 'in' });
  const drawer = await Drawer.open(page, link.url);
  await drawer.item('mine').click();
  // With no service worker, the editor must be loaded while the server is there, like the files.
  for (const path of ['mine/2.txt', 'a.txt']) {
    await drawer.view(path);
    await drawer.append('');
    await drawer.button('Cancel', drawer.viewer).click();
  }
  link.refuse();
  await expectStatus(page, 'unreachable');

  await drawer.rename('a.txt', 'b.txt');
  await drawer.append(' edited');
  await drawer.save();
  await drawer.view('mine/2.txt');
  await drawer.append(' edited');
  await drawer.save();
  await drawer.delete('mine');
  await drawer.delete('grown');
  await drawer.rename('F', 'F2');
  await drawer.drop('F2', join(writeTree(scratch, { 'up.txt': 'up' }), 'up.txt'));
  await expect(page.getByTestId('upload-chip')).toBeVisible();
  writeTree(workspace, { 'b.txt': 'theirs', 'grown/deep/new.txt': 'new' });
  link.restore();

  await expect(drawer.refusals).toHaveCount(2);
  await expectOnDisk(server, 'a.txt').toBe('a edited');
  await expectOnDisk(server, 'mine/2.txt').toBeUndefined();
  await expect(drawer.refusals.filter({ hasText: 'grown was not' })).toContainText('new.txt');
  await drawer.button('Replace').click();
  await drawer.button('Delete anyway').click();
  await expect
    .poll(() => readTree(server))
    .toEqual({ 'b.txt': 'a edited', 'F2/': '', 'F2/in.txt': 'in', 'F2/up.txt': 'up' });
});

test('U6 a file dropped twice is one chip, and a duplicate says whose name it took', async ({
  page,
}) => {
  const chips = page.getByTestId('chip');
  await page.goto('/');
  await attach(page, { 'scan.txt': 'lease' });
  await expect(page.locator(DONE)).toHaveCount(1);
  await attach(page, { 'scan.txt': 'lease', 'other.txt': 'other' });
  await expect(chips).toHaveText([/scan\.txt/, /other\.txt/]);
  await expect(page.locator(DONE)).toHaveCount(2);
  await attach(page, { 'lease.txt': 'lease' });
  await expect(chips.last()).toContainText('same as scan.txt, which took this name');
  await expectSoundScreen(page, 'duplicate');
});
