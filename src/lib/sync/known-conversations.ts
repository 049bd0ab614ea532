import {
  MOST_LOOKED_UP,
  type Conversation,
  type ConversationChanges,
  type ListPosition,
} from '#protocol/conversations';
import { Emitter } from '#protocol/emitter';
import type { ServerMessage } from '#protocol/messages';
import type { Connection } from './connection';
import type { ConversationsView } from './view';

export interface StoredList {
  /** Newest first: the pages that were asked for, and any others that were opened or pinned. */
  conversations: Conversation[];
  listVersion: string;
  older?: ListPosition;
  /** The server's restore that the cached logs date from. */
  restoredAt?: number;
  /** By conversation, how far it was read here, until the server has confirmed that. */
  readUpTo: Record<string, number>;
}

/** The part of the server's list of conversations that this device knows. */
export class KnownConversations {
  readonly changed = new Emitter();
  /** `isFresh` for a socket's first news, and whenever the list starts over. */
  readonly heard = new Emitter<ConversationChanges & { isFresh: boolean }>();
  /** Set by whoever caches logs. */
  forgetLogs?: () => Promise<void>;
  stored: StoredList = { conversations: [], listVersion: '', readUpTo: {} };
  #gone: string[] = [];
  #isCurrent = false;

  constructor(private readonly connection: Connection) {
    connection.listSince = () => this.stored.listVersion;
    connection.received.on((message) => this.#receive(message));
    connection.closed.on(() => (this.#isCurrent = false));
    connection.opened.on(() => {
      for (const [conversationId, seq] of Object.entries(this.stored.readUpTo)) {
        connection.send({ type: 'read', conversationId, seq });
      }
    });
  }

  view(): ConversationsView {
    return {
      conversations: this.stored.conversations,
      hasOlderConversations: !!this.stored.older,
      goneConversations: this.#gone,
      isListCurrent: this.#isCurrent,
      restoredAt: this.stored.restoredAt,
    };
  }

  listOlder(): void {
    const { older } = this.stored;
    if (older) this.connection.send({ type: 'list-older', before: older });
  }

  /** Makes sure that each of these is heard of, as a conversation or as gone. */
  lookUp(ids: string[]): void {
    if (!this.#isCurrent) return;
    const listed = new Set(this.stored.conversations.map(({ id }) => id));
    const unlisted = ids.filter((id) => !listed.has(id));
    while (unlisted.length > 0) {
      this.connection.send({ type: 'look-up', ids: unlisted.splice(0, MOST_LOOKED_UP) });
    }
  }

  markRead(conversationId: string, seq: number): void {
    const readUpTo = { ...this.stored.readUpTo, [conversationId]: seq };
    const conversations = this.stored.conversations.map((known) => asRead(known, readUpTo));
    this.stored = { ...this.stored, conversations, readUpTo };
    this.connection.send({ type: 'read', conversationId, seq });
    this.changed.emit();
  }

  #receive(message: ServerMessage): void {
    if (message.type === 'conversations') {
      const { version: listVersion, older } = message;
      this.#merge({ ...message, gone: [] }, { conversations: [], listVersion, older }, true);
      this.#noteRestore(message.restoredAt).catch(() => undefined);
    } else if (message.type === 'older-conversations') {
      this.#merge({ ...message, gone: [] }, { older: message.older }, false);
    } else if (message.type === 'conversation-changes') {
      const { version: listVersion = this.stored.listVersion } = message;
      this.#merge(message, { listVersion }, !this.#isCurrent);
    }
  }

  async #noteRestore(restoredAt: number | undefined): Promise<void> {
    if (restoredAt === this.stored.restoredAt) return;
    await this.forgetLogs?.();
    this.stored = { ...this.stored, restoredAt, readUpTo: {} };
    this.changed.emit();
  }

  #merge(
    { conversations: rows, gone }: ConversationChanges,
    news: Partial<StoredList>,
    isFresh: boolean,
  ): void {
    const before = { ...this.stored, ...news };
    const named = new Set([...gone, ...rows.map(({ id }) => id)]);
    const readUpTo = { ...before.readUpTo };
    for (const id of gone) delete readUpTo[id];
    for (const { id, unread } of rows) if (!unread) delete readUpTo[id];
    const conversations = [
      ...rows.map((row) => asRead(row, readUpTo)),
      ...before.conversations.filter(({ id }) => !named.has(id)),
    ].sort((a, b) => b.updatedAt - a.updatedAt);

    this.stored = { ...before, conversations, readUpTo };
    this.#gone = [...this.#gone.filter((id) => !named.has(id)).slice(-MOST_LOOKED_UP), ...gone];
    this.#isCurrent = true;
    this.changed.emit();
    this.heard.emit({ conversations: rows, gone, isFresh });
  }
}

function asRead(conversation: Conversation, readUpTo: StoredList['readUpTo']): Conversation {
  const { id, unread, lastSeq } = conversation;
  return unread && lastSeq <= (readUpTo[id] ?? 0)
    ? { ...conversation, unread: false }
    : conversation;
}
