import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import type { Locator } from '@playwright/test';
import iconv from 'iconv-lite';
import sharp from 'sharp';
import { writeTree } from '../support/chat';
import { pdfOf } from '../support/documents';
import { Drawer, expectOnDisk } from '../support/drawer';
import { expect, test } from '../support/fixtures';
import { silence, webmFrom } from '../support/media';
import { expectSoundScreen } from '../support/screens';

function cellsIn(viewer: Locator) {
  return viewer.locator('tbody td');
}

test('each kind of file gets its view', async ({ page, server }) => {
  await page.goto('/');
  const create = { width: 30, height: 20, channels: 3, background: 'teal' } as const;
  for (const [name, content] of Object.entries({
    'code.py': 'def greet():\n    return "hi"\n',
    'notes.md': '# Plan\n\n- see [the code](code.py)',
    'table.tsv': 'city\tcode\nOslo, Norway\t007\n',
    'chart.png': await sharp({ create }).png().toBuffer(),
    'broken.png': 'not a picture',
    'paper.pdf': pdfOf([['First page'], ['Second page']]),
    'tone.wav': silence(2),
    'clip.webm': await webmFrom(page),
    'data.bin': Buffer.alloc(2000),
    'empty.txt': '',
  })) {
    writeFileSync(server.pathOf(name), content);
  }
  const drawer = await Drawer.open(page);
  const { viewer } = drawer;

  await drawer.view('notes.md');
  await expect(viewer.getByRole('heading', { name: 'Plan' })).toBeVisible();
  await viewer.getByText('the code').click();
  await expect(viewer.locator('.hljs-keyword')).toHaveText(['def', 'return']);

  await expect(cellsIn(await drawer.view('table.tsv'))).toHaveText(['Oslo, Norway', '007']);
  await expectSoundScreen(page, 'viewer-widened');
  await drawer.button('Show source').click();
  await expect(viewer.locator('pre')).toContainText('city\tcode');

  await drawer.view('chart.png');
  await expect(viewer.getByAltText('chart.png')).toHaveJSProperty('naturalWidth', 30);
  await expect(await drawer.view('broken.png')).toContainText('cannot show this file');
  await expect(await drawer.view('paper.pdf')).toContainText('First page');
  await expect((await drawer.view('tone.wav')).locator('audio')).toHaveJSProperty('duration', 2);
  await drawer.view('clip.webm');
  await expect(viewer.locator('video')).toHaveJSProperty('videoWidth', 64);
  await expect(await drawer.view('empty.txt')).toContainText('This file is empty');

  await expect(await drawer.view('data.bin')).toContainText(
    /No preview for this file\s*2(\.0)? KB/,
  );
  const { bytes } = await drawer.downloadBy(() => drawer.button('Download', viewer).click());
  expect(bytes).toEqual(Buffer.alloc(2000));
});

test('S4 SVG, Markdown, cells and names run nothing and fetch nothing', async ({
  page,
  server,
}) => {
  const mark = `localStorage.setItem('ran','yes')`;
  const beacon = `${server.url}/api/health?beacon`;
  const name = '<img src=x onerror=alert(1)>.txt';
  writeTree(server.layout.workspace, {
    'page.html': `<script>${mark}</script><img src="${beacon}"><h1>Hello</h1>`,
    'drawing.svg': `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40" onload="${mark}">
      <script>${mark}</script><image href="${beacon}" width="9" height="9"/></svg>`,
    'text.md': `# Title\n<img src="x" onerror="${mark}">\n\n![far](${beacon})`,
    'cells.csv': `a,b\n<script>${mark}</script>,<img src=${beacon}>`,
    [name]: 'plain',
  });
  const fetched: string[] = [];
  page.context().on('response', (response) => {
    if (/\?beacon$|\/x$/.test(response.url())) fetched.push(response.url());
  });
  const drawer = await Drawer.open(page, '/');

  await drawer.view('drawing.svg');
  await expect(drawer.viewer.getByAltText('drawing.svg')).toHaveJSProperty('naturalWidth', 40);
  await expect(await drawer.view('text.md')).toContainText('Title');
  await expect(cellsIn(await drawer.view('cells.csv')).first()).toContainText('<script>');
  await expect((await drawer.view(name)).getByRole('heading')).toHaveText(name);

  await test.step('their address, opened in a tab, only downloads', async () => {
    const tab = new Drawer(await page.context().newPage());
    for (const path of ['page.html', 'drawing.svg']) {
      const open = () => expect(tab.page.goto(`/api/files/${path}`)).rejects.toThrow(/Download/);
      expect(await tab.downloadBy(open)).toMatchObject({ name: path });
    }
  });
  expect(await page.evaluate(() => localStorage.getItem('ran'))).toBeNull();
  expect(fetched).toEqual([]);
});

test('awkward names open, download and attach as they are', async ({ page, server }) => {
  const names = ['报告 2026.txt', "Zoë's #1 100%.txt", '-rf', '.env', 'Makefile', 'A.CSV'];
  const lookAlikes = ['a.csv', 'café.txt', 'café.txt'.normalize('NFD'), 'a b.txt', 'a\u202fb.txt'];
  const contentOf = (name: string) => `file${[...names, ...lookAlikes].indexOf(name)}end`;
  for (const name of [...names, ...lookAlikes]) writeFileSync(server.pathOf(name), contentOf(name));
  const drawer = await Drawer.open(page, '/');

  for (const name of names) {
    const saved = await drawer.downloadBy(() => drawer.choose(name, 'Download'));
    expect(saved.bytes.toString()).toBe(contentOf(name));
    // Chromium saves no hidden files.
    if (!name.startsWith('.')) expect(saved.name).toBe(name);
    await drawer.choose(name, 'Attach to chat');
    await expect(page.getByTestId('chip').last()).toContainText(name);
  }
  await drawer.view('.env');
  for (const name of [...names, ...lookAlikes]) {
    await expect(await drawer.view(name)).toContainText(contentOf(name));
  }
});

