// What a user does, with real weights. No call is forced: the model chooses its own tools.
import { join } from 'node:path';
import { answers, attach, dragIn, say, writeTree } from '../support/chat';
import { openSettings } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';
import { expect, test } from './fixtures';
import { expectEnding } from './steps';

const SOME_WORDS = /(\S+\s+){5}\S/;
const TALE = `The keeper climbed the stairs of the lighthouse every evening at dusk. He trimmed the wick,
polished the lens and wound the clockwork that turned it. Ships passed far out at sea, and none of
them knew his name. In winter the waves broke over the rocks and froze on the railing. In summer the
gulls nested under the gallery. His only company was a cat named Biscuit.
`;

test('Settings lists the model, and its test sees a tool call and the context size', async ({
  page,
  server,
  real,
  program,
}) => {
  await server.restart({ env: { HOLDALL_PROVIDER: '', HOLDALL_MODEL: '', HOLDALL_BASE_URL: '' } });
  await page.goto('/');
  const panel = await openSettings(page, 'Model');
  await panel.getByRole('radio', { name: program }).check();
  await panel.getByLabel('Base URL').fill(real.baseUrl);

  await panel.getByRole('button', { name: 'Find models' }).click();
  await expect(panel.getByRole('combobox', { name: 'Model' })).toHaveValue(new RegExp(real.name));
  await panel.getByRole('button', { name: 'Test and save' }).click();

  const verdict = await panel
    .getByRole('status')
    .filter({ hasText: /\w/ })
    .innerText({ timeout: 0 });
  expect(verdict).toMatch(/^Saved.*can use tools/);
  expect(verdict).toMatch(program === 'Ollama' ? /4,096.*OLLAMA_CONTEXT_LENGTH/ : /32,768 tokens/);
});

test('a dropped file is read with a tool, and answered in a second step', async ({
  page,
  scratch,
  program,
}) => {
  writeTree(scratch, { 'trip.txt': 'Hotel: Alpenrose\nThe door code is 73914.\n' });
  await page.goto('/');
  await expect(page.getByTestId('model-picker')).toBeVisible();
  const drop = await dragIn(page, join(scratch, 'trip.txt'));
  await drop();
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');

  await say(page, 'Read this file and tell me the door code.');

  await expectEnding(page, 'done');
  // The code is in the file alone, so only a tool's result can have brought it.
  expect(await answers(page).locator('[data-reply]').last().innerText()).toContain('73914');
  await expectSoundScreen(page, `real-${program}`);
});

test('a reply streams, Stop ends it, and the next message is answered', async ({ page }) => {
  await page.goto('/');
  // Left to find its own words, so small a model is done too soon.
  await attach(page, { 'tale.txt': TALE });
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  await say(page, 'Read this file and repeat its text word for word.');
  const streamed = answers(page).locator('[data-reply]', { hasText: SOME_WORDS });
  const ended = answers(page).and(page.locator(':not([data-state=running])'));
  await expect(streamed.or(ended).first()).toBeVisible();
  expect(await answers(page).getAttribute('data-state')).toBe('running');

  await page.getByTestId('stop').click();

  await expectEnding(page, 'stopped');
  expect(await answers(page).locator('[data-reply]').innerText()).toMatch(SOME_WORDS);
  await say(page, 'What is the name of the cat in that file?');
  await expect(answers(page)).toHaveCount(2);
  await expectEnding(page, 'done');
  expect(await answers(page).last().innerText()).toContain('Biscuit');
});
