import { AWAITED_KEY } from './awaited';
import { joinDrafts } from './drafts';
import type { CancelRecord, ChipRecord, OutboxRecord, UploadRecord } from './records';
import type { Writing } from './transaction';
import type { UploadChanges } from './upload-groups';

export const TABLES = ['chips', 'uploads', 'outbox', 'cancels'] as const;
export type Table = (typeof TABLES)[number];
export type Row<Name extends Table> = {
  chips: ChipRecord;
  uploads: UploadRecord;
  outbox: OutboxRecord;
  cancels: CancelRecord;
}[Name];
/** Each table's rows by id, oldest first. */
export type Tables = { [Name in Table]: Map<string, Row<Name>> };

export const LEDGER_STORES = [...TABLES, 'meta', 'drafts'] as const;
export type LedgerTransaction = Writing<(typeof LEDGER_STORES)[number]>;

interface Write {
  table: Table;
  id: string;
  /** Absent for a removal. */
  row?: Row<Table>;
  /** Of a write that storage refused: the row as storage had it, if it did. */
  base?: Row<Table>;
}

interface DraftMove {
  from?: string;
  to?: string;
  text?: string;
}

/** The writes of one change to the ledger, collected so that they apply all or not at all. */
export class Edit {
  readonly #rows = new Map<string, Write>();
  readonly #drafts: DraftMove[] = [];
  #awaited?: string;

  get isEmpty(): boolean {
    return this.#rows.size === 0 && this.#drafts.length === 0 && !this.#awaited;
  }

  get uploads(): UploadChanges {
    const writes = [...this.#rows.values()].filter(({ table }) => table === 'uploads');
    return new Map(writes.map(({ id, row }) => [id, row as UploadRecord | undefined]));
  }

  touches(table: Table, id: string): boolean {
    return this.#rows.has(`${table}/${id}`);
  }

  put<Name extends Table>(table: Name, row: Row<Name>): void {
    this.#rows.set(`${table}/${row.id}`, { table, id: row.id, row });
  }

  remove(table: Table, id: string): void {
    this.#rows.set(`${table}/${id}`, { table, id });
  }

  /** Empties the draft `from`, and appends its text, or else `text`, to the draft `to`. */
  moveText(move: DraftMove): void {
    this.#drafts.push(move);
  }

  /** Stored with the message itself, as the app may be killed the moment that it is sent. */
  awaitAnswerIn(conversationId: string): void {
    this.#awaited = conversationId;
  }

  /** Takes on a later edit's rows. Its draft text is not kept: the composer rewrites that. */
  absorb(later: Edit, before: Tables): void {
    for (const [key, write] of later.#rows) {
      const earlier = this.#rows.get(key);
      const base = earlier ? earlier.base : before[write.table].get(write.id);
      this.#rows.set(key, { ...write, base });
    }
  }

  /** Else a write that storage takes late would undo what another tab has changed or removed since. */
  rebaseOn(stored: Tables): void {
    for (const [key, { table, id, row, base }] of this.#rows) {
      if (!base) continue;
      const theirs = stored[table].get(id);
      if (!theirs) this.#rows.delete(key);
      else this.#rows.set(key, { table, id, row: row && merge(base, row, theirs), base: theirs });
    }
  }

  applyTo(tables: Tables): void {
    for (const { table, id, row } of this.#rows.values()) {
      const rows: Map<string, Row<Table>> = tables[table];
      if (row) rows.set(id, row);
      else rows.delete(id);
    }
  }

  /** All but the uploads, which the ledger stores in groups. */
  async writeTo(transaction: LedgerTransaction): Promise<void> {
    await Promise.all(
      Array.from(this.#rows.values(), async ({ table, id, row }) => {
        if (table === 'uploads') return;
        const rows = transaction.objectStore(table);
        await (row ? rows.put(row) : rows.delete(id));
      }),
    );
    if (this.#awaited) await transaction.objectStore('meta').put(this.#awaited, AWAITED_KEY);
    const drafts = transaction.objectStore('drafts');
    for (const { from, to, text } of this.#drafts) {
      const moved = from === undefined ? text : await drafts.get(from);
      if (from !== undefined) await drafts.delete(from);
      if (to !== undefined && moved) await drafts.put(joinDrafts(await drafts.get(to), moved), to);
    }
  }
}

/** `theirs`, with the fields that only `ours` has changed. */
function merge<T extends object>(base: T, ours: T, theirs: T): T {
  const merged = { ...theirs };
  for (const field of Object.keys({ ...base, ...ours }) as (keyof T)[]) {
    if (ours[field] === base[field]) continue;
    if (JSON.stringify(theirs[field]) === JSON.stringify(base[field])) merged[field] = ours[field];
  }
  return merged;
}
