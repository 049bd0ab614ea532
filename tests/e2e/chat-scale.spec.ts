import type { Page } from '@playwright/test';
import { openSqlite } from '../../server/storage/sqlite';
import type { LastingEvent } from '#protocol/chat-events';
import { answers, ask, asked, say } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { gate } from '../support/model/server';

const REPLY = 'Some **bold** text.\n\n- one\n- two\n\n```python\nprint(1)\n```';

function turn(n: number): LastingEvent[] {
  const [runId, messageId] = [`run-${n}`, `message-${n}`];
  const follows = n > 1 ? `run-${n - 1}` : null;
  return [
    { type: 'message', messageId, text: `Question ${n}`, attachments: [] },
    { type: 'run-started', runId, messageId, cause: 'message', follows },
    { type: 'reply', runId, reasoning: '', text: n % 3 ? REPLY : 'Short.', calls: [] },
    { type: 'run-ended', runId, outcome: 'done' },
  ];
}

function storeConversation(file: string, id: string, events: LastingEvent[]) {
  const database = openSqlite(file);
  const append = database.prepare('INSERT INTO chat_log VALUES (?, ?, 0, ?)');
  database.transaction(() => {
    database
      .prepare('INSERT INTO conversations (id, title, updated_at, last_seq) VALUES (?, ?, 0, ?)')
      .run(id, id, events.length);
    events.forEach((event, index) => append.run(id, index + 1, JSON.stringify(event)));
  })();
  database.close();
}

function log(page: Page) {
  return page.getByRole('region', { name: 'Messages' });
}

test('a chat of 2,000 messages opens at its end, draws a few, and opens offline @soak', async ({
  page,
  server,
  link,
}) => {
  await server.stop();
  const events = Array.from({ length: 1000 }, (_, n) => turn(n + 1)).flat();
  storeConversation(server.layout.database, 'long', events);
  await server.start();

  await page.goto(`${link.url}/c/long`);
  await expect(page.getByText('Question 1000')).toBeInViewport();
  expect(await page.getByTestId('message').count()).toBeLessThan(80);

  await log(page).press('Home');
  await expect(page.getByText('Question 1', { exact: true })).toBeInViewport();
  expect(await page.getByTestId('message').count()).toBeLessThan(80);
  await log(page).press('End');
  await expect(page.getByText('Question 1000')).toBeInViewport();
  await log(page).hover();
  await page.mouse.wheel(0, -2000);
  await expect(page.getByRole('button', { name: 'Go to the latest message' })).toBeVisible();

  await say(page, 'One more');
  await expect(page.getByText('You said: One more')).toBeInViewport();

  await page.getByTestId('new-chat').click();
  link.refuse();
  await page.getByRole('link', { name: 'long' }).click();
  await expect(page.getByText('You said: One more')).toBeInViewport();
});

test('the chat follows a reply, but not while the user reads further up', async ({
  page,
  model,
}) => {
  const lines = (word: string) =>
    Array.from({ length: 60 }, (_, n) => `${word} ${n}.`).join('\n\n');
  const { opened, open } = gate();
  model.script(lines('First'), () => opened.then(() => lines('Second')));
  await page.goto('/');
  await ask(page, 'Go');
  await expect(page.getByText('First 59.')).toBeInViewport();

  await say(page, 'Again');
  await expect(answers(page)).toHaveCount(2);
  await log(page).press('Home');
  await expect(asked(page).first()).toBeInViewport();
  open();
  await expect(answers(page).last()).toHaveAttribute('data-state', 'done');
  await expect(asked(page).first()).toBeInViewport();

  await page.getByRole('button', { name: 'Go to the latest message' }).click();
  await expect(page.getByText('Second 59.')).toBeInViewport();
});