test('odd files get a bounded answer, and the rest of their folder lists', async ({
  page,
  server,
}) => {
  writeFileSync(server.pathOf('line.txt'), Buffer.alloc(50_000_000, 'x'));
  execFileSync('mkfifo', [server.pathOf('pipe')]);
  symlinkSync('loop', server.pathOf('loop'));
  symlinkSync(server.layout.database, server.pathOf('outside'));
  writeFileSync(Buffer.from(server.pathOf('caf\xe9.txt'), 'latin1'), 'from an old disk');
  const drawer = await Drawer.open(page, '/');
  await expect(page.getByTestId('tree-item')).toHaveCount(5);

  await expect(await drawer.view('line.txt')).toContainText('Showing the first 512 KB of 50');
  await expect(drawer.viewer).toContainText('xxxxxxxx');
  await expect(drawer.button('Edit')).toBeHidden();
  for (const path of ['pipe', 'loop', 'outside']) {
    await expect(await drawer.view(path)).toContainText('This cannot be opened');
  }
  await page.getByRole('treeitem', { name: /^caf/ }).click();
  await expect(drawer.viewer).toContainText('from an old disk');
  await page.keyboard.press('F2');
  await drawer.answer('café.txt');
  await expectOnDisk(server, 'café.txt').toBe('from an old disk');
});

test('an edit changes only the edited bytes, in every encoding', async ({ page, server }) => {
  const encoders = {
    'ansi.csv': (text: string) => Buffer.from(text.replaceAll('€', '\x80'), 'latin1'),
    'utf16.csv': (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    'bom.csv': (text: string) => Buffer.from(`\ufeff${text}`),
  };
  for (const [name, encode] of Object.entries(encoders)) {
    writeFileSync(server.pathOf(name), encode('Café;12,50 €\r\n'));
  }
  const drawer = await Drawer.open(page, '/');

  for (const [name, encode] of Object.entries(encoders)) {
    await expect(cellsIn(await drawer.view(name))).toHaveText(['Café', '12,50 €']);
    const guess = drawer.viewer.getByLabel('Encoding');
    await expect(guess).toHaveCount(name === 'ansi.csv' ? 1 : 0);
    await drawer.append('Thé;3,20 €');
    await page.keyboard.press('Enter');
    await drawer.save();
    const edited = encode('Café;12,50 €\r\nThé;3,20 €\r\n');
    await expectOnDisk(server, name, 'hex').toBe(edited.toString('hex'));
  }
});

test('the encoding that the user picks is remembered, and used for saving', async ({
  page,
  server,
}) => {
  writeFileSync(server.pathOf('dos.csv'), iconv.encode('Иван;12\r\n', 'cp866'));
  writeFileSync(server.pathOf('build.log'), '\x1b\x01\x02\0\0\0 passed');
  const drawer = await Drawer.open(page, '/');

  const viewer = await drawer.view('dos.csv');
  await viewer.getByLabel('Encoding').selectOption('cp866');
  await expect(cellsIn(viewer)).toHaveText(['Иван', '12']);
  await expectSoundScreen(page, 'viewer-encoding');
  await drawer.view('build.log');
  await viewer.getByRole('button', { name: 'Open as text' }).click();
  await expect(viewer).toContainText('passed');

  await Drawer.open(page, '/');
  await expect(cellsIn(await drawer.view('dos.csv'))).toHaveText(['Иван', '12']);
  await page.setViewportSize({ width: 390, height: 844 });
  await expectSoundScreen(page, 'viewer-encoding');
  await drawer.append('Ольга;7');
  await drawer.save();
  const edited = iconv.encode('Иван;12\r\nОльга;7', 'cp866');
  await expectOnDisk(server, 'dos.csv', 'hex').toBe(edited.toString('hex'));
});

test('C5 typed text outlives a reload, a change by someone else and a delete', async ({
  page,
  server,
}) => {
  writeFileSync(server.pathOf('plan.txt'), 'base');
  const drawer = await Drawer.open(page, '/');

  await test.step('saving twice from the keyboard makes no copy', async () => {
    await drawer.view('plan.txt');
    await drawer.append(' one');
    await page.keyboard.press('ControlOrMeta+s');
    await page.keyboard.insertText(' two');
    await page.keyboard.press('ControlOrMeta+s');
    await expectOnDisk(server, 'plan.txt').toBe('base one two');
    await page.keyboard.insertText(' mine');
  });

  await test.step('both versions are kept', async () => {
    writeFileSync(server.pathOf('plan.txt'), 'theirs');
    await expect(drawer.viewer).toContainText('This file changed while you were editing');
    await Drawer.open(page, '/');
    await drawer.view('plan.txt');
    await expect(drawer.editor).toHaveText('base one two mine');
    await drawer.save();
    await drawer.button('Open', drawer.toasts).click();
    await expect(drawer.viewer).toHaveAttribute('data-path', 'plan (2).txt');
    await drawer.expectRows(['plan (2).txt', 'plan.txt']);
    await expectOnDisk(server, 'plan (2).txt').toBe('base one two mine');
    await expectOnDisk(server, 'plan.txt').toBe('theirs');
  });

  await test.step('saving brings a deleted file back', async () => {
    await drawer.view('plan.txt');
    await drawer.append(' again');
    rmSync(server.pathOf('plan.txt'));
    await expect(drawer.viewer).toContainText('This file was deleted');
    await drawer.save();
    await expectOnDisk(server, 'plan.txt').toBe('theirs again');
  });
});
