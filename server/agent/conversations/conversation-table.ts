import type { Conversation } from '#protocol/conversations';
import type { Database } from '../../storage/sqlite';

export type StoredConversation = Omit<Conversation, 'activity'>;

export class ConversationTable {
  constructor(private readonly database: Database) {}

  /** Newest first. */
  list(): StoredConversation[] {
    return this.database
      .prepare<[], StoredConversation>(
        `SELECT id, title, updated_at AS updatedAt, last_seq AS lastSeq
         FROM conversations WHERE NOT deleted ORDER BY updated_at DESC`,
      )
      .all();
  }

  has(id: string): boolean {
    const find = this.database.prepare('SELECT 1 FROM conversations WHERE id = ? AND NOT deleted');
    return find.get(id) !== undefined;
  }

  wasDeleted(id: string): boolean {
    const find = this.database.prepare('SELECT 1 FROM conversations WHERE id = ? AND deleted');
    return find.get(id) !== undefined;
  }

  /** A message written offline to a conversation since deleted brings it back, not to be lost. */
  ensure(id: string, title: string): void {
    this.database
      .prepare(
        `INSERT INTO conversations (id, title, updated_at) VALUES (?, ?, ?)
         ON CONFLICT DO UPDATE SET title = excluded.title, deleted = 0 WHERE deleted`,
      )
      .run(id, title, Date.now());
  }

  rename(id: string, title: string): void {
    this.database.prepare('UPDATE conversations SET title = ? WHERE id = ?').run(title, id);
  }

  delete(id: string): void {
    for (const table of ['chat_log', 'chat_messages', 'runs', 'transcript']) {
      this.database.prepare(`DELETE FROM ${table} WHERE conversation_id = ?`).run(id);
    }
    this.database.prepare(`UPDATE conversations SET title = '', deleted = 1 WHERE id = ?`).run(id);
  }

  wasApplied(operationId: string): boolean {
    const find = this.database.prepare('SELECT 1 FROM chat_operations WHERE id = ?');
    return find.get(operationId) !== undefined;
  }

  markApplied(operationId: string): void {
    this.database.prepare('INSERT OR IGNORE INTO chat_operations VALUES (?)').run(operationId);
  }
}
