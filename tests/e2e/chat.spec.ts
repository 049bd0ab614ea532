import { existsSync, readFileSync } from 'node:fs';
import type { Locator } from '@playwright/test';
import { answers, ask, asked, attach, say, writeTree } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { gate } from '../support/model/server';
import { calling } from '../support/model/steps';
import { expectStatus } from '../support/pwa';
import { textFile } from '../support/pwa';

/** Fails if Tab goes all the way round the page and never lands on `target`. */
async function tabTo(target: Locator) {
  await expect(target).toBeVisible();
  for (let presses = 0; presses < 40; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await target.page().keyboard.press('Tab');
  }
  await expect(target).toBeFocused();
}

test('a setting, a file, a question and an approval need the keyboard alone', async ({
  page,
  server,
  model,
}) => {
  const { keyboard } = page;
  const use = async (name: string | RegExp) => {
    await tabTo(page.getByRole('button', { name, exact: true }));
    await keyboard.press('Enter');
  };
  model.script(calling('WriteFile', { path: 'out.txt', content: 'written' }), 'Done');
  await page.goto('/');
  await use('Settings');
  await expect(page.getByRole('tab', { name: 'Model' })).toBeFocused();
  await keyboard.press('ArrowDown');
  await tabTo(page.getByRole('radio', { name: 'Standard' }));
  await keyboard.press('ArrowDown');
  await expect
    .poll(() => server.json('GET', '/api/tools/settings'))
    .toMatchObject({ approvalMode: 'strict' });
  await expect(page.getByRole('radio', { name: 'Strict' })).toBeFocused();
  await keyboard.press('Escape');
  await expect(page.getByRole('button', { name: 'Settings' })).toBeFocused();

  const chooser = page.waitForEvent('filechooser');
  await use('Attach files');
  await (await chooser).setFiles(textFile('a.txt', 'a'));
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  await keyboard.type('Go\n');
  await use('Allow once');
  await expect(answers(page)).toHaveAttribute('data-state', 'done');
  await expect(page.getByTestId('composer')).toBeFocused();
  await use(/^Wrote/);
  await expect(page.getByTestId('tool-card')).toContainText('written');
  await use('a.txt');
  await expect(page.getByTestId('viewer')).toBeVisible();
});

test('conversations are renamed and deleted by keyboard, and another device follows', async ({
  page,
  openDevice,
}) => {
  await page.goto('/');
  await ask(page, 'Plan the trip');
  const other = await openDevice(page.url());
  await expect(answers(other)).toContainText('You said: Plan the trip');

  await page.getByRole('button', { name: 'Actions for Plan the trip' }).press('Enter');
  await expect(page.getByRole('menuitem', { name: 'Pin' })).toBeFocused();
  await page.keyboard.press('ArrowDown');
  await expect(page.getByRole('menuitem', { name: 'Rename' })).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('Title')).toBeFocused();
  await page.keyboard.type('Lisbon');
  await page.keyboard.press('Enter');
  await expect(other).toHaveTitle('Lisbon · Holdall');

  await expect(page.getByRole('button', { name: 'Actions for Lisbon' })).toBeFocused();
  await page.keyboard.press('Enter');
  await page.getByRole('menuitem', { name: 'Delete' }).press('Enter');
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).press('Enter');
  await expect(page).toHaveURL('/');
  await expect(other.getByText('That conversation is no longer here')).toBeVisible();
  await expect(other.getByTestId('conversation')).toHaveCount(0);
});

test('C3 a reply streams, survives a reload, stops and continues', async ({ page, model }) => {
  model.script({ reasoning: 'Let me see', text: 'It **begins**', hold: gate().opened }, 'and ends');
  await page.goto('/');
  await say(page, 'Tell me');
  await expect(answers(page).locator('strong')).toHaveText('begins');
  await page.reload();
  await answers(page).getByRole('button', { name: 'Reasoning' }).click();
  await expect(answers(page)).toContainText(/Let me see\s+It begins/);

  await page.getByTestId('stop').click();
  await expect(answers(page)).toHaveAttribute('data-state', 'stopped');
  await expect(page.getByTestId('stop')).toBeHidden();
  await page.getByRole('button', { name: 'Continue' }).click();
  await expect(answers(page)).toContainText(/It begins\s+and ends/);
  await expect(answers(page)).not.toContainText('tokens');
  await page.getByRole('button', { name: 'Model and tokens' }).click();
  await expect(answers(page)).toContainText(/scripted-model · \S+ tokens in.*, \d+ out/);
});

