import pLimit from 'p-limit';
import { Emitter } from '#protocol/emitter';
import { hasCode, toProblem, type Problem } from '#protocol/errors';
import {
  Edit,
  LEDGER_STORES,
  type LedgerTransaction,
  type Row,
  type Table,
  type Tables,
} from './ledger-edit';
import type { Store } from './store';
import { transact } from './transaction';

export interface ChangeOptions {
  /** Fail, and change nothing, rather than go on in memory when storage refuses. */
  mustStore?: boolean;
  durability?: IDBTransactionDurability;
}

/**
 * The unsent work of this device: chips, uploads, outbox and cancels, shared by all its tabs.
 *
 * Reads come from a copy in memory. A change runs inside a transaction that first checks a revision
 * number, so it always decides on current rows. What storage refuses stays in memory, says so in
 * `problem`, and is written with the next change that storage takes.
 */
export class Ledger {
  /** `stored`: this tab has written, so the others should refresh. */
  readonly changed = new Emitter<{ stored: boolean }>();
  problem?: Problem;

  #tables: Tables = { chips: new Map(), uploads: new Map(), outbox: new Map(), cancels: new Map() };
  #revision?: string;
  #lastOrder = 0;
  #writes = 0;
  #unstored = new Edit();
  readonly #oneAtATime = pLimit(1);

  constructor(
    private readonly store: Store,
    private readonly tabId: string,
  ) {}

  rows<Name extends Table>(table: Name): ReadonlyMap<string, Row<Name>> {
    return this.#tables[table];
  }

  isStored(table: Table, id: string): boolean {
    return !this.#unstored.touches(table, id);
  }

  nextOrder(): number {
    return ++this.#lastOrder;
  }

  /** Catches up with other tabs, and offers storage again what it refused. */
  refresh(): Promise<void> {
    return this.change(() => undefined);
  }

  /** `decide` may run more than once, so it must do nothing but read rows and fill in the edit. */
  change<T>(decide: (edit: Edit) => T, options: ChangeOptions = {}): Promise<T> {
    return this.#oneAtATime(() => this.#change(decide, options));
  }

  /** If storage refuses `heavy`, `light` takes its place in the order of changes. */
  changeOr<T>(heavy: (edit: Edit) => T, light: (edit: Edit) => T): Promise<T> {
    return this.#oneAtATime(() => this.#changeStored(heavy).catch(() => this.#change(light, {})));
  }

  async #change<T>(decide: (edit: Edit) => T, options: ChangeOptions): Promise<T> {
    try {
      return await this.#changeStored(decide, options.durability);
    } catch (error) {
      if (options.mustStore || !hasCode(error, 'storage-refused', 'database-newer')) throw error;
      return this.#changeInMemory(decide, toProblem(error));
    }
  }

  async #changeStored<T>(
    decide: (edit: Edit) => T,
    durability?: IDBTransactionDurability,
  ): Promise<T> {
    const revision = `${this.tabId}/${++this.#writes}`;
    const { edit, result, stored } = await transact(
      this.store,
      LEDGER_STORES,
      async (transaction) => {
        await this.#catchUp(transaction);
        const edit = new Edit();
        const result = decide(edit);
        const stored = !edit.isEmpty || !this.#unstored.isEmpty;
        if (stored) {
          await this.#unstored.writeTo(transaction);
          await edit.writeTo(transaction);
          await transaction.objectStore('meta').put(revision, 'revision');
        }
        return { edit, result, stored };
      },
      durability,
    );
    if (stored) this.#revision = revision;
    if (stored || this.problem) {
      this.#unstored = new Edit();
      this.problem = undefined;
      edit.applyTo(this.#tables);
      this.changed.emit({ stored });
    }
    return result;
  }

  #changeInMemory<T>(decide: (edit: Edit) => T, problem: Problem): T {
    const edit = new Edit();
    const result = decide(edit);
    this.#unstored.absorb(edit, this.#tables);
    edit.applyTo(this.#tables);
    this.problem = problem;
    this.changed.emit({ stored: false });
    return result;
  }

  async #catchUp(transaction: LedgerTransaction): Promise<void> {
    const revision = (await transaction.objectStore('meta').get('revision')) as string | undefined;
    if (revision === this.#revision) return;
    const load = async <Name extends Table>(table: Name): Promise<Map<string, Row<Name>>> => {
      const rows: Row<Name>[] = await transaction.objectStore(table).getAll();
      rows.sort((a, b) => a.order - b.order);
      this.#lastOrder = Math.max(this.#lastOrder, rows.at(-1)?.order ?? 0);
      return new Map(rows.map((row) => [row.id, row]));
    };
    const [chips, uploads, outbox, cancels] = await Promise.all([
      load('chips'),
      load('uploads'),
      load('outbox'),
      load('cancels'),
    ]);
    this.#tables = { chips, uploads, outbox, cancels };
    this.#unstored.dropUpdatesOfRemoved(this.#tables);
    this.#unstored.applyTo(this.#tables);
    this.#revision = revision;
    this.changed.emit({ stored: false });
  }
}
