import { expect, test } from 'vitest';
import type { SyncMessage } from '#protocol/messages';
import { layoutOf } from '../../server/storage/layout';
import { scratchFolder } from '../support/core-deps';
import { manyChats, storeChats } from '../support/past-chats';
import { connect } from '../support/sync-client';
import { testServer } from '../support/test-server';

type Listed = SyncMessage<'conversations'>;

const idsIn = (message: unknown) => (message as Listed).conversations.map(({ id }) => id);

test('a client gets the list in pages, and then its changes', async () => {
  const dir = scratchFolder();
  // All of one moment, so that only their ids tell where a page ends.
  const chats = manyChats(120).map((chat) => ({ ...chat, at: 1000 }));
  storeChats(layoutOf(dir).database, chats);
  const server = await testServer({ dir });
  const greet = async (listSince: string, answer: 'conversations' | 'conversation-changes') => {
    const client = await connect(server, { greet: false });
    const first = await client.ask({ type: 'hello', version: 1, listSince }, answer);
    return { client, first: first as Listed };
  };

  const script = await connect(server);
  expect(idsIn(await script.next(({ type }) => type === 'conversations'))).toHaveLength(50);

  const { client, first } = await greet('', 'conversations');
  const seen = idsIn(first);
  expect(seen).toHaveLength(50);
  for (let { older } = first; older;) {
    const page = await client.ask({ type: 'list-older', before: older }, 'older-conversations');
    seen.push(...idsIn(page));
    older = (page as Listed).older;
  }
  expect(seen.toSorted()).toEqual(chats.map(({ id }) => id).sort());

  const change = () => client.next(({ type }) => type === 'conversation-changes');
  await client.apply({ type: 'pin-conversation', conversationId: 'chat-0', pinned: true });
  expect(await change()).toMatchObject({ conversations: [{ id: 'chat-0', pinned: true }] });
  await client.apply({ type: 'delete-conversation', conversationId: 'chat-1' });
  expect(await change()).toMatchObject({ conversations: [], gone: ['chat-1'] });
  expect(idsIn(await script.next(({ type }) => type === 'conversation-changes'))).toEqual([
    'chat-0',
  ]);
  expect(
    await client.ask({ type: 'look-up', ids: ['chat-2', 'chat-1'] }, 'conversation-changes'),
  ).toMatchObject({ conversations: [{ id: 'chat-2' }], gone: ['chat-1'] });

  const back = await greet(first.version!, 'conversation-changes');
  expect(back.first).toMatchObject({ conversations: [{ id: 'chat-0' }], gone: ['chat-1'] });
  await server.restart();
  const afresh = idsIn((await greet(back.first.version!, 'conversations')).first);
  expect([afresh.length, afresh.at(-1)]).toEqual([51, 'chat-0']);
});

test('an answer is unread until a client has read as far as its end', async () => {
  const server = await testServer();
  await server.json('POST', '/api/conversations/chat/messages?wait', { text: 'Hello' });
  const client = await connect(server);
  const row = async () => {
    const found = await client.ask({ type: 'look-up', ids: ['chat'] }, 'conversation-changes');
    return (found as Listed).conversations[0]!;
  };
  const { lastSeq } = await row();

  client.send({ type: 'read', conversationId: 'chat', seq: lastSeq - 1 });
  expect((await row()).unread).toBe(true);
  client.send({ type: 'read', conversationId: 'chat', seq: lastSeq });
  expect((await row()).unread).toBeUndefined();
});
