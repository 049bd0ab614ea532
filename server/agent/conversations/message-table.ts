import type { Attachment } from '#protocol/attachments';
import { statementsOf, type Database, type Statements } from '../../storage/sqlite';
import { WITH_BRANCH } from './run-table';

export interface StoredMessage {
  id: string;
  conversationId: string;
  text: string;
  /** As the model was last told of them, or as they were sent while it has not been. */
  attachments: Attachment[];
  isQueued: boolean;
  /** It goes beside this message, of which it is an edit. */
  replaces?: string | null;
  /** It goes at the end of this run's branch. With neither, it follows the latest run. */
  afterRun?: string | null;
  /** It goes ahead of the queue, and the active run makes way for it. */
  steer?: boolean;
  /** The id of the credential that sent it. */
  sentBy?: string | null;
  /** The file that its sender had open. */
  viewing?: string | null;
}

interface Row extends Omit<StoredMessage, 'attachments' | 'isQueued' | 'steer'> {
  attachments: string;
  queued: number;
  steer: number;
}

/** The user's messages on every branch, in the order they came. */
export class MessageTable {
  readonly #sql: Statements;

  constructor(database: Database) {
    this.#sql = statementsOf(database);
  }

  enqueue(message: Omit<StoredMessage, 'isQueued'>): void {
    const { text, attachments, steer } = message;
    const { replaces = null, afterRun = null, viewing = null, sentBy = null } = message;
    const content = [JSON.stringify(text), JSON.stringify(attachments)];
    const about = [replaces, afterRun, viewing, sentBy, Number(!!steer)];
    this.#sql(
      `INSERT INTO chat_messages (id, conversation_id, text, attachments, replaces, after_run, viewing, sent_by, steer)
       VALUES (?, ?, ? ->> '$', ?, ?, ?, ?, ?, ?)`,
    ).run(message.id, message.conversationId, ...content, ...about);
  }

  find(conversationId: string, id: string): StoredMessage | undefined {
    return this.#select('conversation_id = ? AND id = ?', conversationId, id)[0];
  }

  /** An edit comes first, as the others follow its run. */
  nextQueued(conversationId: string): StoredMessage | undefined {
    const order = 'ORDER BY replaces IS NULL, steer DESC, position';
    return this.#select(`conversation_id = ? AND queued ${order} LIMIT 1`, conversationId)[0];
  }

  hasSteering(conversationId: string): boolean {
    return this.#select('conversation_id = ? AND queued AND steer', conversationId).length > 0;
  }

  queuedBy(senderId: string): StoredMessage[] {
    return this.#select('queued AND sent_by = ?', senderId);
  }

  /** One that steered has passed older messages, which then wait after it. */
  queuedAfter({ id, conversationId }: StoredMessage): StoredMessage[] {
    const later = 'position > (SELECT iif(queued, position, 0) FROM chat_messages WHERE id = ?)';
    const clause = `conversation_id = ? AND queued AND ${later} ORDER BY position`;
    return this.#select(clause, conversationId, id);
  }

  /** The messages with attachments on the branch that ends with this run, newest first. */
  withAttachments(last: string | null): StoredMessage[] {
    const ids = `${WITH_BRANCH} SELECT message_id FROM runs JOIN branch USING (id)`;
    return this.#select(`id IN (${ids}) AND attachments != '[]' ORDER BY position DESC`, { last });
  }

  everyAttachment(): Attachment[] {
    return this.#select(`attachments != '[]'`).flatMap(({ attachments }) => attachments);
  }

  markTold(id: string, attachments: Attachment[]): void {
    this.#sql('UPDATE chat_messages SET queued = 0, attachments = ? WHERE id = ?').run(
      JSON.stringify(attachments),
      id,
    );
  }

  remove(id: string): void {
    this.#sql('DELETE FROM chat_messages WHERE id = ?').run(id);
  }

  #select(clause: string, ...values: unknown[]): StoredMessage[] {
    return this.#sql<Row>(
      `SELECT id, conversation_id AS conversationId, json_quote(text) AS text,
           attachments, queued, steer, replaces, after_run AS afterRun, viewing, sent_by AS sentBy
         FROM chat_messages WHERE ${clause}`,
    )
      .all(...values)
      .map(({ text, attachments, queued, steer, ...message }) => ({
        ...message,
        text: JSON.parse(text) as string,
        attachments: JSON.parse(attachments) as Attachment[],
        isQueued: queued === 1,
        steer: steer === 1,
      }));
  }
}
