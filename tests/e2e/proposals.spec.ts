import { readFileSync, writeFileSync } from 'node:fs';
import { ask } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { calling } from '../support/model/steps';
import { expectSoundScreen } from '../support/screens';

test('S7 a change to AGENTS.md shows on a card, also on a phone, and holds once accepted', async ({
  page,
  server,
  model,
}) => {
  const own = '# House rules\n\nSave charts in reports/.\nAmounts are in dollars.\n';
  writeFileSync(server.pathOf('AGENTS.md'), own);
  const content = own.replace('dollars.', 'euros, with a comma before the cents, as in 12,50 €.');
  model.script(calling('WriteFile', { path: 'AGENTS.md', content }), 'It waits for your tap.');
  await page.goto('/');
  await ask(page, 'From now on, use euros');
  const card = page.getByTestId('proposal');
  await expect(card.locator('del')).toHaveText('Amounts are in dollars.');
  await expect(card.getByRole('button', { name: 'Reject' })).toBeEnabled();
  await expectSoundScreen(page, 'proposal');
  await card.getByRole('button', { name: 'Reject' }).click();
  await expect(card).toBeHidden();
  expect(readFileSync(server.pathOf('AGENTS.md'), 'utf8')).toBe(own);

  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto('/');
  await server.json('POST', '/api/conversations/other/messages?wait', {
    text: '!seq -f "Rule %g" 40 >> AGENTS.md',
  });
  await expect(card).toContainText('40 lines added');
  await expect(card.getByRole('button', { name: 'Accept' })).toBeEnabled();
  await expectSoundScreen(page, 'proposal');
  await card.getByRole('button', { name: 'Accept' }).click();
  await expect(card).toBeHidden();
  await ask(page, 'Hello');
  expect(model.requests.at(-1)?.system).toContain('Rule 40');
});
