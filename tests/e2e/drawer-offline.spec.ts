import { writeFileSync } from 'node:fs';
import { writeTree } from '../support/chat';
import { Drawer, expectOnDisk, expectStatus, readTree } from '../support/drawer';
import { expect, test } from '../support/fixtures';
import { expectSoundScreen } from '../support/screens';

test.describe('with the app installed', () => {
  test.use({ serviceWorkers: 'allow' });

  test('C5 the drawer works with the server down, and its changes outlive the browser', async ({
    profile,
    server,
  }) => {
    writeTree(server.layout.workspace, {
      'docs/kept.txt': 'first draft',
      'docs/opened.txt': 'seen before',
      'docs/unread.txt': 'never opened',
      'old.txt': 'old',
      'spared.txt': 'spared',
      'unseen/a.txt': 'a',
    });
    let drawer = await Drawer.open(await profile.open());
    const reopen = async () => {
      await profile.close();
      drawer = await Drawer.open(await profile.open());
      await drawer.item('docs').click();
    };

    await test.step('online, one file is opened and one is kept up to date', async () => {
      await drawer.item('docs').click();
      await drawer.choose('docs/kept.txt', 'Keep offline');
      await expect(drawer.item('docs/kept.txt').getByTitle('Kept offline')).toBeVisible();
      writeFileSync(server.pathOf('docs/kept.txt'), 'the second draft');
      await drawer.page.waitForResponse('**/api/files/docs/kept.txt');
      await expect(await drawer.view('docs/opened.txt')).toContainText('seen before');
      await drawer.page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
    });

    await test.step('offline, what was seen is there and the rest says that it is not', async () => {
      await server.stop();
      await reopen();
      await drawer.item('unseen').click();
      await expect(drawer.item('unseen')).toContainText('Not on this device');
      await expect(await drawer.view('docs/unread.txt')).toContainText('Not on this device');
      await expect(await drawer.view('docs/kept.txt')).toContainText('the second draft');
      const saved = await drawer.downloadBy(() => drawer.choose('docs/kept.txt', 'Download'));
      expect(saved.bytes.toString()).toBe('the second draft');
      await expect(await drawer.view('docs/opened.txt')).toContainText('seen before');
    });

    await test.step('changes show as pending, and can be cancelled', async () => {
      await drawer.append(', then edited');
      await drawer.save();
      await drawer.rename('docs/opened.txt', 'renamed.txt');
      await drawer.create('file', 'new.txt');
      await drawer.editor.fill('made offline');
      await drawer.save();
      await drawer.button('Close file').click();
      await drawer.delete('old.txt');
      await drawer.delete('spared.txt');
      await drawer.choose('spared.txt', 'Cancel pending change');
      await expect(drawer.item('spared.txt')).not.toContainText('Pending');

      await reopen();
      await expect(drawer.item('old.txt')).toContainText('Pending delete');
      await expect(drawer.item('new.txt')).toContainText('Pending');
      await expect(await drawer.view('docs/renamed.txt')).toContainText('seen before, then edited');
    });

    await test.step('they apply once when the server is back', async () => {
      await server.start();
      await expect(drawer.page.locator('[data-pending]')).toHaveCount(0);
      await expect
        .poll(() => readTree(server))
        .toEqual({
          'docs/': '',
          'docs/kept.txt': 'the second draft',
          'docs/renamed.txt': 'seen before, then edited',
          'docs/unread.txt': 'never opened',
          'new.txt': 'made offline',
          'spared.txt': 'spared',
          'unseen/': '',
          'unseen/a.txt': 'a',
        });
      await expect(drawer.refusals).toHaveCount(0);
      await expect(drawer.viewer).toContainText('seen before, then edited');
    });
  });
});

