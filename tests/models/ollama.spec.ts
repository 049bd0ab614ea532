// What only Ollama does.
import { answers, attach, say } from '../support/chat';
import { expect, test } from './fixtures';
import { startOllama } from './servers';
import { expectEnding } from './steps';

test('with no model installed, the list is empty', async ({ server, scratch }) => {
  const empty = await startOllama(scratch);
  const endpoint = { provider: 'openai-compatible', baseUrl: `${empty.url}/v1` };

  const listed = await server.json('POST', '/api/model/list', endpoint).finally(empty.stop);

  expect(listed).toEqual([]);
});

test('C4 a read that overflows the default context keeps the question, and says what to raise', async ({
  page,
}) => {
  const clause = (n: number) => `${n}. The tenant shall keep room ${n} clean and in good repair.\n`;
  const clauses = Array.from({ length: 220 }, (_, at) => clause(at + 1)).join('');
  await page.goto('/');
  await attach(page, { 'lease.txt': `The landlord is Wexford Estates.\n${clauses}` });
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');

  await say(page, 'Read this file and tell me who the landlord is.');

  await expectEnding(page, 'done');
  expect(await answers(page).innerText()).toMatch(/only 4,096 tokens.*OLLAMA_CONTEXT_LENGTH/s);
  expect(await answers(page).locator('[data-reply]').last().innerText()).toContain('Wexford');
});
