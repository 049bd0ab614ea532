import { answers, ask, say } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { awkward, everything } from '../support/mcp-servers';
import { calling } from '../support/model/steps';
import { openSettings } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';
import { serving, startSite } from '../support/web-site';

test.use(PHONE);

test('a link is read once its host is allowed', async ({ page, link, model }) => {
  const site = await startSite({ '/fares': serving('<main>Brno costs 9 €</main>', 'text/html') });
  model.script(calling('FetchUrl', { url: `${site.url}/fares` }), 'Nine euros.');
  await page.goto(link.url);
  await say(page, `${site.url}/fares`);
  await expect(page.getByTestId('approval')).toContainText(site.rule);
  expect(site.connections).toBe(0);
  await page.getByRole('button', { name: 'Allow once' }).click();
  await expect(answers(page)).toContainText('Nine euros.');
  await page.getByRole('button', { name: /^Fetched http/ }).click();
  await expect(answers(page)).toContainText('Brno costs 9 €');
  site.close();
});

test('MCP servers are pasted into Settings, and used in a chat', async ({ page, link, model }) => {
  await page.goto(link.url);
  await openSettings(page, 'Integrations');
  const field = page.getByLabel('Servers to add');
  await field.fill('{ "mcpServers": ');
  await page.getByRole('button', { name: 'Add server' }).click();
  await expect(page.getByRole('alert')).toContainText('not valid JSON');
  const mcpServers = { all: everything(), odd: awkward(), gone: { command: 'no-such-program' } };
  await field.fill(JSON.stringify({ mcpServers }));
  await page.getByRole('button', { name: 'Add server' }).click();

  const server = (name: string) => page.getByRole('group', { name, exact: true });
  await expect(server('gone')).toContainText('command or folder was not found');
  await expect(server('all')).toContainText('Ready');
  await server('odd')
    .getByText(/7 of 7 tools on,\s+about\s+\d+\s+tokens/)
    .click();
  await page.route('**/api/mcp/servers/odd', (route) => route.abort(), { times: 1 });
  await page.getByLabel('Use flood').click();
  await expect(page.getByText('The server cannot be reached')).toBeVisible();
  await expect(page.getByLabel('Use flood')).toBeChecked();
  await page.getByLabel('Use flood').uncheck();
  await expect(server('odd')).toContainText('6 of 7 tools on');
  await expectSoundScreen(page, 'mcp-servers');
  await page.goto(link.url);

  model.script(calling('odd__die', {}), calling('all__echo', { message: 'Hi' }), 'It went on.');
  await say(page, 'Try them');
  await expect(page.getByTestId('approval')).toContainText('die');
  await page.getByRole('button', { name: 'Allow once' }).click();
  await expect(page.getByTestId('approval')).toContainText('"message": "Hi"');
  await expectSoundScreen(page, 'mcp-question');
  await page.getByRole('button', { name: /^Always/ }).click();
  await expect(answers(page)).toContainText('It went on.');

  model.script(calling('all__echo', { message: 'Again' }), 'No question.');
  await ask(page, 'Once more');
  await expect(answers(page).last()).toContainText('No question.');
});
