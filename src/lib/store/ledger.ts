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
import type { UploadGroup } from './records';
import type { Store } from './store';
import { transact } from './transaction';
import { UploadGroups } from './upload-groups';

export interface ChangeOptions {
  /** Fail, and change nothing, rather than go on in memory when storage refuses. */
  mustStore?: boolean;
  durability?: IDBTransactionDurability;
}

/** For a change that promises the user nothing. Any other is on the disk before it shows (U2). */
export const RELAXED: ChangeOptions = { durability: 'relaxed' };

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
  #groups = new UploadGroups();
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
    return this.change(() => undefined, RELAXED);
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
    durability: IDBTransactionDurability = 'strict',
  ): Promise<T> {
    const revision = `${this.tabId}/${++this.#writes}`;
    const { edit, result, stored, uploads, groups } = await transact(
      this.store,
      LEDGER_STORES,
      async (transaction) => {
        await this.#catchUp(transaction);
        const edit = new Edit();
        const result = decide(edit);
        const stored = !edit.isEmpty || !this.#unstored.isEmpty;
        const uploads = new Map([...this.#unstored.uploads, ...edit.uploads]);
        const groups = this.#groups.after(uploads);
        if (stored) {
          await writeGroups(transaction, groups);
          await this.#unstored.writeTo(transaction);
          await edit.writeTo(transaction);
          await transaction.objectStore('meta').put(revision, 'revision');
        }
        return { edit, result, stored, uploads, groups };
      },
      this.#unstored.isEmpty ? durability : 'strict',
    );
    this.#groups.noteStored(groups, uploads);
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
    const [chips, uploads, outbox, cancels] = await Promise.all([
      transaction.objectStore('chips').getAll(),
      transaction.objectStore('uploads').getAll(),
      transaction.objectStore('outbox').getAll(),
      transaction.objectStore('cancels').getAll(),
    ]);
    const tableOf = <T extends Row<Table>>(rows: T[]): Map<string, T> => {
      rows.sort((a, b) => a.order - b.order);
      this.#lastOrder = Math.max(this.#lastOrder, rows.at(-1)?.order ?? 0);
      return new Map(rows.map((row) => [row.id, row]));
    };
    this.#groups = new UploadGroups(uploads);
    this.#tables = {
      chips: tableOf(chips),
      uploads: tableOf(this.#groups.rows),
      outbox: tableOf(outbox),
      cancels: tableOf(cancels),
    };
    this.#unstored.rebaseOn(this.#tables);
    this.#unstored.applyTo(this.#tables);
    this.#revision = revision;
    this.changed.emit({ stored: false });
  }
}

function writeGroups(transaction: LedgerTransaction, groups: UploadGroup[]): Promise<unknown> {
  const stored = transaction.objectStore('uploads');
  return Promise.all(
    groups.map(async (group) =>
      group.rows.length > 0 ? stored.put(group) : stored.delete(group.id),
    ),
  );
}
