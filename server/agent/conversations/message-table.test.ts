import { expect, test } from 'vitest';
import { testCoreDeps } from '../../../tests/support/core-deps';
import { openRecords } from './records';

test('a message keeps all of its text, past a NUL too', () => {
  const { conversations, messages } = openRecords(testCoreDeps().database);
  const text = 'pasted\0from a "terminal" 😀';
  conversations.ensure('c', 'Title');
  messages.enqueue({ id: 'm', conversationId: 'c', text, attachments: [] });
  expect(messages.find('c', 'm')?.text).toBe(text);
});
