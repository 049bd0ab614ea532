import type { EventOf } from '#protocol/chat-events';
import type { ChatModel } from '#protocol/model';
import { notice } from './app-tags';
import type { StoredMessage } from './message-table';
import type { Records } from './records';
import { titleOf } from './title';

type NewMessage = Omit<StoredMessage, 'isQueued'> & {
  model?: Required<ChatModel>;
  projectId?: string;
};

const STARTS_OVER =
  'The earlier messages of this chat were deleted. If the next one rests on them, ask and do not guess.';

/** Puts a message in its conversation's queue, once. An edit goes ahead of those that it precedes. */
export function queueMessage(records: Records, message: NewMessage): void {
  const { conversations, messages, log, transcriptOf } = records;
  const { id, conversationId, text, attachments, replaces, model } = message;
  if (conversations.wasApplied(id)) return;
  const replaced = replaces ? messages.find(conversationId, replaces) : undefined;
  const startsOver = conversations.wasDeleted(conversationId) || undefined;
  // Readers of the log empty the queue behind an edited message, so it is filled again.
  const behind = replaced ? messages.queuedAfter(replaced) : [];
  const events = [
    { ...eventFor(message), replaces: replaced?.id, startsOver },
    ...behind.map(eventFor),
  ];

  log.append(conversationId, events, () => {
    conversations.ensure(conversationId, titleOf(text, attachments));
    if (message.projectId) conversations.setProject(conversationId, message.projectId);
    if (startsOver) transcriptOf(conversationId).add(null, notice(STARTS_OVER));
    if (model) conversations.setModel(conversationId, model);
    if (replaced?.isQueued) {
      messages.remove(replaced.id);
      messages.enqueue({ ...replaced, id, text, attachments, sentBy: message.sentBy });
    } else messages.enqueue({ ...message, replaces: replaced?.id });
    for (const waiting of behind) {
      messages.remove(waiting.id);
      messages.enqueue({ ...waiting, afterRun: null });
    }
    conversations.markApplied(id);
  });
}

function eventFor({ id, text, attachments, steer }: NewMessage): EventOf<'message'> {
  return { type: 'message', messageId: id, text, attachments, ...(steer && { steer }) };
}
