import { expect, test } from 'vitest';
import { CHAT, testAgent } from '../../../tests/support/agent';
import { gate } from '../../../tests/support/model/server';
import { titleIn } from './title';

test('the model titles a chat once, after a failure that leaves no trace', async () => {
  const { agent, model, ask, entries } = await testAgent();
  const title = () => agent.conversations.find(CHAT)?.title;
  await ask('chart this by month');
  await expect.poll(() => model.titleRequests).toHaveLength(1);
  expect([title(), entries().length]).toEqual(['chart this by month', 4]);

  model.title = '"Monthly sales chart."';
  await ask('now by week');
  await expect.poll(title).toBe('Monthly sales chart');
  expect(model.titleRequests[1]?.prompt).toBe(
    'User: chart this by month\n\nAssistant: You said: chart this by month',
  );

  await ask('thanks');
  await agent.close();
  expect([model.titleRequests.length, model.requests.length]).toEqual([2, 3]);
});

test('a title that the user gives while the model thinks of one stays', async () => {
  const { agent, model, ask } = await testAgent();
  const { opened, open } = gate();
  model.title = { text: 'From the model', hold: opened };
  await ask('Hello');
  await expect.poll(() => model.titleRequests).toHaveLength(1);
  await agent.apply('rename', { type: 'rename-conversation', conversationId: CHAT, title: 'Mine' });
  open();

  // Titles are given one at a time, so the other's comes after the first was offered.
  await ask('Hello', { conversationId: 'other' });
  await expect.poll(() => agent.conversations.find('other')?.title).toBe('From the model');
  expect(agent.conversations.find(CHAT)?.title).toBe('Mine');
});

test.each([
  ['**Title:** Lease review', 'Lease review'],
  ['# Lease review\n', 'Lease review'],
  ['<think>Hm.\nShort.</think>\n\n「賃貸契約の確認」', '賃貸契約の確認'],
  ['Sure! Here are some:\n1. Lease review', undefined],
  ['The lease says that you may keep a pet if the landlord agrees in writing.', undefined],
  [' ', undefined],
])('the reply %j gives the title %j', (reply, title) => {
  expect(titleIn(reply)).toBe(title);
});
