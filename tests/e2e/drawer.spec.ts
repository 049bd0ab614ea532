import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { boxOf } from '../support/boxes';
import { writeTree } from '../support/chat';
import { Drawer, expectOnDisk, readTree } from '../support/drawer';
import { expect, PHONE, test } from '../support/fixtures';
import { expectSoundScreen } from '../support/screens';

test('files are created, renamed, moved and deleted from an empty workspace', async ({
  page,
  server,
}) => {
  const drawer = await Drawer.open(page, '/');
  await expect(page.getByText('Workspace is empty')).toBeVisible();
  await expect(drawer.button('Upload')).toBeVisible();
  await expectSoundScreen(page, 'drawer-empty');

  await test.step('a new path makes its parents and opens in the editor', async () => {
    await drawer.create('file', 'src/foo.py');
    await expect(drawer.editor).toBeFocused();
    await page.keyboard.insertText('print(1)');
    await drawer.save();
    await expectOnDisk(server, 'src/foo.py').toBe('print(1)');
    await drawer.create('folder', 'docs/2026');
    await drawer.expectRows(['docs', 'docs/2026', 'src', 'src/foo.py']);
  });

  await test.step('the viewer follows a rename, a move and a drag', async () => {
    await drawer.rename('src/foo.py', 'bar.py');
    await expect(drawer.viewer).toHaveAttribute('data-path', 'src/bar.py');
    await drawer.choose('src', 'Move');
    await drawer.button('docs', drawer.dialog('Move src')).click();
    await drawer.button('Move').click();
    await expect(drawer.viewer).toHaveAttribute('data-path', 'docs/src/bar.py');
    await drawer.item('docs/src/bar.py').dragTo(drawer.item('docs/2026'));
    await expect(drawer.viewer).toHaveAttribute('data-path', 'docs/2026/bar.py');
    await expect(drawer.viewer).toContainText('print(1)');
    await expectOnDisk(server, 'docs/2026/bar.py').toBe('print(1)');
  });

  await test.step('deleting a folder clears the viewer, and Undo brings it back', async () => {
    await drawer.delete('docs');
    await expect(drawer.viewer).toBeHidden();
    await expectOnDisk(server, 'docs/2026/bar.py').toBeUndefined();
    await drawer.button('Undo', drawer.toasts).click();
    await expectOnDisk(server, 'docs/2026/bar.py').toBe('print(1)');
    await expect(drawer.item('docs')).toBeVisible();
  });
});

test('bad input is refused in place, and what is replaced stays in the trash', async ({
  page,
  server,
}) => {
  const files = { 'a.txt': 'A', 'b.txt': 'B', 'box/': '', 'box/inner/': '', 'gone.txt': '' };
  writeTree(server.layout.workspace, files);
  const drawer = await Drawer.open(page, '/');
  const alert = page.getByRole('dialog').getByRole('alert');

  await test.step('S2 U9 names and paths that will not do', async () => {
    await drawer.button('New file').click();
    for (const [typed, message] of [
      ['a.txt', 'a.txt already exists'],
      ['a:b', 'A name cannot contain :'],
      ['con.txt', '"con.txt" is a reserved name on Windows'],
      ['x'.repeat(256), 'A name can be at most 255 bytes long'],
      ['../x', 'Path must be under workspace'],
      ['a.txt/x', 'a.txt is a file, not a folder'],
      ['setup.exe', 'Extension not allowed: .exe'],
    ] as const) {
      await drawer.answer(typed);
      await expect(alert).toHaveText(message);
    }
    await drawer.button('Cancel').click();
    await drawer.choose('box', 'Move');
    await drawer.answer('box/inner');
    await expect(alert).toHaveText('A folder cannot be moved into itself');
    await drawer.button('Cancel').click();
    expect(readTree(server)).toMatchObject(files);
  });

  await test.step('a file that vanishes while it is being renamed', async () => {
    await drawer.choose('gone.txt', 'Rename');
    const versions = async () => (await server.fetch('/api/history?path=gone.txt')).text();
    await expect.poll(versions).toContain('"size":0');
    rmSync(server.pathOf('gone.txt'));
    await expect(drawer.item('gone.txt')).toHaveCount(0);
    await drawer.answer('back.txt');
    await expect(alert).toHaveText('gone.txt is not in the workspace any more');
    await drawer.button('Cancel').click();
  });

  await test.step('renaming onto a taken name asks first', async () => {
    await drawer.rename('a.txt', 'b.txt');
    await drawer.button('Cancel', drawer.dialog('Replace b.txt?')).click();
    await drawer.rename('a.txt', 'b.txt');
    await drawer.button('Replace').click();
    await expectOnDisk(server, 'b.txt').toBe('A');
  });

  await test.step('the trash restores beside a taken name, and empties', async () => {
    await drawer.delete('box');
    await drawer.button('Trash').click();
    const trash = drawer.dialog(/^Trash/);
    await expect(trash.getByRole('listitem')).toHaveText([
      /box\s*Deleted/,
      /b\.txt\s*Replaced/,
      /gone\.txt\s*Another program/,
    ]);
    await drawer.button('Restore b.txt').click();
    await expectOnDisk(server, 'b (2).txt').toBe('B');
    await drawer.button('Delete box for good').click();
    await drawer.button('Delete for good').click();
    await expect(trash.getByRole('listitem')).toHaveText([/gone\.txt/]);
    await drawer.button('Empty trash').click();
    await drawer.button('Delete for good').click();
    await expect(trash).toContainText('The trash is empty');
    expect(await server.json('GET', '/api/trash')).toMatchObject({ items: [], bytes: 0 });
  });
});

