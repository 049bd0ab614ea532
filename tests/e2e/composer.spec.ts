import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { answers, ask, asked, attach, dragIn, writeTree } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { calling } from '../support/model/steps';
import { expectSoundScreen } from '../support/screens';

async function paste(page: Page, parts: Record<string, string>) {
  await page.evaluate(async (parts) => {
    const picture = await new OffscreenCanvas(8, 8).getContext('2d')!.canvas.convertToBlob();
    await navigator.clipboard.write([new ClipboardItem({ ...parts, 'image/png': picture })]);
  }, parts);
  await page.getByTestId('composer').press('ControlOrMeta+v');
}

test('Enter sends, but not with Shift and not when it confirms an IME candidate', async ({
  page,
  model,
}) => {
  await page.goto('/');
  const composer = page.getByTestId('composer');
  await expect(composer).toBeFocused();

  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Input.imeSetComposition', {
    text: 'にほ',
    selectionStart: 2,
    selectionEnd: 2,
  });
  await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter' });
  await devtools.send('Input.insertText', { text: '日本' });
  // Safari's order: the composition has ended by the time its Enter arrives.
  await composer.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
  await composer.press('Shift+Enter');
  await composer.pressSequentially('two');
  await expect(composer).toHaveValue('日本\ntwo');

  await composer.press('Enter');
  await expect(answers(page)).toHaveAttribute('data-state', 'done');
  expect(model.requests.map(({ prompt }) => prompt)).toEqual(['日本\ntwo']);
  await expect(composer).toBeFocused();
});

test('pasted spreadsheet cells are text, and a pasted screenshot is an attachment', async ({
  page,
  context,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.goto('/');
  await paste(page, { 'text/plain': 'a\t1', 'text/html': '<table><td>a<td>1</table>' });
  await expect(page.getByTestId('composer')).toHaveValue('a\t1');

  await paste(page, {});
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  await expect(page.getByTestId('chip')).toContainText('image.png');
  await expect(page.getByTestId('composer')).toHaveValue('a\t1');
});

test('each conversation keeps its draft and chips, across a reload too', async ({ page }) => {
  await page.goto('/');
  const composer = page.getByTestId('composer');
  await ask(page, 'First');
  await composer.fill('half a thought');
  await attach(page, { 'notes.txt': 'notes' });
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true');

  await page.getByTestId('new-chat').click();
  await expect(composer).toHaveValue('');
  await expect(page.getByTestId('chip')).toHaveCount(0);
  await composer.fill('another');
  await page.reload();
  await expect(composer).toHaveValue('another');

  await page.getByRole('link', { name: 'First' }).click();
  await expect(composer).toHaveValue('half a thought');
  await expect(page.getByTestId('chip')).toContainText('notes.txt');
});

test('U9 a dropped project arrives in place, less what is refused or left out', async ({
  page,
  server,
}, testInfo) => {
  const kept = {
    ...Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`data/${n}.txt`, `row ${n}`])),
    'a/__init__.py': '# same',
    'b/__init__.py': '# same',
    '.git/HEAD': 'ref',
  };
  const project = writeTree(testInfo.outputPath('project'), {
    ...kept,
    'empty/': '',
    'bin/setup.exe': 'MZ',
    'node_modules/x/index.js': 'x',
    'a/node_modules/y.js': 'y',
  });
  await page.goto('/');
  await expect(page.getByTestId('composer')).toBeVisible();
  const drop = await dragIn(page, project);
  await expect(page.getByText('Drop to attach')).toBeVisible();
  await expectSoundScreen(page, 'drop');
  await drop();

  const question = page.getByRole('dialog', { name: 'Add 256 files?' });
  await expect(question.getByLabel('Leave out node_modules 2 files')).toBeChecked();
  await question.getByLabel('Leave out .git').uncheck();
  await question.getByRole('button', { name: 'Add 254 files' }).click();

  await expect(page.getByText('Skipped project/bin/setup.exe')).toBeVisible();
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  await expect(page.getByTestId('chip')).toContainText('253 files');
  await expect(page.getByText('Drop to attach')).toBeHidden();
  for (const [path, content] of Object.entries(kept)) {
    expect(readFileSync(server.pathOf(`temp/project/${path}`), 'utf8')).toBe(content);
  }
  expect(readdirSync(server.pathOf('temp/project/empty'))).toEqual([]);
  expect(readdirSync(server.pathOf('temp/project'))).not.toContain('node_modules');
  expect(readdirSync(server.pathOf('temp/project/a'))).toEqual(['__init__.py']);
});

test('a picked folder or a large batch is one chip, and refused files are listed', async ({
  page,
  model,
}, testInfo) => {
  const folder = writeTree(testInfo.outputPath('receipts'), { 'a.txt': 'a', 'may/b.txt': 'b' });
  await page.goto('/');
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Attach a folder' }).click();
  await (await chooser).setFiles(folder);
  await expect(page.getByTestId('chip')).toContainText('2 files');

  await ask(page, 'Sum these');
  await expect(page.getByTestId('attachment')).toContainText('receipts');
  expect(model.requests[0]!.prompt).toContain('temp/receipts');

  const names = Array.from({ length: 30 }, (_, n) => `scan-${n}.${n < 25 ? 'txt' : 'exe'}`);
  await attach(page, Object.fromEntries(names.map((name) => [name, name])));
  await page.getByRole('button', { name: 'Show', exact: true }).click();
  await expect(page.getByRole('dialog', { name: 'Skipped 5 files' })).toContainText('scan-29.exe');
  await expectSoundScreen(page, 'skipped');
  await page.getByRole('button', { name: 'Done' }).click();
  await expect(page.getByTestId('chip')).toContainText('25 files');
  await ask(page, 'And these');
  expect(model.requests[1]!.prompt).toContain('temp/scan-24.txt');
});

