import { readdirSync, renameSync } from 'node:fs';
import { answers, ask, attach, writeTree } from '../support/chat';
import { DESKTOP, expect, PHONE, test } from '../support/chat-fixtures';
import { calling } from '../support/model/steps';
import { expectStatus, share, textFile, waitUntilCached } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

const FILES = {
  'Clients/Acme/rates.txt': 'Day rate 700',
  'Clients/Acme/page.html': '<link rel="stylesheet" href="../Beta/rates.css"><p>Offer</p>',
  'Clients/Beta/rates.css': 'p { color: red } /* Day rate 900 */',
  'rates.txt': 'Day rate at home',
};

test.describe(() => {
  test.use(DESKTOP);

  test('a project groups its chats, and uploads, @, links, the drawer and search start in its folder', async ({
    page,
    server,
    model,
  }) => {
    writeTree(server.layout.workspace, FILES);
    const dialog = page.getByRole('dialog');
    const button = (name: string) => page.getByRole('button', { name, exact: true });
    const viewer = page.getByTestId('viewer');
    await page.goto('/');
    await button('New project').click();
    await dialog.getByRole('button', { name: 'Clients' }).click();
    await dialog.getByRole('button', { name: 'Acme' }).click();
    await expect(dialog.getByLabel('Name')).toHaveValue('Acme');
    await expectSoundScreen(page, 'project-dialog');
    await button('Create').click();
    await expect(page.getByText('Chats here see only the folder Clients/Acme')).toBeVisible();

    await attach(page, { 'order.txt': 'Ten days' });
    await page.getByTestId('composer').pressSequentially('@rates');
    await expect(page.getByRole('option')).toHaveText([/rates.txt.*Acme/, /rates/, /rates/]);
    await page.keyboard.press('Enter');
    await expect(page.getByTestId('composer')).toHaveValue(/^@?rates.txt/);
    await expect(page.locator('[data-testid=chip][data-state=done]')).toHaveCount(2);
    model.script('See [the rates](rates.txt).');
    await ask(page, 'What will it cost?');
    expect(model.requests[0]?.everything).toMatch(/"temp\/order.txt".*"rates.txt"/s);
    expect(readdirSync(server.pathOf('Clients/Acme/temp'))).toEqual(['order.txt']);
    await expect(page.getByRole('list', { name: 'Chats in Acme' })).toContainText('What will');

    await answers(page).getByRole('button', { name: 'the rates' }).click();
    await expect(viewer).toContainText('Day rate 700');
    await button('Show files').click();
    await expect(page.getByTestId('tree-item')).toHaveText([/temp/, /page.html/, /rates.txt/]);
    await expectSoundScreen(page, 'project-chat');
    await page.getByTestId('tree-item').filter({ hasText: 'page.html' }).click();
    await expect(viewer).toContainText('../Beta/rates.css');
    await button('Show all files').click();
    await expect(page.locator('[data-path="rates.txt"]')).toBeVisible();

    await page.keyboard.press('Control+k');
    await page.getByRole('combobox', { name: 'Search chats and files' }).fill('day rate');
    await expect(dialog.getByRole('option')).toHaveText([/Day rate 700/]);
    await expectSoundScreen(page, 'project-search');
    await button('Search everywhere').click();
    await expect(dialog.getByRole('option')).toHaveCount(3);
    await page.keyboard.press('Escape');

    renameSync(server.pathOf('Clients/Acme'), server.pathOf('Acme Ltd'));
    await button('Show the project').click();
    await expect(page.locator('[data-path="Acme Ltd/rates.txt"]')).toBeVisible();
    await button('Close file').click();
    await page.getByTestId('project').hover();
    await button('Actions for Acme').click();
    await page.getByRole('menuitem', { name: 'Delete' }).click();
    await button('Delete').click();
    await expect(page.getByRole('list', { name: 'Today' })).toContainText('What will');
  });

  test("a proposal stays out of other projects' chats, and a new routine starts in the project", async ({
    page,
    server,
    model,
  }) => {
    const button = (name: string) => page.getByRole('button', { name, exact: true });
    await server.json('PUT', '/api/projects/acme', { name: 'Acme', folder: 'Acme' });
    await server.json('PUT', '/api/projects/beta', { name: 'Beta', folder: 'Clients/Beta' });
    await page.goto('/p/acme');
    model.script(calling('Remember', { line: 'Day rate 700' }), 'Proposed');
    await ask(page, 'Remember the rate');
    await expect(page.getByTestId('proposal')).toContainText('Day rate 700');
    await page.getByRole('link', { name: 'Beta' }).click();
    await expect(page.getByTestId('proposal')).toHaveCount(0);

    await button('Routines').click();
    await button('New routine').click();
    const form = page.getByRole('dialog');
    await form.getByLabel('Name', { exact: true }).fill('Receipts');
    await form.getByLabel('What should the agent do?').fill('Add it to the ledger.');
    await form.getByRole('combobox', { name: 'When' }).selectOption('When a file arrives');
    await form.getByLabel('Folder').fill('receipts');
    await button('Save').click();
    await button('All routines').click();
    await expect(form).toContainText(/Beta \/ Receipts.*arrives in Clients\/Beta\/receipts/s);
  });
});

test.describe(() => {
  test.use({ ...PHONE, serviceWorkers: 'allow' });

  test('S5 a share picks its project offline, and lands there though the folder was renamed', async ({
    page,
    server,
    model,
  }) => {
    await server.json('PUT', '/api/projects/acme', { name: 'Acme', folder: 'Acme' });
    await page.goto('/p/acme');
    await expect(page.getByText('Chats here see only')).toBeVisible();
    await waitUntilCached(page);
    await server.stop();
    renameSync(server.pathOf('Acme'), server.pathOf('Acme Ltd'));

    await share(page, server.url, { files: [textFile('taxi.txt', '18')] });
    await expectStatus(page, 'unreachable');
    await page.getByRole('button', { name: 'Move to a project or chat' }).click();
    await page.getByRole('button', { name: 'New chat in Acme' }).click();
    await expect(page).toHaveURL(/\/p\/acme$/);
    await expectSoundScreen(page, 'project-share');
    await page.getByTestId('composer').fill('File this');
    await page.getByTestId('send-when-ready').click();
    await expect(page.getByTestId('composer')).toHaveValue('');
    await server.start();

    await expect(answers(page)).toContainText(/You said:.*File this/s, { timeout: 30_000 });
    expect(model.requests[0]?.system).toContain('in the project "Acme"');
    expect(readdirSync(server.layout.workspace)).toEqual(['Acme Ltd']);
    expect(readdirSync(server.pathOf('Acme Ltd/temp'))).toEqual(['taxi.txt']);
  });
});
