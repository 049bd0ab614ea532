import { expect, test } from 'vitest';
import { testModel } from '../../../tests/support/model/test-model';
import { testServer } from '../../../tests/support/test-server';

/** Ollama's default context is 4,096 tokens, and the job must fit beside these. */
const BUDGET_TOKENS = 1800;
/** Fewer than cl100k_base and o200k_base get from this text. */
const BYTES_PER_TOKEN = 3.8;

test('the instructions and tools leave a small model most of its context', async () => {
  const model = await testModel();
  const server = await testServer({ env: model.env('openai-compatible') });

  await server.json('POST', '/api/conversations/chat/messages?wait', { text: 'Hello' });

  const { system, body } = model.requests[0]!;
  const sent = system + JSON.stringify(body.tools);
  expect(sent).toMatch(/CDN.*with node, .*rg.*pandas.*tabular-data.*ExecuteCommand/s);
  expect(Buffer.byteLength(sent) / BYTES_PER_TOKEN).toBeLessThan(BUDGET_TOKENS);
});