test('a busy file, a namesake and a name that the server refuses are no dead ends', async ({
  page,
  server,
}) => {
  writeTree(server.layout.workspace, {
    'busy.log': '',
    'acme/a.txt': 'new',
    'acme/2026/b.txt': 'B',
    'old/acme/a.txt': 'old',
    'old/acme/2026/c.txt': 'C',
    'old/note.txt': 'old',
    'note.txt': 'new',
  });
  const drawer = await Drawer.open(page, '/');
  const move = async (path: string, choice: string) => {
    await drawer.choose(path, 'Move');
    await drawer.answer('old');
    await drawer.button(choice).click();
  };

  await drawer.rename('note.txt', 'note.exe');
  await expect(page.getByRole('dialog').getByRole('alert')).toHaveText(/not allowed: \.exe/);
  await drawer.button('Cancel').click();

  await drawer.choose('busy.log', 'Rename');
  appendFileSync(server.pathOf('busy.log'), 'more');
  await drawer.answer('done.log');
  await expectOnDisk(server, 'done.log').toBe('more');
  await drawer.choose('done.log', 'Delete');
  appendFileSync(server.pathOf('done.log'), 'more');
  await drawer.button('Delete', drawer.dialog(/^Delete/)).click();

  await move('note.txt', 'Keep both');
  await move('acme', 'Merge');
  await expect(drawer.toasts).toContainText('Merged acme');
  await expect
    .poll(() => readTree(server))
    .toEqual({
      'old/': '',
      'old/acme/': '',
      'old/acme/2026/': '',
      'old/acme/2026/b.txt': 'B',
      'old/acme/2026/c.txt': 'C',
      'old/acme/a.txt': 'old',
      'old/acme/a (2).txt': 'new',
      'old/note.txt': 'old',
      'old/note (2).txt': 'new',
    });
  await expect(drawer.refusals).toHaveCount(0);
});

test('files come in by upload and go out by download, zip and chat', async ({
  page,
  server,
  scratch,
}) => {
  writeTree(server.layout.workspace, { 'in/old.txt': 'old', 'temp/stale.txt': 'stale' });
  const drawer = await Drawer.open(page, '/');

  await test.step('U7 an upload into a folder overwrites nothing', async () => {
    const [picker] = await Promise.all([
      page.waitForEvent('filechooser'),
      drawer.choose('in', 'Upload'),
    ]);
    await picker.setFiles({ name: 'old.txt', mimeType: '', buffer: Buffer.from('new') });
    await expect(drawer.item('in/old (2).txt')).toBeVisible();
    expect(readTree(server)).toMatchObject({ 'in/old.txt': 'old', 'in/old (2).txt': 'new' });
    await expect(page.getByRole('main').getByTestId('chip')).toHaveCount(0);
  });

  await test.step('a folder dropped on a row goes there, and not to the chat', async () => {
    writeTree(scratch, { 'photos/a.txt': 'a', 'photos/empty/': '' });
    await drawer.drop('in', join(scratch, 'photos'));
    await expect
      .poll(() => readTree(server))
      .toMatchObject({ 'in/photos/a.txt': 'a', 'in/photos/empty/': '' });
    await expect(drawer.item('in/photos')).toBeVisible();
    await expect(page.getByRole('main').getByTestId('chip')).toHaveCount(0);
  });

  await test.step('a folder downloads as a zip', async () => {
    const { name, bytes } = await drawer.downloadBy(() => drawer.choose('in', 'Download as zip'));
    const read = `import io, json, sys, zipfile
z = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read()))
print(json.dumps({n: z.read(n).decode() for n in z.namelist()}))`;
    const unzipped = execFileSync('python3', ['-c', read], { input: bytes, encoding: 'utf8' });
    expect(name).toBe('in.zip');
    expect(JSON.parse(unzipped)).toMatchObject({ 'in/old.txt': 'old', 'in/old (2).txt': 'new' });
  });

  await test.step('a file and a folder attach to the chat', async () => {
    await drawer.choose('in/old.txt', 'Attach to chat');
    await drawer.choose('in', 'Attach to chat');
    await expect(page.getByRole('main').getByTestId('chip')).toHaveText([/old\.txt/, /^\s*in/]);
  });

  await test.step('unused uploads are cleared into the trash', async () => {
    await drawer.button('5 B in temp/').click();
    await expect(drawer.dialog(/^Uploads/)).toContainText('Clearing moves 1 file (5 B)');
    await drawer.button('Clear unused uploads').click();
    await expect(drawer.toasts).toContainText('Moved 1 file (5 B) to the trash');
    expect(existsSync(server.pathOf('temp/stale.txt'))).toBe(false);
  });
});

