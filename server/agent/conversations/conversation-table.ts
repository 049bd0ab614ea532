import type { Conversation, ListPosition } from '#protocol/conversations';
import type { ChatModel } from '#protocol/model';
import { emptyLog, statementsOf, type Database, type Statements } from '../../storage/sqlite';

export type StoredConversation = Omit<Conversation, 'activity'>;

type Row = Omit<
  StoredConversation,
  'pinned' | 'unread' | 'quiet' | 'projectId' | keyof ChatModel
> & {
  pinned: number;
  unread: number;
  quiet: number;
  connectionId: string | null;
  modelUrl: string | null;
  projectId: string | null;
};

const TOP: ListPosition = { updatedAt: Number.MAX_SAFE_INTEGER, id: '' };

export class ConversationTable {
  readonly #sql: Statements;

  constructor(private readonly database: Database) {
    this.#sql = statementsOf(database);
  }

  /** Newest first. */
  list(before = TOP, limit = -1): StoredConversation[] {
    const clause =
      'NOT quiet AND (updated_at, id) < (?, ?) ORDER BY updated_at DESC, id DESC LIMIT ?';
    return this.#select(clause, before.updatedAt, before.id, limit);
  }

  pinned(): StoredConversation[] {
    return this.#select('pinned');
  }

  withIds(ids: string[]): StoredConversation[] {
    return this.#select('id IN (SELECT value FROM json_each(?))', JSON.stringify(ids));
  }

  /** Those with a run that has not ended, or a message that waits for one. */
  withWorkLeft(): string[] {
    return this.database
      .prepare<[], string>(
        `SELECT conversation_id FROM runs WHERE outcome IS NULL
         UNION SELECT conversation_id FROM chat_messages WHERE queued`,
      )
      .pluck()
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
        `INSERT INTO conversations (id, title, updated_at, wants_title) VALUES (?, ?, ?, 1)
         ON CONFLICT DO UPDATE SET title = excluded.title, wants_title = 1, deleted = 0 WHERE deleted`,
      )
      .run(id, title, Date.now());
  }

  rename(id: string, title: string): void {
    this.#sql('UPDATE conversations SET title = ?, wants_title = 0 WHERE id = ?').run(title, id);
  }

  wantsTitle(id: string): boolean {
    return !!this.#sql('SELECT 1 FROM conversations WHERE id = ? AND wants_title').get(id);
  }

  /** False if it has a title by now, or is deleted. */
  offerTitle(id: string, title: string): boolean {
    const isWanted = this.wantsTitle(id);
    if (isWanted) this.rename(id, title);
    return isWanted;
  }

  pin(id: string, isPinned: boolean): void {
    this.#sql('UPDATE conversations SET pinned = ? WHERE id = ?').run(Number(isPinned), id);
  }

  /** False if that changes nothing. */
  markRead(id: string, seq: number): boolean {
    const update = 'UPDATE conversations SET unread_seq = NULL WHERE id = ? AND unread_seq <= ?';
    return this.#sql(update).run(id, seq).changes > 0;
  }

  quieten(id: string): void {
    this.#sql('UPDATE conversations SET quiet = 1, unread_seq = NULL WHERE id = ?').run(id);
  }

  countUnread(): number {
    const count = 'SELECT count(*) FROM conversations WHERE unread_seq IS NOT NULL';
    return this.#sql<number>(count).pluck().get() ?? 0;
  }

  /** Also of one that is deleted. */
  projectOf(id: string): string | undefined {
    const select = this.#sql<string | null>('SELECT project_id FROM conversations WHERE id = ?');
    return select.pluck().get(id) ?? undefined;
  }

  inProject(projectId: string): string[] {
    return this.#sql<string>('SELECT id FROM conversations WHERE project_id = ?')
      .pluck()
      .all(projectId);
  }

  setProject(id: string, projectId: string | null): void {
    this.#sql('UPDATE conversations SET project_id = ? WHERE id = ?').run(projectId, id);
  }

  modelOf(id: string): ChatModel {
    return this.withIds([id])[0] ?? {};
  }

  setModel(id: string, { connectionId, modelUrl }: Required<ChatModel>): void {
    const update = 'UPDATE conversations SET connection_id = ?, model_url = ? WHERE id = ?';
    this.#sql(update).run(connectionId, modelUrl, id);
  }

  /** Keeps it to the model that has answered, unless it is kept to one already. */
  keepModel(id: string, model: Required<ChatModel>): void {
    const { connectionId, modelUrl } = this.modelOf(id);
    if (connectionId === undefined || modelUrl === undefined) this.setModel(id, model);
  }

  /** Its model and project stay, for a message that was written offline and brings it back. */
  delete(id: string): void {
    for (const table of ['chat_log', 'chat_messages', 'runs', 'transcript']) {
      this.database.prepare(`DELETE FROM ${table} WHERE conversation_id = ?`).run(id);
    }
    this.#sql(
      `UPDATE conversations SET title = '', deleted = 1, pinned = 0, unread_seq = NULL, wants_title = 0
       WHERE id = ?`,
    ).run(id);
  }

  /** SQLite's log holds old pages until it is cut. It cannot be cut within a transaction. */
  wipeDeleted(): void {
    emptyLog(this.database);
  }

  wasApplied(operationId: string): boolean {
    const find = this.database.prepare('SELECT 1 FROM chat_operations WHERE id = ?');
    return find.get(operationId) !== undefined;
  }

  markApplied(operationId: string): void {
    this.database.prepare('INSERT OR IGNORE INTO chat_operations VALUES (?)').run(operationId);
  }

  #select(clause: string, ...values: (string | number)[]): StoredConversation[] {
    return this.#sql<Row>(
      `SELECT id, title, updated_at AS updatedAt, last_seq AS lastSeq, connection_id AS connectionId,
       model_url AS modelUrl, project_id AS projectId, pinned, quiet, unread_seq IS NOT NULL AS unread
       FROM conversations WHERE NOT deleted AND ${clause}`,
    )
      .all(...values)
      .map(({ pinned, unread, quiet, connectionId, modelUrl, projectId, ...row }) => ({
        ...row,
        ...(connectionId !== null && { connectionId }),
        ...(modelUrl !== null && { modelUrl }),
        ...(projectId !== null && { projectId }),
        ...(pinned === 1 && { pinned: true }),
        ...(quiet === 1 && { quiet: true }),
        ...(unread === 1 && { unread: true }),
      }));
  }
}