test('U6 U10 closing a re-dropped file leaves it, and one that was edited since is sent anew', async ({
  page,
  server,
  model,
}) => {
  const chip = page.getByTestId('chip');
  const drop = async () => {
    await attach(page, { 'plan.txt': 'original' });
    await expect(chip).toHaveAttribute('data-state', 'done');
  };
  await page.goto('/');
  await drop();
  await ask(page, 'Keep this');
  await drop();
  await page.getByTestId('chip-remove').click();
  await expect(chip).toHaveCount(0);

  model.script(
    calling('EditFile', { path: 'temp/plan.txt', oldText: 'original', newText: 'edited' }),
  );
  await ask(page, 'Edit it');
  await drop();
  await expect(chip).toContainText('plan (2).txt');
  await ask(page, 'Compare');
  expect(model.requests.at(-1)!.prompt).toContain('temp/plan (2).txt');
  expect(readFileSync(server.pathOf('temp/plan.txt'), 'utf8')).toBe('edited');
  expect(readFileSync(server.pathOf('temp/plan (2).txt'), 'utf8')).toBe('original');
});

test('C1 a message waits for its file in a chat of its own, and can be taken back', async ({
  page,
  link,
  model,
}) => {
  await page.goto(link.url);
  await expect(page.getByTestId('status')).toHaveAttribute('data-state', 'online');
  link.refuse();
  await attach(page, { 'big.bin': randomBytes(100_000) });
  await expect(page.getByTestId('chip')).toContainText('Waiting for network · saved');
  await page.getByTestId('composer').fill('What is this?');
  await expect(page.getByTestId('send')).toBeDisabled();
  await page.getByTestId('send-when-ready').click();

  await expect(asked(page)).toHaveAttribute('data-state', 'pending');
  await expect(asked(page)).toContainText('big.bin');
  await expect(page.getByTestId('conversation')).toHaveText('What is this?');
  await asked(page).getByRole('button', { name: 'Cancel' }).click();
  await expect(page.getByTestId('conversation')).toHaveCount(0);
  await expect(page.getByTestId('chip')).toContainText('big.bin');
  await expect(page.getByTestId('composer')).toHaveValue('What is this?');

  await page.getByTestId('composer').press('ControlOrMeta+Enter');
  await expect(asked(page)).toHaveAttribute('data-state', 'pending');
  link.restore();
  await expect(answers(page)).toContainText('temp/big.bin');
  await expect(asked(page)).toHaveCount(1);
  expect(model.requests).toHaveLength(1);
});

for (const choice of ['Retry', 'Send without it']) {
  test(`C1 a message whose file fails waits for a choice: ${choice}`, async ({
    page,
    link,
    server,
    model,
  }) => {
    const allow = (list: string) => server.json('PUT', '/api/settings/extensions', { list });
    await page.goto(link.url);
    await expect(page.getByTestId('status')).toHaveAttribute('data-state', 'online');
    link.refuse();
    await attach(page, { 'fine.txt': 'fine', 'late.log': 'late' });
    await page.getByTestId('composer').fill('Read these');
    await page.getByTestId('send-when-ready').click();
    await allow('*,!.log');
    link.restore();

    await expect(asked(page)).toContainText('Extension not allowed: .log');
    expect(model.requests).toEqual([]);
    if (choice === 'Retry') await expectSoundScreen(page, 'failed-file');
    await allow('*');
    await asked(page).getByRole('button', { name: choice }).click();
    await expect(answers(page)).toContainText('temp/fine.txt');
    expect(model.requests[0]!.prompt.includes('late.log')).toBe(choice === 'Retry');
  });
}

test('/ picks a skill and reports a malformed one, and @ attaches, by keyboard', async ({
  page,
  server,
  model,
}) => {
  writeTree(server.dir, {
    '.agents/skills/haiku/SKILL.md':
      '---\nname: haiku\ndescription: Writes a haiku\n---\nBe brief.',
    '.agents/skills/broken/SKILL.md': 'no front matter',
    '.agents/vfs/docs/plan.md': '# Plan',
  });
  await page.goto('/');
  const composer = page.getByTestId('composer');
  await composer.pressSequentially('/hai');
  await expect(page.getByRole('option')).toHaveText(/haiku.*Writes a haiku/);
  await expect(page.getByText(/skills\/broken/)).toBeVisible();
  await composer.press('Enter');

  await composer.pressSequentially('on @pla');
  await expect(page.getByRole('option', { selected: true })).toContainText('plan.md');
  await composer.press('Tab');
  await expect(composer).toHaveValue('/haiku on @docs/plan.md ');
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');

  await composer.press('Enter');
  await expect(page.getByTestId('attachment')).toContainText('plan.md');
  await expect.poll(() => model.requests[0]?.prompt).toContain('/haiku on');
});

test('U1 a picked file that is gone before it is read never arrives as an empty one', async ({
  page,
  server,
  scratch,
}) => {
  const files = { 'gone.txt': 'text', 'empty.txt': '', 'node_modules/x.js': 'x' };
  const project = writeTree(join(scratch, 'project'), files);
  await page.goto('/');
  await page.locator('input[webkitdirectory]').setInputFiles(project);
  const add = page.getByRole('dialog').getByRole('button', { name: 'Add 2 files' });
  await expect(add).toBeVisible();
  rmSync(join(project, 'gone.txt'));
  await add.click();

  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  expect(readdirSync(server.pathOf('temp/project'))).toEqual(['empty.txt']);
  await expect(page.getByText('Skipped project/gone.txt')).toBeVisible();
});
