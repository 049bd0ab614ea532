import type { Page } from '@playwright/test';
import { answers, ask, say } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { gate } from '../support/model/server';
import { manyChats, storeChats } from '../support/past-chats';
import { setVisibility } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

const rows = (page: Page) => page.getByTestId('conversation');
const unread = (page: Page) => page.getByRole('img', { name: 'Unread' });

async function choose(page: Page, title: string, action: string) {
  await page.getByRole('button', { name: `Actions for ${title}`, exact: true }).click();
  await page.getByRole('menuitem', { name: action }).click();
}

test('a long list comes in pages, with pins first, and an old chat opens by its address', async ({
  page,
  server,
  openDevice,
}) => {
  const title = (n: number) => `An earlier conversation, number ${n}`;
  await server.stop();
  storeChats(server.layout.database, manyChats(120));
  await server.start();

  await page.goto('/c/chat-110');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(title(110));
  await expect(rows(page)).toHaveCount(50);
  await page.getByRole('button', { name: 'Show older' }).click();
  await expect(rows(page).nth(99)).toHaveText(title(99));
  await page.getByRole('button', { name: 'Show older' }).click();
  await expect(rows(page)).toHaveCount(120);
  await expect(page.getByRole('button', { name: 'Show older' })).toBeHidden();
  await expect(page.getByRole('list', { name: 'Previous 7 days' })).toContainText(title(100));

  await choose(page, title(100), 'Pin');
  const other = await openDevice(`${server.url}/c/never-there`);
  await expect(other.getByText('That conversation is no longer here')).toBeVisible();
  await expect(other.getByRole('list', { name: 'Pinned' })).toHaveText(title(100));

  // After a restart the first page leaves the open chat out, and that must not end it.
  await server.restart();
  await ask(page, 'Still here?');
  await expect(page).toHaveURL('/c/chat-110');
  await expect(rows(other).nth(1)).toHaveText(title(110));
});

test('an answer is unread until a device shows it, and a launch opens on it', async ({
  page,
  model,
  openDevice,
}) => {
  const { opened, open } = gate();
  model.script({ text: 'Here is the chart.', hold: opened });
  model.title = 'Monthly sales chart';
  await page.goto('/');
  await say(page, 'chart this by month');
  await expect(answers(page)).toContainText('Here is');
  await page.getByTestId('new-chat').click();
  open();
  await expect(page.getByRole('list', { name: 'Today' })).toHaveText('Monthly sales chart');
  await expect(unread(page)).toBeVisible();
  await expectSoundScreen(page, 'unread');

  await page.reload();
  await expect(unread(page)).toBeVisible();
  await expect(page).toHaveURL('/');

  await test.step('a slow launch leaves alone whoever has begun, and a slow chat says so', async () => {
    const context = page.context();
    const listed = gate();
    await context.route('**/workers/*', (route) => listed.opened.then(() => route.continue()));
    const [begun, slow] = [await context.newPage(), await context.newPage()];
    const chatUrl = await rows(page).getByRole('link').getAttribute('href');
    await slow.goto(chatUrl!, { waitUntil: 'commit' });
    await expect(slow.getByText('Loading this chat')).toBeVisible();
    await expect(slow.getByRole('heading', { level: 1 })).toHaveText('Loading…');
    await slow.close();
    await begun.goto('/', { waitUntil: 'commit' });
    await begun.getByTestId('composer').click();
    listed.open();
    await expect(unread(begun)).toBeVisible();
    await expect(begun).toHaveURL('/');
    await begun.close();
  });

  const other = await openDevice();
  await expect(answers(other)).toContainText('Here is the chart.');
  await expect(unread(page)).toBeHidden();
});

test('an app that was put away on an empty chat comes back on the one with news', async ({
  page,
  server,
  model,
}) => {
  const answerMeanwhile = async (id: string) => {
    model.script(`About the ${id}.`);
    await setVisibility(page, 'hidden');
    await server.json('POST', `/api/conversations/${id}/messages?wait`, { text: id });
    await expect(unread(page)).toBeVisible();
    await setVisibility(page, 'visible');
  };
  await page.goto('/');
  await expect(page.getByText('No conversations yet')).toBeVisible();
  await answerMeanwhile('roof');
  await expect(answers(page)).toContainText('About the roof.');
  await expect(unread(page)).toBeHidden();

  await test.step('a message that is being written stays on screen', async () => {
    await page.getByTestId('new-chat').click();
    await expect(page).toHaveURL('/');
    await page.getByTestId('composer').fill('Half a');
    await answerMeanwhile('fence');
    await page.getByTestId('composer').pressSequentially(' thought');
    await expect(page.getByTestId('composer')).toHaveValue('Half a thought');
    await expect(page).toHaveURL('/');
  });
});
