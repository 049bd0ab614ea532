import { existsSync, readFileSync } from 'node:fs';
import type { Locator, Page } from '@playwright/test';
import { boxOf } from '../support/boxes';
import { answers, ask, asked, attach, say, writeTree } from '../support/chat';
import { DESKTOP, expect, PHONE, test } from '../support/chat-fixtures';
import { gate } from '../support/model/server';
import { calling, reading } from '../support/model/steps';
import { expectStatus } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

const button = (page: Page | Locator, name: string) =>
  page.getByRole('button', { name, exact: true });

async function edit(page: Page, message: Locator, text: string) {
  await button(message, 'Edit and resend').click();
  await page.getByLabel('Edit message').fill(text);
}

/** Two clicks on one spot, the second once `between` has put something else there. */
async function doubleClick(target: Locator, between: () => Promise<unknown>) {
  const page = target.page();
  const { x, y, width, height } = await boxOf(target);
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.mouse.click(x + width / 2, y + height / 2);
  await between();
  await page.mouse.click(x + width / 2, y + height / 2);
  await page.clock.resume();
}

test('C7 an edit outlasts a reload, and the earlier branch keeps its Undo and goes on', async ({
  page,
  server,
  model,
}) => {
  writeTree(server.pathOf(''), { 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c' });
  const write = calling('WriteFile', { path: 'a.txt', content: 'overwritten' });
  model.script(reading(['a.txt', 'b.txt', 'c.txt', 'gone.txt']), write, 'It is **done**.');
  await page.goto('/');
  await ask(page, 'First');
  await ask(page, 'Later');
  await edit(page, asked(page).first(), 'Reworded');
  await page.reload();
  await expect(page.getByLabel('Edit message')).toHaveValue('Reworded');
  await button(page, 'Resend').click();
  await expect(page.getByTestId('message')).toHaveText([/Reworded.*2\/2/s, /said.*Reworded/s]);

  await button(page, 'Previous version').click();
  await expect(button(page, 'Previous version')).toBeFocused();
  await expect(asked(page)).toHaveText([/First.*1\/2/s, /Later/]);
  await expect(page.getByTestId('tool-card')).toHaveCount(0);
  await button(page, 'Read 3 files, wrote a file · 1 failed').click();
  await expect(page.getByTestId('tool-card').last()).toHaveText(/Wrote\s+a.txt/);
  for (const viewport of [PHONE.viewport, DESKTOP.viewport]) {
    await page.setViewportSize(viewport);
    await expectSoundScreen(page, 'branches');
  }
  await expect(page.getByTestId('undo-turn')).toBeEnabled();

  await ask(page, 'Onward');
  expect(model.requests.at(-1)?.everything).toMatch(/First.*Later.*Onward/s);
  expect(model.requests.at(-1)?.everything).not.toContain('Reworded');

  await page.getByRole('button', { name: /^Actions for/ }).click();
  const saved = page.waitForEvent('download');
  await page.getByRole('menuitem', { name: 'Export as Markdown' }).click();
  expect(readFileSync(await (await saved).path(), 'utf8')).toContain(
    '## You\n\nFirst\n\n## Agent\n\n> Read 3 files, wrote a file · 1 failed\n\nIt is **done**.\n\n> Changed: a.txt\n\n## You\n\nLater',
  );
});

test('C7 an offline edit, an edit in a run and a failed Retry lose nothing', async ({
  page,
  link,
  model,
  openDevice,
}) => {
  await page.goto(link.url);
  await ask(page, 'One');
  const other = await openDevice();
  await other.getByTestId('conversation').click();
  await expect(answers(other)).toHaveCount(1);
  link.refuse();
  await expectStatus(page, 'unreachable');
  await edit(page, asked(page), 'Uno');
  await page.keyboard.press('Enter');

  model.script({ text: 'Busy', hold: gate().opened });
  await say(other, 'Two');
  await expect(answers(other).last()).toContainText('Busy');
  await say(other, 'Queued', 'send-after');
  await expect(asked(other).last()).toHaveAttribute('data-state', 'queued');
  link.restore();
  for (const device of [page, other]) {
    await expect(answers(device)).toHaveText([/said: Uno/, /said: Queued/]);
  }
  await button(other, 'Previous version').click();
  await expect(answers(other)).toHaveText([/said: One/, /Busy\s+Stopped/]);

  model.script({ text: 'Half an ans', fault: 'cut' }, { status: 401, message: 'Bad key' });
  await button(page, 'Retry').dblclick();
  await expect(answers(page).last()).toHaveAttribute('data-state', 'failed');
  await expect(answers(page).last()).toContainText(/Half an ans.*2\/2/s);
  await expect(page.getByText('already at work')).toBeHidden();
  await button(page, 'Show the earlier answer').click();
  await expect(answers(page).last()).toContainText(/said: Queued.*1\/2/s);
});

test('a double click allows one question and stops one run, and the steps say so', async ({
  page,
  server,
  model,
}) => {
  await server.json('PATCH', '/api/tools/settings', { approvalMode: 'strict' });
  const write = (path: string) => calling('WriteFile', { path, content: path });
  model.script(write('a.txt'), write('b.txt'), 'Then', write('c.txt'), write('d.txt'));
  await page.clock.install();
  await page.goto('/');
  await say(page, 'Go');
  const question = (path: string) => expect(page.getByTestId('approval')).toContainText(path);
  await question('a.txt');
  await doubleClick(button(page, 'Allow once'), () => question('b.txt'));
  await button(page, 'Deny').click();
  await expect(answers(page)).toContainText('Wrote a file · 1 denied');
  expect(existsSync(server.pathOf('b.txt'))).toBe(false);

  await say(page, 'Again');
  await question('c.txt');
  await say(page, 'Queued', 'send-after');
  await expect(asked(page).last()).toHaveAttribute('data-state', 'queued');
  await doubleClick(page.getByTestId('stop'), () => question('d.txt'));
  await button(page, 'Allow once').click();
  await expect(answers(page).last()).toHaveAttribute('data-state', 'done');
  await expect(answers(page).nth(1).getByTestId('tool-card')).toHaveText(/Write\s+c.txt\s+Stopped/);
});

test('C3 a streaming reply keeps its start over a reload with a message queued', async ({
  page,
  model,
}) => {
  model.script({ text: 'The start', hold: gate().opened });
  await page.goto('/');
  await say(page, 'One');
  await expect(answers(page)).toContainText('The start');
  await say(page, 'Two');
  await expect(asked(page).last()).toHaveAttribute('data-state', 'queued');
  await page.reload();
  await expect(answers(page)).toHaveText('The start');
});

test('a chat that was deleted elsewhere comes back with the offline message alone', async ({
  page,
  link,
  openDevice,
}) => {
  await page.goto(link.url);
  await ask(page, 'Secret');
  link.refuse();
  await expectStatus(page, 'unreachable');
  await page.getByTestId('composer').fill('From the train');
  await page.getByTestId('send-when-ready').click();
  const other = await openDevice();
  await other.getByRole('button', { name: /^Actions for/ }).click();
  await other.getByRole('menuitem', { name: 'Delete' }).click();
  await button(other.getByRole('dialog'), 'Delete').click();
  await expect(other.getByTestId('conversation')).toHaveCount(0);
  await expect(other.getByTestId('status')).toHaveAttribute('data-state', 'online');

  link.restore();
  await expect(page.getByTestId('message')).toHaveText([
    /From the train/,
    /said: .*From the train/s,
  ]);
  await page.reload();
  await expect(page.getByTestId('message')).toHaveText([
    /From the train/,
    /said: .*From the train/s,
  ]);
  await expect(page.getByText('This chat had been deleted')).toBeVisible();
});

test('"Send without it" drops a message that has nothing else', async ({ page, link, server }) => {
  await page.goto(link.url);
  await expectStatus(page, 'online');
  link.refuse();
  await expectStatus(page, 'unreachable');
  await attach(page, { 'a.bin': 'a' });
  await page.getByTestId('send-when-ready').click();
  await server.json('PUT', '/api/settings/extensions', { list: '.txt' });
  link.restore();
  await button(page, 'Send without it').click();

  await expect(page.getByText('Nothing was left to send')).toBeVisible();
  await expect(page).toHaveURL(`${link.url}/`);
  await expect(page.getByTestId('conversation')).toHaveCount(0);
});
