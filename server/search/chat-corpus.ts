import { eventOf } from '#protocol/chat-events';
import type { Conversation, LogEntry } from '#protocol/conversations';
import type { Emitter } from '#protocol/emitter';
import { ChatPassages } from '#protocol/search/passages';
import type { Corpus, Reading } from './indexer';
import type { Outcome, VersionedSource } from './text-index';

const ENTRIES_A_STEP = 16;

/** As much of the agent as search reads. */
export interface Chats {
  conversations: {
    changed: Emitter<string>;
    all(): Conversation[];
    inProject(projectId: string): string[];
    find(id: string): Conversation | undefined;
  };
  appended: { on(listener: () => void): unknown };
  read(conversationId: string, afterSeq: number, limit: number): LogEntry[];
}

/** The last entry that was read. */
interface Bookmark {
  seq: number;
  at: number;
  answering?: string;
}

/** A log only grows, so a turn costs the same to index however long its conversation is. */
export class ChatCorpus implements Corpus {
  readonly deletesForGood = true;

  constructor(private readonly chats: Chats) {}

  list(key: string): VersionedSource[] {
    const { conversations } = this.chats;
    const listed = key ? [conversations.find(key) ?? []].flat() : conversations.all();
    return listed.map(({ id, title, updatedAt, lastSeq }) => ({
      key: id,
      name: title,
      changedAt: updatedAt,
      version: JSON.stringify([lastSeq, updatedAt, title]),
    }));
  }

  async read({ index, source, pause }: Reading): Promise<Outcome> {
    const bookmark = this.#standing(source.key, source.bookmark);
    if (!bookmark) index.clear(source);
    const chat = new ChatPassages(bookmark?.answering);
    for (let after = bookmark?.seq ?? 0; ; await pause()) {
      const entries = this.chats.read(source.key, after, ENTRIES_A_STEP);
      const last = entries.at(-1);
      if (!last) return {};
      const lasting = entries.filter(({ transient }) => !transient);
      if (lasting.length > 0) this.#add(lasting, chat, { index, source });
      if (entries.length < ENTRIES_A_STEP) return {};
      after = last.seq;
    }
  }

  #add(
    entries: LogEntry[],
    chat: ChatPassages,
    { index, source }: Pick<Reading, 'index' | 'source'>,
  ): void {
    const passages = entries.flatMap((entry) => chat.of(entry));
    const { seq, at } = entries.at(-1) ?? {};
    index.append(source, passages, JSON.stringify({ seq, at, answering: chat.answering }));
    for (const event of entries.map(eventOf)) {
      if (event.type === 'message-withdrawn') index.dropMessage(source, event.messageId);
    }
  }

  /** Its entry is gone if the conversation was deleted and begun again, or a backup restored. */
  #standing(conversationId: string, stored: string | null): Bookmark | undefined {
    if (!stored) return undefined;
    const bookmark = JSON.parse(stored) as Bookmark;
    const [entry] = this.chats.read(conversationId, bookmark.seq - 1, 1);
    return entry?.seq === bookmark.seq && entry.at === bookmark.at ? bookmark : undefined;
  }
}
