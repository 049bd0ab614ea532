import type { Caller } from '#protocol/access';
import { isChatOperation, type Operation, type Outcome } from '#protocol/operations';
import type { Agent } from '../../agent/agent';
import { statementsOf, type Database, type Statements } from '../../storage/sqlite';
import { SerialByKey } from '../../storage/concurrency';
import type { Proposals } from '../../tools/proposals/proposals';
import { OWNER_ONLY } from '../guards';
import type { FileOperations } from './file-operations';

/** Applies each operation from an outbox once, and gives a repeat the first answer (C5). */
export class Operations {
  readonly #serial = new SerialByKey();
  readonly #sql: Statements;

  constructor(
    database: Database,
    private readonly agent: Pick<Agent, 'apply'>,
    private readonly files: FileOperations,
    private readonly proposals?: Proposals,
  ) {
    this.#sql = statementsOf(database);
  }

  apply(id: string, operation: Operation, caller?: Caller): Promise<Outcome> {
    return this.#serial.run([id], async () => {
      const choosesModel = operation.type === 'send-message' && operation.connectionId;
      if (choosesModel && caller?.kind === 'token') throw OWNER_ONLY;
      // The agent keeps its own receipts, in the same transaction as their effect.
      if (isChatOperation(operation))
        return this.agent.apply(id, operation, caller?.id).then(() => ({}));
      const receipt = this.#sql<{ outcome: string; isDone: number }>(
        'SELECT outcome, is_done AS isDone FROM receipts WHERE id = ?',
      ).get(id);
      const earlier = receipt && (JSON.parse(receipt.outcome) as Outcome);
      if (earlier && receipt.isDone) return earlier;
      const note = (outcome: Outcome, isDone = false): void => {
        const put = this.#sql('INSERT OR REPLACE INTO receipts VALUES (?, ?, ?)');
        put.run(id, JSON.stringify(outcome), Number(isDone));
      };
      const apply = (): Promise<Outcome> => this.files.apply(operation, { earlier, note });
      const outcome = await (this.proposals &&
      operation.type === 'write-file' &&
      caller?.kind !== 'token'
        ? this.proposals.ownerSaves(operation.path, operation.text, apply)
        : apply());
      note(outcome, true);
      return outcome;
    });
  }

  idle(): Promise<void> {
    return this.#serial.idle();
  }
}
