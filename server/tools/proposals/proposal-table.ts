import { createHash } from 'node:crypto';
import { statementsOf, type Database, type Statements } from '../../storage/sqlite';
import { asLines, isSame, type Content } from './content';

export interface SubjectState {
  /** What holds. */
  accepted: Content;
  /** What was there at the last look. Where it differs, it is the proposal. */
  seen: Content;
  /** Somebody other than the owner may have changed it since. */
  isGuarded: boolean;
}

export class ProposalTable {
  readonly #sql: Statements;

  constructor(private readonly database: Database) {
    this.#sql = statementsOf(database);
  }

  stateOf(name: string): SubjectState {
    const select = 'SELECT accepted, seen, is_guarded FROM proposal_subjects WHERE name = ?';
    const row = this.#sql<[string, string, number]>(select).raw().get(name);
    const [accepted, seen] = [row?.[0], row?.[1]].map((json) =>
      json ? (JSON.parse(json) as Content) : { text: '' },
    ) as [Content, Content];
    return { accepted, seen, isGuarded: row?.[2] === 1 };
  }

  save(name: string, { accepted, seen, isGuarded }: SubjectState): void {
    this.database.transaction(() => {
      const row = [name, JSON.stringify(accepted), JSON.stringify(seen), Number(isGuarded)];
      this.#sql('INSERT OR REPLACE INTO proposal_subjects VALUES (?, ?, ?, ?)').run(...row);
      const note = isSame(accepted, seen)
        ? 'DELETE FROM unaccepted_contents WHERE hash = ?'
        : 'INSERT OR IGNORE INTO unaccepted_contents VALUES (?)';
      this.#sql(note).run(hashOf(name, seen));
    })();
  }

  remove(name: string): void {
    this.#sql('DELETE FROM proposal_subjects WHERE name = ?').run(name);
  }

  /** It was proposed at some time, and never accepted. Having no content is always the owner's to choose. */
  isUnaccepted(name: string, content: Content): boolean {
    if (isSame(content, { text: '' })) return false;
    const select = 'SELECT 1 FROM unaccepted_contents WHERE hash = ?';
    return this.#sql(select).get(hashOf(name, content)) !== undefined;
  }
}

export function hashOf(name: string, ...contents: Content[]): string {
  const parts = contents.map(({ text, link }) => [asLines(text), link]);
  return createHash('sha256')
    .update(JSON.stringify([name, parts]))
    .digest('hex');
}
