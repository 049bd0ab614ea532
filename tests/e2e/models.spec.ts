import type { Page } from '@playwright/test';
import type { ModelConnection } from '#protocol/model';
import { answers, ask, say } from '../support/chat';
import { test as base, expect } from '../support/chat-fixtures';
import { SCREENS } from '../support/chromium';
import { gate, type ScriptedModel } from '../support/model/server';
import { calling } from '../support/model/steps';
import { openSettings } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';
import type { ServerProcess } from '../support/server';

const test = base.extend({ serverOptions: {} });

const LONG_NAME = 'some-maker/a-second-model-with-a-long-name-instruct-2507';
const PING = calling('Ping', {});

const stored = (server: ServerProcess) => server.json<ModelConnection[]>('GET', '/api/models');
const namesAsked = (model: ScriptedModel) => model.requests.map(({ body }) => body.model);
const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const choose = (page: Page, name: string | RegExp) => page.getByRole('menuitem', { name }).click();

function connect(server: ServerProcess, model: ScriptedModel, id: string, changes = {}) {
  const { baseUrl, apiKey } = model;
  const update = { provider: 'openai-compatible', model: id, baseUrl, apiKey, ...changes };
  return server.json('PUT', `/api/models/${id}`, update);
}

async function fillIn(page: Page, { baseUrl, apiKey, name }: ScriptedModel) {
  await page.getByRole('radio', { name: 'Other OpenAI-compatible' }).check();
  await page.getByLabel('Base URL').fill(baseUrl);
  await page.getByLabel('API key').fill(apiKey);
  await page.getByRole('combobox', { name: 'Model' }).fill(name);
}

test('S1 a message waits for a model to be found, tested and saved, whose key never comes back', async ({
  page,
  server,
  model,
}) => {
  await page.goto('/');
  await say(page, 'Hello');
  await expect(answers(page)).toHaveAttribute('data-state', 'no-model');
  await expectSoundScreen(page, 'no-model');
  await press(page, 'Connect a model');
  const panel = page.getByRole('tabpanel', { name: 'Model' });
  await panel.getByRole('radio', { name: 'Ollama' }).check();
  await expect(panel.getByLabel('Base URL')).toHaveValue(/11434/);

  await fillIn(page, model);
  await panel.getByLabel('API key').fill('wrong');
  await press(page, 'Test and save');
  await expect(panel.getByRole('alert')).toContainText('did not accept the API key');
  await expectSoundScreen(page, 'model-refused');
  expect(await stored(server)).toEqual([]);

  await panel.getByLabel('API key').fill(model.apiKey);
  await panel.getByRole('combobox', { name: 'Model' }).clear();
  await press(page, 'Find models');
  await expect(panel.getByRole('combobox', { name: 'Model' })).toHaveValue(model.name);
  await press(page, 'Test and save');
  await expect(panel.getByRole('status')).toContainText(/Saved.*called no tool/);

  await page.reload();
  await openSettings(page, 'Model');
  model.script(PING);
  await press(page, `Test ${model.name}`);
  await expect(panel.getByRole('status')).toContainText('can use tools');
  await press(page, `Options for ${model.name}`);
  await choose(page, 'Edit');
  await expect(panel.getByLabel('API key')).toHaveValue('');
  await expect(panel.getByLabel('API key')).toHaveAttribute('placeholder', 'Stored on the server');
  expect(JSON.stringify(await stored(server))).not.toContain(model.apiKey);

  await page.keyboard.press('Escape');
  await expect(answers(page)).toContainText(`${model.name} can answer now`);
  await expect(answers(page)).not.toContainText(/No model is connected|Connect a model/);
  await press(page, 'Retry');
  await expect(page.getByText('You said: Hello')).toBeVisible();
});

test('a test can be cancelled, and a key whose test outlasts the dialog is saved', async ({
  page,
  server,
  model,
}) => {
  const slow = gate();
  model.script({ ...PING, hold: gate().opened }, { ...PING, hold: slow.opened });
  await page.goto('/');
  const panel = await openSettings(page, 'Model');
  await fillIn(page, model);
  await press(page, 'Test and save');
  await expect.poll(() => model.requests).toHaveLength(1);
  await expectSoundScreen(page, 'model-testing');
  await press(page, 'Cancel');
  await expect.poll(() => model.hangUps).toBe(1);
  await expect(panel.getByRole('alert')).toBeHidden();
  expect(await stored(server)).toEqual([]);

  await press(page, 'Test and save');
  await page.keyboard.press('Escape');
  await expect(panel).toBeHidden();

  slow.open();

  await expect(page.getByRole('region', { name: 'Notifications' })).toContainText('Saved');
  expect(await stored(server)).toMatchObject([{ model: model.name, hasKey: true }]);
});

