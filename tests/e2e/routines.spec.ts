import { readFileSync } from 'node:fs';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { attachedPaths, calling } from '../support/model/steps';
import { expectStatus, share, textFile, waitUntilCached } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

test.use({ ...PHONE, serviceWorkers: 'allow', timezoneId: 'Asia/Tokyo' });

test('R4 R8 routines are asked for and made on a phone, and a share made offline reaches one', async ({
  page,
  server,
  model,
}) => {
  const tap = (name: string) => page.getByRole('button', { name, exact: true }).last().click();
  const screen = page.getByRole('dialog', { name: 'Routines' });
  async function openRoutines() {
    await tap('Show conversations');
    await tap('Routines');
  }

  await test.step('the agent proposes one', async () => {
    const prompt = 'Summarise what is new in invoices/.';
    model.script(calling('ProposeRoutine', { name: 'Digest', prompt, cron: '0 9 * * 1' }), 'Ready');
    await page.goto('/');
    await waitUntilCached(page);
    await page.getByTestId('composer').fill('Every Monday, summarise the new invoices');
    await page.getByTestId('send').click();
    await expect(page.getByTestId('proposal')).toContainText(/every Monday.*Asia\/Tokyo/s);
    await expectSoundScreen(page, 'routine-proposal');
    await tap('Accept');
  });

  await test.step('it is edited and run, and a quiet run shows only on its page', async () => {
    await openRoutines();
    await tap('Open Digest');
    await tap('Edit');
    await screen.getByRole('combobox', { name: 'On' }).selectOption('Friday');
    await screen.getByLabel('At', { exact: true }).fill('17:30');
    await expectSoundScreen(page, 'routine-time-form');
    await tap('Save');
    await expect(screen).toContainText('At 17:30, every Friday, Asia/Tokyo time');
    model.script('Nothing to report');
    await tap('Run now');
    await expect(screen.getByRole('listitem')).toContainText('Nothing to report');
    await expectSoundScreen(page, 'routine-page');
    await tap('Pause');
    await expect(screen).toContainText('Paused');
    const chat = await screen.getByRole('link', { name: 'Open chat' }).getAttribute('href');
    await tap('Close');
    await tap('Show conversations');
    await expect(page.getByRole('navigation').getByRole('listitem')).toHaveCount(1);

    // After a restart the device starts its list over, without the quiet chat.
    await server.restart();
    await page.goto(chat!);
    await expectStatus(page, 'online');
    await expect(page.getByTestId('message').last()).toContainText('Nothing to report');
  });

  await test.step('a folder rule is made on the screen', async () => {
    await openRoutines();
    await tap('New routine');
    await screen.getByLabel('Name', { exact: true }).fill('Receipts');
    await screen.getByLabel('What should the agent do?').fill('Add it to the ledger.');
    await screen.getByRole('combobox', { name: 'When' }).selectOption('When a file arrives');
    await screen.getByLabel('Folder').fill('../receipts');
    await tap('Save');
    await expect(screen.getByRole('alert')).toContainText('under workspace');
    await expectSoundScreen(page, 'routine-folder-form');
    await screen.getByLabel('Folder').fill('receipts');
    await tap('Save');
    await tap('All routines');
    await expect(screen.getByRole('listitem')).toHaveCount(2);
    await expectSoundScreen(page, 'routine-list');
  });

  await test.step('a share goes to it with the server down, and no message', async () => {
    model.script((request) => `Filed ${attachedPaths(request)}`);
    await server.stop();
    await share(page, server.url, { files: [textFile('taxi.txt', '18')] });
    await expect(page.locator('[data-testid=chip][data-saved=true]')).toHaveCount(1);
    await expectSoundScreen(page, 'routine-share');
    await tap('Send to Receipts');
    await expect(page.getByTestId('chip')).toHaveCount(0);
    await server.start();
    await page.reload();

    await openRoutines();
    await tap('Open Receipts');
    await expect(screen.getByRole('listitem')).toContainText('1 file · Done');
    await screen.getByRole('link', { name: 'Open chat' }).click();
    await expect(screen).toBeHidden();
    await expect(page.getByTestId('message').last()).toContainText('Filed receipts/taxi.txt');
    await expectSoundScreen(page, 'routine-chat');
    expect(readFileSync(server.pathOf('receipts/taxi.txt'), 'utf8')).toBe('18');

    await openRoutines();
    await tap('Open Receipts');
    await tap('Delete');
    await page
      .getByRole('dialog', { name: /^Delete/ })
      .getByText('Delete', { exact: true })
      .click();
    await expect(screen.getByRole('listitem')).toHaveText([/Digest/]);
  });
});
