import { answers, ask, asked, say } from '../support/chat';
import { DESKTOP, expect, PHONE, test } from '../support/chat-fixtures';
import { gate } from '../support/model/server';
import { calling } from '../support/model/steps';
import { expectSoundScreen } from '../support/screens';

const steps = ['Find the invoices', 'Move them into a folder for each client', 'Write a summary'];
const plan = (done: number) => ({ name: 'ShowPlan', input: { steps, done } });
const writing = (path: string) => ({ name: 'WriteFile', input: { path, content: path } });
const options = ['Leave them', 'Move them to an archive folder, and keep their names as they are'];

test.describe('on a phone', () => {
  test.use(PHONE);

  test('C8 C9 a job shows its plan, is steered, and asks a question that outlasts a restart', async ({
    page,
    server,
    model,
  }) => {
    const reply = gate();
    model.script(
      { calls: [plan(0), writing('acme.txt')] },
      { calls: [plan(1)] },
      { calls: [writing('cobalt.txt')], hold: reply.opened },
    );
    await page.goto(server.url);
    await say(page, 'Sort the invoices');
    const shownPlan = page.getByRole('group', { name: 'Plan' });
    await expect(shownPlan.locator('[aria-current]')).toHaveText(steps[1]!);
    await expect(shownPlan.getByLabel('Done')).toHaveCount(1);

    await page.getByTestId('composer').fill('Then say thanks');
    await expectSoundScreen(page, 'plan');
    await page.getByRole('button', { name: 'After this' }).click();
    await expect(asked(page).last()).toContainText('Queued');
    await say(page, 'Wait, leave Cobalt alone!');
    await expect(asked(page).last()).toContainText('before its next step');
    reply.open();
    await expect(answers(page).nth(2)).toContainText('You said: Then say thanks');
    await expect(answers(page).nth(0)).toHaveAttribute('data-state', 'steered');
    await expect(page.getByTestId('undo-turn')).toBeVisible();
    expect((await server.fetch('/api/files/cobalt.txt')).status).toBe(404);
    await expectSoundScreen(page, 'steered');

    model.script(calling('AskUser', { question: 'What about the **2019** ones?', options }));
    await say(page, 'Go on');
    await expect(answers(page).last()).toHaveAttribute('data-state', 'asked');
    await page.getByTestId('new-chat').click();
    await server.restart();
    await expect(page.getByTestId('other-chat')).toHaveText('1 waiting');
    await page.getByTestId('other-chat').click();
    await expect(page).toHaveURL(/\/c\//);
    await page.reload();
    await page.getByTestId('composer').fill('A draft');
    await expect(page.getByRole('group', { name: 'Question' })).toContainText('the 2019 ones?');
    await expectSoundScreen(page, 'question');
    await page.getByRole('button', { name: options[0] }).click();
    await expect(answers(page).last()).toContainText('You said: Leave them');
    await expect(page.getByRole('button', { name: options[1] })).toHaveCount(0);
    await expect(page.getByTestId('composer')).toHaveValue('A draft');

    model.script(calling('AskUser', { question: 'Anything else?' }));
    await say(page, 'Next');
    await page.getByRole('group', { name: 'Question' }).getByText('Dismiss').click();
    await expect(page.getByText('your answer below')).toHaveCount(0);
    await expect(answers(page).last()).toContainText('Anything else?');

    await server.json('POST', '/api/conversations/other/messages?wait', { text: 'Hello' });
    await expect(page.getByTestId('other-chat')).toHaveText('1 new');
    await expectSoundScreen(page, 'other-chat');
  });

  test('on its side, the buttons of an approval are in reach', async ({ page, server, model }) => {
    await page.setViewportSize({ width: 667, height: 320 });
    await server.json('PATCH', '/api/tools/settings', { approvalMode: 'strict' });
    model.script(calling('ExecuteCommand', { command: 'echo line\n'.repeat(20) }));
    await page.goto(server.url);
    await say(page, 'Run it');

    for (const name of ['Allow once', 'Deny']) {
      await expect(page.getByRole('button', { name })).toBeInViewport({ ratio: 1 });
    }
    await expect(page.getByTestId('approval').getByRole('heading')).toBeInViewport({ ratio: 1 });
    await expectSoundScreen(page, 'landscape');
  });
});

test.describe('on a desktop', () => {
  test.use(DESKTOP);

  test('an unknown price is typed in, and the cap stops the next turn', async ({
    page,
    server,
  }) => {
    await page.goto(server.url);
    await ask(page, 'Hello');
    await page.getByRole('button', { name: 'Cost, model and tokens' }).click();
    await expect(page.getByTestId('turn-cost')).toContainText('This turn: price unknown');

    await page.getByRole('button', { name: 'Set a price' }).click();
    await page.getByRole('button', { name: 'Set a price for scripted-model' }).click();
    await page.getByLabel('Input', { exact: true }).fill('$300,50');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('alert')).toContainText('Give an amount');
    await expectSoundScreen(page, 'price');
    await page.getByLabel('Output').fill('1500');
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'Set a cap' }).click();
    await page.getByLabel('Dollars a month').fill('0,25');
    await page.keyboard.press('Enter');
    const month = page.getByRole('group', { name: 'Cost this month' });
    await expect(month).toContainText(/\$\d\.\d\d · cap \$0\.25/);
    await expectSoundScreen(page, 'cost');
    await page.keyboard.press('Escape');

    await expect(page.getByTestId('turn-cost')).toContainText(/turn: (\$\d\.\d\d) · This chat: \1/);
    await say(page, 'Again');
    await expect(answers(page).last()).toContainText('Your cap of $0.25 a month is reached');
    await expectSoundScreen(page, 'cap');
  });
});