test('follow-ups queue during a run, and one can be taken back', async ({ page, model }) => {
  const { opened, open } = gate();
  model.script({ text: 'Busy', hold: opened });
  await page.goto('/');
  await say(page, 'One');
  for (const text of ['Two', 'Three']) await say(page, text, 'send-after');
  await expect(asked(page).filter({ hasText: 'Queued' })).toHaveCount(2);

  await asked(page).nth(1).getByRole('button', { name: 'Cancel' }).click();
  await expect(page.getByTestId('composer')).toHaveValue('Two');
  open();
  await expect(page.getByTestId('message')).toHaveText([/One/, /Busy/, /Three/, /said: Three/]);
});

test('C4 a failure names its cause, Retry answers, and an edit starts anew', async ({
  page,
  model,
}) => {
  model.script({ status: 401, message: 'Bad key' }, 'First try', 'Second try');
  await page.goto('/');
  await attach(page, { 'a.txt': 'a' });
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  await say(page, 'Helo');
  await expect(answers(page).getByRole('alert')).toContainText(/key/);
  await page.getByRole('button', { name: 'Retry' }).click();
  await expect(answers(page)).toContainText('First try');
  await page.getByRole('button', { name: 'Retry' }).click();
  await expect(answers(page)).toContainText('Second try');
  await expect(answers(page)).not.toContainText('First try');
  await ask(page, 'Later');

  await page.getByTestId('composer').fill('my draft');
  await asked(page).first().getByRole('button', { name: 'Edit and resend' }).click();
  await page.getByLabel('Edit message').fill('Hello');
  await page.keyboard.press('Enter');
  await expect(page.getByTestId('message')).toHaveText([/a\.txt.*Hello/s, /You said.*Hello/s]);
  await expect(page.getByTestId('composer')).toHaveValue('my draft');
});

test('a resend that is cancelled offline returns with its files', async ({ page, link }) => {
  await page.goto(link.url);
  await attach(page, { 'a.txt': 'a' });
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  await ask(page, 'Helo');
  link.refuse();
  await expectStatus(page, 'unreachable');
  await page.getByRole('button', { name: 'Edit and resend' }).click();
  await page.getByLabel('Edit message').fill('Hello');
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('Edit message')).toBeHidden();
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expect(page.getByTestId('composer')).toHaveValue('Hello');
  await expect(page.getByTestId('chip')).toContainText('a.txt');
});

test('S4 a hostile reply runs nothing and fetches nothing', async ({ page, server, model }) => {
  const bait = `${server.url}/bait`;
  const run = "document.title='ran'";
  model.script(
    [
      `<script>${run}</script>`,
      `<img src="${bait}" onerror="${run}"> <svg onload="${run}"><image href="${bait}"/></svg>`,
      `<iframe src="${bait}"></iframe><link rel=stylesheet href="${bait}">`,
      `Inline <b style="background:url(${bait})">bold</b> &lt;img src=${bait}&gt;`,
      `![remote](${bait}.png) [click](javascript:${run}) [also](java&#115;cript:${run})`,
      `\`\`\`html\n</code><img src="${bait}">\n\`\`\``,
    ].join('\n\n'),
    `${'> '.repeat(5000)}deep`,
  );
  const fetched: string[] = [];
  page.on('request', (request) => fetched.push(request.url()));
  await page.goto('/');
  const answer = await ask(page, `<img src="${bait}" onerror="${run}">`);

  await expect(answer.locator('.hljs-name').first()).toBeVisible();
  await expect(answer).toContainText(`<script>${run}</script>`);
  await expect(page.getByTestId('message').locator('img, script, iframe, link, b')).toHaveCount(0);
  await expect(answer.locator(`a:not([href^="${bait}"])`)).toHaveCount(0);
  await expect(answer.getByRole('link', { name: 'remote' })).toHaveAttribute('rel', /noreferrer/);
  await expect(await ask(page, 'Again')).toContainText('deep');
  expect(fetched.filter((url) => url.includes('bait'))).toEqual([]);
  expect(await page.title()).not.toBe('ran');
});

