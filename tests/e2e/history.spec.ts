import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Page } from '@playwright/test';
import sharp from 'sharp';
import { answers, ask, say, writeTree } from '../support/chat';
import { DESKTOP, expect, PHONE, test } from '../support/chat-fixtures';
import { Drawer, expectOnDisk, readTree } from '../support/drawer';
import { bearer } from '../support/http';
import { calling } from '../support/model/steps';
import { expectSoundScreen } from '../support/screens';

function changeTo(page: Page, path: string) {
  return page.locator(`[data-testid="turn-change"][data-path="${path}"]`);
}

function picture(width: number) {
  return sharp({ create: { width, height: 20, channels: 3, background: 'teal' } })
    .png()
    .toBuffer();
}

test("the viewer's History says who changed a file and how, and Restore loses nothing", async ({
  page,
  server,
}) => {
  writeTree(server.layout.workspace, { 'plan.txt': 'found\n' });
  await page.goto('/');
  await ask(page, '!echo agent > plan.txt');
  const drawer = await Drawer.open(page);
  await drawer.view('plan.txt');
  await drawer.append('<b>mine</b>');
  await drawer.save();
  await expectOnDisk(server, 'plan.txt').toContain('mine');

  await drawer.button('History', drawer.viewer).click();
  const entries = page.getByTestId('history-entry');
  await expect(entries).toContainText([/You.*Current/s, 'The agent', /First seen|Another program/]);
  await entries.first().getByRole('button', { name: /^You/ }).click();
  await expect(entries.first().locator('ins')).toHaveText(['<b>mine</b>']);
  await expectSoundScreen(page, 'versions');

  writeFileSync(server.pathOf('plan.txt'), 'cron\n');
  await expect(entries.first()).toContainText('Another program');
  await drawer.button('Restore', entries.last()).click();
  await expect(entries).toContainText([/Restore.*Current/s, 'Another program', 'You', 'The agent']);
  await expect(drawer.viewer).toContainText('found');
  const saved = await drawer.downloadBy(() =>
    drawer.button('Download this version', entries.nth(1)).click(),
  );
  expect(saved).toEqual({ name: 'plan.txt', bytes: Buffer.from('cron\n') });
  await page.setViewportSize(PHONE.viewport);
  await expectSoundScreen(page, 'versions');
});

test('what an MCP client removed is found among deleted files, and its call can be undone', async ({
  page,
  server,
}) => {
  writeTree(server.layout.workspace, { 'tax/Résumé.txt': 'mine', 'tax/2025.csv': '1,2' });
  const before = readTree(server);
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: bearer(server.token) };
  await client.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', server.url), { requestInit }),
  );
  await client.callTool({ name: 'ExecuteCommand', arguments: { command: 'rm -rf tax' } });
  await client.close();
  expect(readTree(server)).toEqual({});

  await page.setViewportSize(PHONE.viewport);
  const drawer = await Drawer.open(page, '/');
  await drawer.button('Trash').click();
  await page.getByRole('searchbox', { name: 'Find a deleted file' }).fill('RÉSUMÉ');
  await expect(drawer.button('Restore tax/2025.csv')).toBeHidden();
  await expect(drawer.button('Restore tax/Résumé.txt')).toBeVisible();
  await expectSoundScreen(page, 'deleted-files');
  await drawer.button('Restore tax/Résumé.txt').click();
  await expectOnDisk(server, 'tax/Résumé.txt').toBe('mine');

  await drawer.button('Close', drawer.dialog(/^Trash/)).click();
  await drawer.button('History').click();
  await page.getByRole('button', { name: /rm -rf tax.*An MCP client/ }).click();
  await expect(page.getByTestId('undo-turn')).toBeVisible();
  await expectSoundScreen(page, 'history-changes');
  await page.getByTestId('undo-turn').click();
  await expect(page.getByTestId('undo-report')).toContainText(/^\s*Undone/);
  expect(readTree(server)).toEqual(before);
});