test('C5 two browsers converge after offline edits to one file', async ({
  page,
  link,
  openDevice,
  server,
}) => {
  writeTree(server.layout.workspace, { 'list.txt': 'milk' });
  const drawers = [
    await Drawer.open(page, link.url),
    await Drawer.open(await openDevice(link.url)),
  ];
  for (const drawer of drawers) {
    await drawer.view('list.txt');
    await drawer.button('Edit').click();
    await expect(drawer.editor).toHaveText('milk');
  }

  link.refuse();
  for (const [nth, drawer] of drawers.entries()) {
    await expectStatus(drawer.page, 'unreachable');
    await drawer.editor.fill(`milk, from ${nth}`);
    await drawer.save();
    await drawer.append(', twice');
    await drawer.save();
    await expect(drawer.item('list.txt')).toContainText('Pending');
  }
  link.restore();

  for (const drawer of drawers) {
    await drawer.expectRows(['list (2).txt', 'list.txt']);
    await expect(drawer.page.locator('[data-pending]')).toHaveCount(0);
  }
  const onDisk = readTree(server);
  expect(Object.values(onDisk).sort()).toEqual(['milk, from 0, twice', 'milk, from 1, twice']);
  for (const drawer of drawers) {
    for (const [path, text] of Object.entries(onDisk)) {
      await expect((await drawer.view(path)).locator('pre')).toHaveText(text);
    }
  }
});

test('C5 a rename or delete of a file that changed meanwhile is refused, and says so', async ({
  page,
  link,
  server,
}) => {
  writeTree(server.layout.workspace, { 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c' });
  const drawer = await Drawer.open(page, link.url);
  await drawer.expectRows(['a.txt', 'b.txt', 'c.txt']);

  link.refuse();
  await expectStatus(page, 'unreachable');
  await drawer.delete('a.txt');
  await drawer.rename('b.txt', 'x.txt');
  await drawer.rename('c.txt', 'taken.txt');
  await drawer.expectRows(['a.txt', 'taken.txt', 'x.txt']);
  await expectSoundScreen(page, 'drawer-pending');
  writeTree(server.layout.workspace, { 'a.txt': 'new a', 'b.txt': 'new b', 'taken.txt': 'taken' });
  link.restore();

  await expect(drawer.refusals).toHaveText([
    /a\.txt was not deleted.*changed/,
    /b\.txt was not renamed.*changed/,
    /c\.txt was not renamed.*taken\.txt/,
  ]);
  await drawer.expectRows(['a.txt', 'b.txt', 'c.txt', 'taken.txt']);
  await expectSoundScreen(page, 'drawer-refusals');
  await drawer.button('Replace').click();
  await expectOnDisk(server, 'taken.txt').toBe('c');
  await drawer.button('Dismiss', drawer.refusals.first()).click();
  await expect(drawer.refusals).toHaveCount(1);
  expect(readTree(server)).toEqual({ 'a.txt': 'new a', 'b.txt': 'new b', 'taken.txt': 'c' });
});

test('C2 a rename takes an attached file along, but not a new file under the old name', async ({
  page,
  server,
  link,
}) => {
  writeTree(server.layout.workspace, { 'notes.md': 'old', 'warm-up.md': 'text' });
  const drawer = await Drawer.open(page, link.url);
  // With no service worker, the editor must be loaded while the server is there.
  await drawer.view('warm-up.md');
  await drawer.append('.');
  await drawer.save();
  await drawer.button('Close file').click();
  await drawer.choose('notes.md', 'Attach to chat');
  link.refuse();
  await expectStatus(page, 'unreachable');
  await drawer.rename('notes.md', 'old.md');
  await drawer.create('file', 'notes.md');
  await drawer.editor.fill('new');

  link.restore();
  await expectOnDisk(server, 'notes.md').toBe('');
  // Notices come in order, so once this file shows, the one about the rename has been heard.
  writeTree(server.layout.workspace, { 'later.txt': '' });
  await expect(drawer.item('later.txt')).toBeVisible();
  await drawer.save();
  await expectOnDisk(server, 'notes.md').toBe('new');
  await expectOnDisk(server, 'old.md').toBe('old');
  await drawer.button('Close file').click();
  await expect(page.getByTestId('chip')).toContainText('old.md');
});