test('code is highlighted, and code and replies can be copied', async ({
  page,
  context,
  model,
}) => {
  const reply = 'Run:\n\n```python\nimport csv\n```';
  model.script(reply);
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.goto('/');
  const answer = await ask(page, 'How?');
  await expect(answer.locator('.hljs-keyword')).toHaveText('import');

  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await answer.getByRole('button', { name: 'Copy code' }).click();
  await expect.poll(clipboard).toBe('import csv');
  await answer.getByRole('button', { name: 'Copy reply' }).click();
  await expect.poll(clipboard).toBe(reply);
});

test('a !command streams its output into its card, with no model asked', async ({
  page,
  server,
  model,
}) => {
  await page.goto('/');
  await say(page, '!echo $((6 * 7)); until [ -e go ]; do sleep 0.05; done; echo $((7 * 8))');
  const card = page.getByTestId('tool-card');
  await expect(card).toContainText('42');
  await expect(card).toHaveAttribute('data-state', 'running');

  writeTree(server.pathOf(''), { go: '' });
  await expect(card).toHaveAttribute('data-state', 'done');
  await expect(card).toContainText('56');
  await card.getByRole('button', { expanded: true }).click();
  await expect(card).not.toContainText('56');
  expect(model.requests).toEqual([]);
});

test('an approval outlasts a reload, shows on two devices, and runs once', async ({
  page,
  server,
  model,
  openDevice,
}) => {
  await server.json('PATCH', '/api/tools/settings', { approvalMode: 'strict' });
  model.script({ calls: [{ name: 'ExecuteCommand', input: { command: 'echo ran >> log.txt' } }] });
  await page.goto('/');
  await say(page, 'Go');
  await expect(page.getByTestId('approval')).toContainText('echo ran >> log.txt');
  await page.reload();
  await expect(page.getByTestId('tool-card')).toContainText('Needs approval');
  await expect(page.getByTestId('conversation').getByLabel('Needs approval')).toBeVisible();
  const other = await openDevice(page.url());

  await other.getByRole('button', { name: 'Allow once' }).click();
  await expect(page.getByTestId('approval')).toBeHidden();
  await expect(answers(page)).toHaveAttribute('data-state', 'done');
  expect(readFileSync(server.pathOf('log.txt'), 'utf8')).toBe('ran\n');
});

test("an MCP client's question shows outside any conversation, and Deny holds", async ({
  page,
  server,
}) => {
  await server.json('PATCH', '/api/tools/settings', { approvalMode: 'strict' });
  await page.goto('/');
  const params = { name: 'WriteFile', arguments: { path: 'mcp.txt', content: 'x' } };
  const call = server.fetch('/mcp', {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  });
  await expect(page.getByTestId('approval')).toContainText('from an MCP client');
  await page.getByRole('button', { name: 'Deny' }).click();

  expect(await (await call).text()).toContain('"isError":true');
  expect(existsSync(server.pathOf('mcp.txt'))).toBe(false);
});

test('C2 two files of one name each open their own, and real paths in a reply are links', async ({
  page,
  model,
}) => {
  await page.goto('/');
  for (const content of ['the first', 'the second']) {
    await attach(page, { 'note.txt': content });
    await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
    await ask(page, 'Read it');
  }
  await page.getByTestId('attachment').last().click();
  await expect(page.getByTestId('viewer')).toContainText('the second');
  await page.getByTestId('attachment').first().click();
  await expect(page.getByTestId('viewer')).toContainText('the first');

  model.script('See `temp/note (2).txt`, and temp/note.txt. There is no temp/other.txt.');
  const answer = await ask(page, 'Where?');
  await expect(answer.getByRole('button', { name: /^temp/ })).toHaveText([
    'temp/note (2).txt',
    'temp/note.txt',
  ]);
  await answer.getByRole('button', { name: 'temp/note (2).txt' }).click();
  await expect(page.getByTestId('viewer')).toContainText('the second');
});

test('a command whose connection was blocked reads as one that ran', async ({ page, server }) => {
  await page.goto('/');
  await say(page, `!curl -sS --noproxy '' ${server.url}/api/health`);
  const card = page.getByTestId('tool-card');
  await expect(page.getByTestId('approval')).toContainText('Let this command reach');
  await expect(card).toContainText(/Ran a command\s*Connection blocked/);

  await page.getByRole('button', { name: 'Deny' }).click();
  await expect(answers(page)).toHaveAttribute('data-state', 'done');
  await expect(card).toContainText(/Ran a command\s*Connection blocked/);
});
