import type { Attachment } from '#protocol/attachments';
import type { Database } from '../../storage/sqlite';

export interface StoredMessage {
  id: string;
  conversationId: string;
  text: string;
  /** As the model was last told of them, or as they were sent while it has not been. */
  attachments: Attachment[];
  isQueued: boolean;
}

interface Row extends Omit<StoredMessage, 'attachments' | 'isQueued'> {
  attachments: string;
  queued: number;
}

/** The user's messages that still stand, in the order they came. */
export class MessageTable {
  constructor(private readonly database: Database) {}

  enqueue({ id, conversationId, text, attachments }: Omit<StoredMessage, 'isQueued'>): void {
    this.database
      .prepare(
        `INSERT INTO chat_messages (id, conversation_id, text, attachments)
         VALUES (?, ?, ? ->> '$', ?)`,
      )
      .run(id, conversationId, JSON.stringify(text), JSON.stringify(attachments));
  }

  find(conversationId: string, id: string): StoredMessage | undefined {
    return this.#select('conversation_id = ? AND id = ?', conversationId, id)[0];
  }

  nextQueued(conversationId: string): StoredMessage | undefined {
    return this.#select(
      'conversation_id = ? AND queued ORDER BY position LIMIT 1',
      conversationId,
    )[0];
  }

  /** Delivered messages that have attachments, newest first. */
  withAttachments(conversationId: string): StoredMessage[] {
    const clause = `conversation_id = ? AND NOT queued AND attachments != '[]' ORDER BY position DESC`;
    return this.#select(clause, conversationId);
  }

  everyAttachment(): Attachment[] {
    return this.#select(`attachments != '[]'`).flatMap(({ attachments }) => attachments);
  }

  markTold(id: string, attachments: Attachment[]): void {
    this.database
      .prepare('UPDATE chat_messages SET queued = 0, attachments = ? WHERE id = ?')
      .run(JSON.stringify(attachments), id);
  }

  remove(id: string): void {
    this.database.prepare('DELETE FROM chat_messages WHERE id = ?').run(id);
  }

  /** Removes the message and all after it, and gives their ids. */
  removeFrom({ id, conversationId }: StoredMessage): string[] {
    return this.database
      .prepare<[string, string], string>(
        `DELETE FROM chat_messages WHERE conversation_id = ?
         AND position >= (SELECT position FROM chat_messages WHERE id = ?) RETURNING id`,
      )
      .pluck()
      .all(conversationId, id);
  }

  #select(clause: string, ...values: string[]): StoredMessage[] {
    return this.database
      .prepare<string[], Row>(
        `SELECT id, conversation_id AS conversationId, json_quote(text) AS text,
           attachments, queued
         FROM chat_messages WHERE ${clause}`,
      )
      .all(...values)
      .map(({ text, attachments, queued, ...message }) => ({
        ...message,
        text: JSON.parse(text) as string,
        attachments: JSON.parse(attachments) as Attachment[],
        isQueued: queued === 1,
      }));
  }
}
