import { existsSync } from 'node:fs';
import { answers, say } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { calling } from '../support/model/steps';
import { uniqueSleep } from '../support/processes';
import { expectSoundScreen } from '../support/screens';

test.use(PHONE);

test('a long command shows its time and latest output, holds nothing up, and tells of a restart', async ({
  page,
  server,
  model,
}) => {
  const sleep = uniqueSleep();
  const command = `seq 300000; echo "the latest"; ${sleep.command}`;
  model.script(calling('ExecuteCommand', { command, timeoutSeconds: 43_200 }));
  await page.goto('/');
  await say(page, 'Take your time');
  const card = page.getByTestId('tool-card');
  await expect(card).toContainText('the latest');

  await page.reload();
  await expect(card).toContainText(/300000\s+the latest/);
  await expect(card.getByRole('timer')).toHaveText(/^0:\d\d$/);
  await expectSoundScreen(page, 'long-command');

  const other = await server.json<{ runId: string }>('POST', '/api/conversations/b/messages?wait', {
    text: '!echo x > other.txt',
  });
  await server.json('POST', '/api/uploads?name=meanwhile.json', {});
  expect(existsSync(server.pathOf('other.txt'))).toBe(true);
  await server.json('POST', `/api/turns/${other.runId}/undo`, { confirmed: 'all' });
  expect(existsSync(server.pathOf('other.txt'))).toBe(false);
  expect(sleep.count()).toBe(1);

  await server.restart();
  await expect(answers(page)).toContainText('Interrupted: the server stopped midway');
  await card.getByRole('button').first().click();
  await expect(card).toContainText('Cut short: the server was stopped or restarted');
  expect(sleep.count()).toBe(0);
});