test('undo offers to go back past a later turn, and follows a rename', async ({ page, server }) => {
  writeTree(server.layout.workspace, { 'a.txt': 'base\n' });
  await page.goto('/');
  const first = await ask(page, '!echo 1 >> a.txt; echo 1 > b.txt');
  const second = await ask(page, '!echo 2 >> a.txt');
  const drawer = await Drawer.open(page);
  await drawer.rename('a.txt', 'notes.txt');
  await expectOnDisk(server, 'notes.txt').toBe('base\n1\n2\n');
  await page.getByTestId('drawer-toggle').click();

  await first.getByTestId('undo-turn').click();
  const preview = page.getByTestId('undo-preview');
  await expect(preview).toContainText(/1 later turn.*notes\.txt · is put back \(was a\.txt\)/s);
  expect(readTree(server)).toEqual({ 'notes.txt': 'base\n1\n2\n', 'b.txt': '1\n' });
  for (const { viewport } of [PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    await preview.scrollIntoViewIfNeeded();
    await expectSoundScreen(page, 'undo-go-back');
  }
  await drawer.button('Go back').click();
  for (const turn of [first, second]) {
    await expect(turn.getByTestId('undo-report')).toContainText(/^\s*Undone/);
  }
  expect(readTree(server)).toEqual({ 'notes.txt': 'base\n' });
});

test('a turn shows and downloads the picture that it made, after a later one redrew it', async ({
  page,
}) => {
  const [narrow, wide] = [await picture(30), await picture(60)];
  const draw = (png: Buffer) => `!echo ${png.toString('base64')} | base64 -d > chart.png`;
  const drawer = new Drawer(page);
  await page.goto('/');
  const first = await ask(page, draw(narrow));
  const second = await ask(page, draw(wide));

  await expect(second.getByAltText('chart.png')).toHaveJSProperty('naturalWidth', 60);
  await expect(first.getByAltText('chart.png')).toHaveJSProperty('naturalWidth', 30);
  const saved = await drawer.downloadBy(() => drawer.button('Download chart.png', first).click());
  expect(saved).toEqual({ name: 'chart.png', bytes: narrow });
  await expect(drawer.button('Changes to chart.png', first)).toHaveCount(0);
  await first.getByAltText('chart.png').click();
  await expect(page.getByAltText('This version of chart.png')).toHaveJSProperty('naturalWidth', 30);

  await page.keyboard.press('Escape');
  await drawer.button('Changes to chart.png', second).click();
  const earlier = second.getByAltText('The earlier version of chart.png');
  await expect(earlier).toHaveJSProperty('naturalWidth', 30);
});

test('results come first and download together, and a diff explains what lines cannot', async ({
  page,
  server,
  model,
  scratch,
}) => {
  writeTree(server.layout.workspace, {
    'old.txt': 'o\n',
    'run.sh': 'r\n',
    'dos.txt': 'a\r\nb\r\n',
  });
  const command = `echo x > a.log; echo x > build.py; mkdir out; echo 1,2 > out/sums.csv
    mv old.txt new.txt; chmod 700 run.sh; printf 'a\\nb\\n' > dos.txt`;
  model.script(calling('ExecuteCommand', { command }), 'Done.');
  const drawer = new Drawer(page);
  await page.goto('/');
  await ask(page, 'Tidy up');

  await expect(page.getByTestId('turn-change')).toContainText([
    'dos.txt',
    'new.txt',
    'run.sh',
    'out/sums.csv',
    'build.py',
    'a.log',
  ]);
  for (const [path, note] of Object.entries({
    'new.txt': 'Renamed from old.txt.',
    'run.sh': /Permissions changed from \d+ to 700\./,
    'dos.txt': 'Line ends changed from CRLF to LF.',
  })) {
    await drawer.button(`Changes to ${path}`).click();
    await expect(changeTo(page, path)).toContainText(note);
  }
  await expectSoundScreen(page, 'turn-notes');

  writeFileSync(server.pathOf('out/sums.csv'), 'edited since');
  const zip = await drawer.downloadBy(() => drawer.button('Download all results').click());
  writeFileSync(join(scratch, zip.name), zip.bytes);
  execFileSync('python3', ['-m', 'zipfile', '-e', zip.name, 'unpacked'], { cwd: scratch });
  expect(readFileSync(join(scratch, 'unpacked/out/sums.csv'), 'utf8')).toBe('1,2\n');
  expect(zip.bytes.includes('build.py')).toBe(false);
});

test('a turn is undone while a command runs in another chat, and is not taken for its work', async ({
  page,
  server,
}) => {
  await page.goto('/');
  await ask(page, '!echo draft > draft.txt');
  const earlier = page.url();
  await page.getByTestId('new-chat').click();
  await say(page, '!touch started; until [ ! -e draft.txt ]; do sleep 0.05; done; touch ended');
  await expectOnDisk(server, 'started').toBe('');
  const running = page.url();

  await page.goto(earlier);
  await page.getByTestId('undo-turn').click();
  await expect(page.getByTestId('undo-report')).toContainText(/^\s*Undone/);
  await page.goto(running);
  await expect(answers(page)).toHaveAttribute('data-state', 'done');
  await expect(page.getByTestId('turn-change')).toContainText(['ended', 'started']);
  await expect(page.getByTestId('turn-change')).toHaveCount(2);
});

test('the budget is set in Settings, and a command asks about a file that it leaves out', async ({
  page,
  server,
  model,
}) => {
  writeTree(server.layout.workspace, { 'film.mov': 'f'.repeat(3e6), 'a.txt': 'small' });
  model.script(calling('ExecuteCommand', { command: 'rm film.mov' }), 'Left alone.');
  const drawer = new Drawer(page);
  await page.goto('/');
  await ask(page, '!true');
  await drawer.button('Settings').click();
  await page.getByRole('tab', { name: 'Files' }).click();
  await expect(page.getByText(/^3(\.0)? MB of .* in use/)).toBeVisible();
  const budget = page.getByRole('textbox', { name: /History budget/ });
  await budget.fill('lots');
  await budget.press('Enter');
  await expect(page.getByText('Type a size, such as')).toBeVisible();
  await budget.fill('1,5 mb');
  await budget.press('Enter');
  await drawer.button('Lower it').click();
  await expect(page.getByText(/1 file without a copy, 3(\.0)? MB/)).toBeVisible();
  await expectSoundScreen(page, 'history-budget');
  await page.keyboard.press('Escape');

  await say(page, 'Remove the film');
  await expect(page.getByText(/1 file could not be copied/)).toBeVisible();
  await expectSoundScreen(page, 'no-copy-question');
  await page.getByRole('button', { name: 'Deny' }).click();
  await expect(answers(page).last()).toHaveAttribute('data-state', 'done');
  expect(Object.keys(readTree(server))).toContain('film.mov');
});

test('with .agents removed, a message is not acknowledged and the app says why', async ({
  page,
  server,
}) => {
  await page.goto('/');
  await ask(page, '!true');
  const [agents, aside] = [join(server.dir, '.agents'), join(server.dir, 'aside')];
  renameSync(agents, aside);
  await say(page, 'Are you there?');
  await expect(page.getByText(/\.agents folder was removed/).first()).toBeVisible();
  await expectSoundScreen(page, 'folder-removed');

  rmSync(agents, { recursive: true, force: true });
  renameSync(aside, agents);
  await expect(answers(page).last()).toContainText('Are you there?');
});