test('wrong fields are explained, and a server that is down is saved only on request', async ({
  page,
  server,
  model,
}) => {
  await page.goto('/');
  const panel = await openSettings(page, 'Model');
  await fillIn(page, model);
  await panel.getByText('More options').click();
  await panel.getByLabel('Context window').fill('100');
  await press(page, 'Test and save');
  await expect(panel.getByRole('alert')).toHaveText(/^Give a whole number from 2,000 up/);
  await expectSoundScreen(page, 'model-options');

  await panel.getByLabel('Context window').fill('32k');
  await panel.getByLabel('Longest silence').fill('3,600');
  await panel.getByRole('radio', { name: 'Responses API' }).check();
  model.script({ status: 503, message: 'Loading model' });
  await press(page, 'Test and save');
  await press(page, 'Save anyway');

  await expect(panel.getByRole('status')).toContainText('did not answer');
  expect(model.requests.map(({ path }) => path)).toEqual(['/v1/responses']);
  expect(await stored(server)).toMatchObject([
    { contextTokens: 32_000, waitSeconds: 3600, api: 'responses' },
  ]);
});

test('a model becomes the default, and is removed only after a question', async ({
  page,
  server,
  model,
}) => {
  await connect(server, model, 'first');
  await page.goto('/');
  const panel = await openSettings(page, 'Model');
  await press(page, 'Add a model');
  await fillIn(page, model);
  await press(page, 'Test and save');
  await press(page, `Options for ${model.name}`);
  await choose(page, 'Make the default');
  await expect(panel.getByRole('group', { name: 'Models' }).getByRole('listitem')).toHaveText([
    /scripted-model\s*Default/,
    /first/,
  ]);
  expect(await server.json('GET', '/api/model')).toMatchObject({ current: { model: model.name } });
  await expectSoundScreen(page, 'model-list');

  for (const [answer, left] of [
    ['Cancel', 2],
    ['Remove', 1],
  ] as const) {
    await press(page, 'Options for first');
    await choose(page, 'Remove');
    await expect(page.getByText('Its key is erased')).toBeVisible();
    await press(page, answer);
    await expect.poll(() => stored(server)).toHaveLength(left);
  }
});

for (const { screen, device, tag } of SCREENS) {
  test.describe(screen, { tag }, () => {
    test.use(device);

    test('a chat keeps the model picked for it, even offline, and others keep the default', async ({
      page,
      server,
      link,
      model,
    }) => {
      await connect(server, model, 'first');
      await connect(server, model, 'second', { model: LONG_NAME });
      const picker = page.getByTestId('model-picker');
      await page.goto(link.url);
      await expect(picker).toHaveText('first');

      await picker.click();
      await expect(page.getByRole('menuitem')).toHaveCount(3);
      await expectSoundScreen(page, 'model-picker');
      link.refuse();
      await choose(page, LONG_NAME);
      await page.getByTestId('composer').fill('One');
      await expect(page.getByTestId('send-when-ready')).toBeVisible();
      await expect(page.getByTestId('send')).toBeInViewport({ ratio: 1 });
      await expectSoundScreen(page, 'model-offline');
      await page.getByTestId('send-when-ready').click();
      await expect(page.getByTestId('composer')).toHaveValue('');
      await expect(picker).toHaveText(LONG_NAME);
      link.restore();
      await expect(answers(page)).toHaveAttribute('data-state', 'done');

      await page.reload();
      await expect(answers(page)).toHaveCount(1);
      await expect(picker).toHaveText(LONG_NAME);
      await ask(page, 'Two');
      await page.getByRole('link', { name: 'New chat' }).first().click();
      await expect(picker).toHaveText('first');
      await ask(page, 'Three');
      expect(namesAsked(model)).toEqual([LONG_NAME, LONG_NAME, 'first']);
    });

    test('a refused key leads to Settings, and Retry can ask another model', async ({
      page,
      server,
      model,
    }) => {
      await connect(server, model, 'first');
      await connect(server, model, 'second');
      model.script({ status: 401, message: 'This key was revoked' });
      await page.goto('/');
      await say(page, 'Hello');
      await expect(answers(page)).toContainText('did not accept the API key');
      await expectSoundScreen(page, 'model-key-error');
      await press(page, 'Model settings');
      await expect(page.getByRole('tabpanel', { name: 'Model' })).toBeVisible();
      await expectSoundScreen(page, 'model-two');
      await page.keyboard.press('Escape');

      await press(page, 'Ask another model');
      await choose(page, /^Retry with second/);
      await expect(answers(page)).toHaveAttribute('data-state', 'done');
      await expect(page.getByTestId('model-picker')).toHaveText('second');
      await press(page, 'Ask another model');
      await choose(page, /^Retry with first/);
      await expect.poll(() => namesAsked(model)).toEqual(['first', 'second', 'first']);

      await server.json('DELETE', '/api/models/first');
      await expect(page.getByTestId('model-picker')).toHaveText('Choose a model');
      await say(page, 'More');
      await expect(answers(page).last()).toContainText("This chat's model was removed");
      await expect(page.getByRole('button', { name: 'Choose a model', exact: true })).toBeEnabled();
      await expectSoundScreen(page, 'model-gone');
      await press(page, 'Choose a model');
      await choose(page, /^Retry with second/);
      await expect(answers(page).last()).toContainText('You said: More');
    });
  });
}
