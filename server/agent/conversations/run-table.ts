import type { RunEnding } from '#protocol/chat-events';
import type { Database } from '../../storage/sqlite';

export interface StoredRun {
  id: string;
  conversationId: string;
  /** Null once the run is discarded. */
  messageId: string | null;
  /** Null until it has ended. */
  outcome: RunEnding['outcome'] | null;
  /** What it changed and nobody has undone. */
  changedPaths: string[];
}

export class RunTable {
  constructor(private readonly database: Database) {}

  start(id: string, conversationId: string, messageId: string): void {
    this.database
      .prepare('INSERT INTO runs (id, conversation_id, message_id) VALUES (?, ?, ?)')
      .run(id, conversationId, messageId);
  }

  end(id: string, outcome: RunEnding['outcome']): void {
    this.database.prepare('UPDATE runs SET outcome = ? WHERE id = ?').run(outcome, id);
  }

  setChangedPaths(id: string, paths: string[]): void {
    const update = this.database.prepare('UPDATE runs SET changed_paths = ? WHERE id = ?');
    update.run(JSON.stringify(paths), id);
  }

  discard(id: string): void {
    this.database.prepare('UPDATE runs SET message_id = NULL WHERE id = ?').run(id);
  }

  find(id: string): StoredRun | undefined {
    return this.#select('id = ?', id)[0];
  }

  ofMessage(messageId: string): StoredRun[] {
    return this.#select('message_id = ?', messageId);
  }

  latest(conversationId: string): StoredRun | undefined {
    return this.#select('conversation_id = ? ORDER BY position DESC LIMIT 1', conversationId)[0];
  }

  #select(clause: string, value: string): StoredRun[] {
    return this.database
      .prepare<[string], Omit<StoredRun, 'changedPaths'> & { paths: string }>(
        `SELECT id, conversation_id AS conversationId, message_id AS messageId, outcome,
         changed_paths AS paths FROM runs WHERE ${clause}`,
      )
      .all(value)
      .map(({ paths, ...run }) => ({ ...run, changedPaths: JSON.parse(paths) as string[] }));
  }
}
