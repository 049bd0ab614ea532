import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import sharp from 'sharp';
import { answers, ask, attach, say, writeTree } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { Drawer, expectOnDisk, readTree } from '../support/drawer';
import { calling } from '../support/model/steps';
import { expectSoundScreen } from '../support/screens';

function changeTo(page: Page, path: string) {
  return page.locator(`[data-testid="turn-change"][data-path="${path}"]`);
}

test('a turn that runs rm -r and rewrites a file is undone byte for byte, and an upload stays', async ({
  page,
  model,
  server,
}) => {
  writeTree(server.layout.workspace, { 'data/empty/': '', 'data/sub/报告.txt': 'keep me' });
  writeFileSync(server.pathOf('data/raw.bin'), randomBytes(300_000));
  writeFileSync(server.pathOf('report.txt'), Buffer.from('Caf\xe9\r\nold line\r\n', 'latin1'));
  const before = readTree(server, 'hex');
  // The command keeps running until the upload has landed.
  const command = `rm -r data; echo 'new line' > report.txt; echo made > made.txt
    until [ -e temp/during.txt ]; do sleep 0.05; done`;
  model.script(calling('ExecuteCommand', { command }), 'Tidied up.', 'Noted.');

  await page.goto('/');
  await say(page, 'Tidy up');
  await expectOnDisk(server, 'made.txt').toBe('made\n');
  expect(existsSync(server.pathOf('data'))).toBe(false);
  await attach(page, { 'during.txt': 'uploaded meanwhile' });
  await expect(answers(page)).toHaveAttribute('data-state', 'done');

  await test.step('the turn lists its own changes, with a diff', async () => {
    await expect(changeTo(page, 'data/raw.bin')).toHaveAttribute('data-change', 'deleted');
    await expect(changeTo(page, 'made.txt')).toHaveAttribute('data-change', 'created');
    await expect(changeTo(page, 'temp/during.txt')).toHaveCount(0);
    await page.getByRole('button', { name: 'Changes to report.txt' }).click();
    await expect(changeTo(page, 'report.txt').locator('del')).toHaveText(['Café', 'old line']);
    await expect(changeTo(page, 'report.txt').locator('ins')).toHaveText(['new line']);
  });

  await page.getByTestId('undo-turn').click();
  await expect(page.getByTestId('undo-report')).toContainText(/^\s*Undone/);
  expect(readTree(server, 'hex')).toEqual({
    ...before,
    'temp/': '',
    'temp/during.txt': Buffer.from('uploaded meanwhile').toString('hex'),
  });
  expect(await server.json('GET', '/api/trash')).toMatchObject({
    items: expect.arrayContaining([expect.objectContaining({ path: 'made.txt' })]),
  });

  await test.step('the undo outlasts a reload, and the model is told', async () => {
    await page.reload();
    await expect(page.getByTestId('undo-report')).toBeVisible();
    await expect(page.getByTestId('undo-turn')).toBeHidden();
    await ask(page, 'And now?');
    expect(model.requests.at(-1)!.everything).toMatch(/undid|undone/i);
  });
});

test('results show in the chat, and undo leaves what was edited since', async ({
  page,
  model,
  server,
}) => {
  const create = { width: 30, height: 20, channels: 3, background: 'teal' } as const;
  const png = (await sharp({ create }).png().toBuffer()).toString('base64');
  const command = `mkdir out; echo ${png} | base64 -d > chart.png; echo 1,2 > out/sums.csv`;
  model.script(calling('ExecuteCommand', { command }), 'The sums are in `out/sums.csv`.');
  const drawer = new Drawer(page);

  await page.goto('/');
  const answer = await ask(page, 'Add it up');
  await expect(answer.getByAltText('chart.png')).toHaveJSProperty('naturalWidth', 30);
  const saved = await drawer.downloadBy(() => drawer.button('Download out/sums.csv').click());
  expect(saved.bytes.toString()).toBe('1,2\n');

  await drawer.button('chart.png', changeTo(page, 'chart.png')).click();
  await expect(drawer.viewer).toHaveAttribute('data-path', 'chart.png');
  await drawer.button('out/sums.csv', answer.getByRole('paragraph')).click();
  await expect(drawer.viewer).toHaveAttribute('data-path', 'out/sums.csv');
  await drawer.append('3,4');
  await drawer.save();
  await expectOnDisk(server, 'out/sums.csv').toBe('1,2\n3,4');

  await page.getByTestId('undo-turn').click();
  await expect(page.getByTestId('undo-preview')).toContainText(/In the way.*out\/sums\.csv/s);
  expect(Object.keys(readTree(server))).toContain('chart.png');
  await drawer.button('Undo the rest').click();
  await expect(page.getByTestId('undo-report')).toContainText(/Partly undone.*out\/sums\.csv/s);
  await expect(answer.getByAltText('chart.png')).toBeHidden();
  expect(readTree(server)).toEqual({ 'out/': '', 'out/sums.csv': '1,2\n3,4' });

  await test.step('it can be finished later, and the edit stays in the history', async () => {
    await page.reload();
    await drawer.button('Finish undo').click();
    await drawer.button('Undo anyway').click();
    await expect(page.getByTestId('undo-report')).toContainText(/^\s*Undone/);
    expect(readTree(server)).toEqual({});
    expect(await server.json('GET', '/api/history?path=out/sums.csv')).toMatchObject({
      versions: [{ by: 'user' }, { by: 'agent' }],
    });
  });
});

test('undo asks before it takes back what someone else changed too', async ({
  page,
  model,
  server,
}) => {
  model.script(
    calling('WriteFile', { path: 'shared.txt', content: 'one' }),
    () => {
      appendFileSync(server.pathOf('shared.txt'), ', by hand');
      return calling('EditFile', { path: 'shared.txt', oldText: 'one', newText: 'two' });
    },
    'Written.',
  );
  await page.goto('/');
  await ask(page, 'Write it');
  await page.getByTestId('undo-turn').press('Enter');
  await expect(page.getByRole('checkbox', { name: 'shared.txt' })).toBeChecked();
  await expect(page.getByTestId('turn-changes')).toBeFocused();
  await expectSoundScreen(page, 'undo-question');
  expect(readTree(server)).toEqual({ 'shared.txt': 'two, by hand' });
  await page.getByRole('button', { name: 'Undo', exact: true }).click();
  await expectOnDisk(server, 'shared.txt').toBeUndefined();
});
