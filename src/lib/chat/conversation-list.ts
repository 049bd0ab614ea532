import type { Conversation } from '#protocol/conversations';
import { splitQuotes } from '#protocol/quotes';
import type { PendingOperation, SyncView } from '$lib/sync/view';
import { chipTitle } from '$lib/attachments/chip-status';
import { chipsInEntry } from '$lib/sync/view-queries';

export interface ListedConversation extends Conversation {
  /** How many of its messages are still in the outbox. */
  unsent: number;
  /** The server has not heard of it yet. */
  isLocal: boolean;
}

const TITLE_CHARS = 80;

/** The list as it will be once the outbox has been sent, newest first. */
export function listConversations(view: SyncView): ListedConversation[] {
  const listed = new Map<string, ListedConversation>(
    view.conversations.map((known) => [known.id, { ...known, unsent: 0, isLocal: false }]),
  );
  for (const entry of view.outbox) {
    const { operation } = entry;
    if (operation.type === 'send-message') {
      const id = operation.conversationId;
      const before = listed.get(id) ?? startedBy(entry, id, operation.text, view);
      const updatedAt = Math.max(before.updatedAt, entry.createdAt);
      listed.set(id, { ...before, updatedAt, unsent: before.unsent + 1 });
    } else if (entry.state === 'refused') {
      continue;
    } else if (operation.type === 'rename-conversation') {
      const before = listed.get(operation.conversationId);
      if (before) listed.set(before.id, { ...before, title: operation.title });
    } else if (operation.type === 'pin-conversation') {
      const before = listed.get(operation.conversationId);
      if (before) listed.set(before.id, { ...before, pinned: operation.pinned });
    } else if (operation.type === 'delete-conversation') {
      listed.delete(operation.conversationId);
    }
  }
  return [...listed.values()].sort((a, b) => b.updatedAt - a.updatedAt);
}

export function unsentMessages(view: SyncView, conversationId?: string): UnsentMessage[] {
  return view.outbox.flatMap(({ operation, ...entry }) =>
    operation.type === 'send-message' && operation.conversationId === conversationId
      ? [{ ...entry, text: operation.text }]
      : [],
  );
}

export interface UnsentMessage extends Omit<PendingOperation, 'operation'> {
  text: string;
}

function startedBy(
  entry: PendingOperation,
  id: string,
  text: string,
  view: SyncView,
): ListedConversation {
  const [chip] = chipsInEntry(view, entry.id);
  const firstLine = splitQuotes(text).typed.trim().slice(0, TITLE_CHARS).split('\n')[0];
  const title = firstLine || (chip ? chipTitle(chip) : 'New chat');
  return {
    id,
    title,
    updatedAt: entry.createdAt,
    activity: 'idle',
    lastSeq: 0,
    unsent: 0,
    isLocal: true,
    ...(entry.operation.type === 'send-message' && { projectId: entry.operation.projectId }),
  };
}
