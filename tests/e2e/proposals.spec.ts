import { readFileSync, writeFileSync } from 'node:fs';
import { ask } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { calling } from '../support/model/steps';
import { openSettings } from '../support/pwa';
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

test.describe('on a phone', () => {
  test.use(PHONE);

  test('a line and a skill are kept with a tap, and edited in Settings', async ({
    page,
    server,
    model,
  }) => {
    const content = '---\nname: minutes\ndescription: Writes minutes.\n---\n\nDecisions first.\n';
    model.script(
      calling('Remember', { line: 'Write dates as 3 Jan' }),
      calling('WriteFile', { path: '.agents/skills/minutes/SKILL.md', content }),
      'Both wait for you.',
    );
    await page.goto('/');
    await ask(page, 'Remember that I want dates as 3 Jan, and save this as a skill');
    const cards = page.getByTestId('proposal');
    await expect(cards).toHaveText([/Write dates as 3 Jan/, /Save the skill “minutes”/]);
    for (const left of [1, 0]) {
      await cards.first().getByRole('button', { name: 'Accept' }).click();
      await expect(cards).toHaveCount(left);
    }

    const panel = await openSettings(page, 'Agent');
    const edit = async (name: string, from: string, to: string) => {
      await panel.getByRole('button', { name: `Edit ${name}` }).click();
      const dialog = page.getByRole('dialog', { name: /^(Skill|Instructions):/ });
      await expect(dialog.getByRole('textbox')).toHaveValue(from);
      await dialog.getByRole('textbox').fill(to);
      await expectSoundScreen(page, `edit-${name}`);
      await dialog.getByRole('button', { name: 'Save' }).click();
      return dialog;
    };
    await expect(await edit('AGENTS.md', '- Write dates as 3 Jan\n', 'Be brief')).toBeHidden();
    expect(readFileSync(server.pathOf('AGENTS.md'), 'utf8')).toBe('Be brief');
    const refused = await edit('minutes', content, 'No front matter');
    await expect(refused.getByRole('alert')).toContainText('It must start with a name');
    await refused.getByRole('button', { name: 'Cancel' }).click();
    await panel.getByRole('button', { name: 'Delete minutes' }).click();
    await page.getByRole('button', { name: 'Delete', exact: true }).click();
    await expect(panel.getByText('Writes minutes.')).toBeHidden();
  });
});