test('the tree is live, searchable, virtualised and works by keyboard', async ({
  page,
  server,
}) => {
  const many = Array.from({ length: 500 }, (_, nth) => [`many/${nth + 1}.txt`, `No. ${nth + 1}`]);
  const files = { 'deep/er/Résumé.md': '# CV', 'notes.txt': 'first' };
  writeTree(server.layout.workspace, { ...files, ...Object.fromEntries(many) });
  const drawer = await Drawer.open(page, '/');
  const search = page.getByRole('searchbox', { name: 'Search files' });

  await test.step('changes by another program show', async () => {
    await expect(await drawer.view('notes.txt')).toContainText('first');
    writeFileSync(server.pathOf('notes.txt'), 'second');
    await expect(drawer.viewer).toContainText('second');
    renameSync(server.pathOf('notes.txt'), server.pathOf('zebra.txt'));
    await expect(drawer.viewer).toHaveAttribute('data-path', 'zebra.txt');
    await drawer.expectRows(['deep', 'many', 'zebra.txt']);
    await drawer.button('Close file').click();
  });

  await test.step('keys walk an ARIA tree of which only a part is in the page', async () => {
    await expect(drawer.item('zebra.txt')).toBeFocused();
    for (const [key, path] of [
      ['Home', 'deep'],
      ['m', 'many'],
      ['ArrowRight', 'many'],
    ] as const) {
      await page.keyboard.press(key);
      await expect(drawer.item(path)).toBeFocused();
    }
    await expect(drawer.item('many/1.txt')).toBeVisible();
    await page.keyboard.press('End');
    await page.keyboard.press('ArrowUp');
    await expect(drawer.item('many/500.txt')).toBeFocused();
    await expect(drawer.item('many/500.txt')).toBeInViewport();
    await expect(drawer.item('many/500.txt')).toHaveAttribute('aria-posinset', '500');
    expect(await page.getByTestId('tree-item').count()).toBeLessThan(100);

    await page.keyboard.press('Enter');
    await expect(drawer.viewer).toContainText('No. 500');
    await page.keyboard.press('F2');
    await drawer.answer('last.txt');
    await expect(drawer.item('many/last.txt')).toBeFocused();
    await page.keyboard.press('ArrowLeft');
    await expect(drawer.item('many')).toBeFocused();
    await page.keyboard.press('ArrowLeft');
    await expect(drawer.item('many')).toHaveAttribute('aria-expanded', 'false');
    await page.keyboard.press('Delete');
    await expect(drawer.dialog('Delete many?')).toBeVisible();
    await page.keyboard.press('Escape');
    await expect(drawer.item('many')).toBeFocused();
  });

  await test.step('search finds a name in a folder never opened, however it is accented', async () => {
    await search.fill('RÉSUMÉ'.normalize('NFD'));
    await drawer.expectRows(['deep/er/Résumé.md']);
    await expect(await drawer.view('deep/er/Résumé.md')).toContainText('CV');
    await search.fill('nothing like it');
    await expect(page.getByText('No name matches')).toBeVisible();
  });

  await test.step('the drawer takes its room from the chat', async () => {
    await drawer.button('Close file').click();
    const panel = page.getByRole('complementary', { name: 'Workspace' });
    const widthOf = async (part: typeof panel) => (await boxOf(part)).width;
    const chatWidth = await widthOf(page.getByRole('main'));
    expect(await widthOf(panel)).toBe(360);
    await page.getByRole('separator', { name: 'Resize the workspace' }).hover();
    await page.mouse.down();
    await page.mouse.move(1440 - 500, 400);
    await page.mouse.up();
    expect(await widthOf(panel)).toBe(500);
    expect(await widthOf(page.getByRole('main'))).toBe(chatWidth - 140);
  });
});

test.describe('on a phone', () => {
  test.use(PHONE);

  test('the drawer is a sheet that closes for the file, then for the chat', async ({
    page,
    server,
  }) => {
    writeTree(server.layout.workspace, { 'list.txt': 'milk' });
    const drawer = await Drawer.open(page, '/');
    await expect(drawer.dialog('Workspace')).toBeVisible();
    await expect(await drawer.view('list.txt')).toContainText('milk');
    await drawer.append(', tea');
    await drawer.save();
    await expectOnDisk(server, 'list.txt').toBe('milk, tea');

    await drawer.button('Back to files').tap();
    await drawer.rename('list.txt', 'shopping.txt');
    await expectOnDisk(server, 'shopping.txt').toBe('milk, tea');
    await drawer.choose('shopping.txt', 'Attach to chat');
    await expect(drawer.dialog('Workspace')).toBeHidden();
    await expect(page.getByTestId('chip')).toContainText('shopping.txt');
  });
});
