import type { RunEnding } from '#protocol/chat-events';
import { statementsOf, type Database, type Statements } from '../../storage/sqlite';

export interface StoredRun {
  id: string;
  conversationId: string;
  messageId: string;
  /** The run before it on its branch. Runs that follow the same one are branches of each other. */
  follows: string | null;
  /** Null until it has ended. */
  outcome: RunEnding['outcome'] | null;
  /** What it changed and nobody has undone. */
  changedPaths: string[];
}

/** Defines `branch`: the ids of the run `:last` and of all that lead up to it. */
export const WITH_BRANCH = `WITH RECURSIVE branch (id) AS (
  SELECT :last UNION ALL SELECT follows FROM runs JOIN branch USING (id) WHERE follows IS NOT NULL
)`;

export class RunTable {
  readonly #sql: Statements;

  constructor(database: Database) {
    this.#sql = statementsOf(database);
  }

  start(run: Omit<StoredRun, 'outcome' | 'changedPaths'>): void {
    const insert =
      'INSERT INTO runs (id, conversation_id, message_id, follows) VALUES (?, ?, ?, ?)';
    this.#sql(insert).run(run.id, run.conversationId, run.messageId, run.follows);
  }

  end(id: string, outcome: RunEnding['outcome']): void {
    this.#sql('UPDATE runs SET outcome = ? WHERE id = ?').run(outcome, id);
  }

  setChangedPaths(id: string, paths: string[]): void {
    this.#sql('UPDATE runs SET changed_paths = ? WHERE id = ?').run(JSON.stringify(paths), id);
  }

  find(id: string): StoredRun | undefined {
    return this.#select('id = ?', id)[0];
  }

  /** Oldest first. */
  ofMessage(messageId: string): StoredRun[] {
    return this.#select('message_id = ? ORDER BY position', messageId);
  }

  latest(conversationId: string): StoredRun | undefined {
    return this.#select('conversation_id = ? ORDER BY position DESC LIMIT 1', conversationId)[0];
  }

  /** Those that started after this run, on any branch, oldest first. After null come all. */
  since(conversationId: string, id: string | null): StoredRun[] {
    const position = 'coalesce((SELECT position FROM runs WHERE id = ?), 0)';
    const clause = `conversation_id = ? AND position > ${position} ORDER BY position`;
    return this.#select(clause, conversationId, id);
  }

  #select(clause: string, ...values: (string | null)[]): StoredRun[] {
    return this.#sql<Omit<StoredRun, 'changedPaths'> & { paths: string }>(
      `SELECT id, conversation_id AS conversationId, message_id AS messageId, follows, outcome,
         changed_paths AS paths FROM runs WHERE ${clause}`,
    )
      .all(...values)
      .map(({ paths, ...run }) => ({ ...run, changedPaths: JSON.parse(paths) as string[] }));
  }
}
