import type { Proposal } from '#protocol/proposals';
import { newId } from '#protocol/schema';
import { statementsOf, type Database, type Statements } from '../../storage/sqlite';

/** Something that the agent asks for with a tool, and that exists only once it is accepted. */
export interface OfferKind<Payload> {
  name: string;
  /** Asked each time that the card is fetched. A later offer of the same `subject` replaces it. */
  describe(payload: Payload): Omit<Proposal, 'id' | 'conversationId'>;
  /** If it rejects, the card stays. After a crash it may be called again. */
  accept(payload: Payload): Promise<unknown>;
}

type Row = { id: string; kind: string; conversationId: string | null; payload: string };

/** The offers that wait for the owner, across restarts. */
export class Offers {
  readonly kinds = new Map<string, OfferKind<unknown>>();
  readonly #sql: Statements;

  constructor(database: Database) {
    this.#sql = statementsOf(database);
  }

  pending(): (Proposal & { accept(): Promise<unknown> })[] {
    const query = 'SELECT id, kind, conversation_id AS conversationId, payload FROM offers';
    const rows = this.#sql<Row>(query).all();
    return rows.flatMap(({ id, conversationId, ...row }) => {
      const [kind, payload] = [this.kinds.get(row.kind), JSON.parse(row.payload) as unknown];
      const about = { id, conversationId: conversationId ?? undefined };
      return kind
        ? { ...kind.describe(payload), ...about, accept: () => kind.accept(payload) }
        : [];
    });
  }

  add<Payload>(kind: OfferKind<Payload>, payload: Payload, conversationId?: string): void {
    const row = [newId(), kind.name, kind.describe(payload).subject, conversationId ?? null];
    const add = this.#sql('INSERT OR REPLACE INTO offers VALUES (?, ?, ?, ?, ?)');
    add.run(...row, JSON.stringify(payload));
  }

  remove(id: string): void {
    this.#sql('DELETE FROM offers WHERE id = ?').run(id);
  }
}
