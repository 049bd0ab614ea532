// Editor text that is not saved yet. It is unsent work, so clearing the cache leaves it alone.
import type { Store } from './store';
import { transact } from './transaction';

/** Text in the editor that is not saved yet, and what it started from. */
export interface UnsavedEdit {
  id: string;
  /** Where its file was last seen. */
  path: string;
  text: string;
  base: { text: string; version: string | null };
  typedAt: number;
  /** The outbox entries that save its earlier states. */
  saves: string[];
  /** Its file was seen to go, so another under that name is not its file. */
  isOrphan?: boolean;
}

/** Gives the edit itself to leave it as it is. */
export type Revision = (edit: UnsavedEdit) => UnsavedEdit;

const PREFIX = 'workspace-edit:';

/** Applies `revise` to every edit in one transaction, and gives them all, the latest first. */
export function reviseEdits(store: Store, revise: Revision): Promise<UnsavedEdit[]> {
  return transact(store, ['meta'], async (transaction) => {
    const meta = transaction.objectStore('meta');
    const edits: UnsavedEdit[] = [];
    for (const key of await meta.getAllKeys(IDBKeyRange.bound(PREFIX, `${PREFIX}\uffff`))) {
      const edit = (await meta.get(key)) as UnsavedEdit;
      const revised = revise(edit);
      if (revised !== edit) await meta.put(revised, key);
      edits.push(revised);
    }
    return edits.sort((a, b) => b.typedAt - a.typedAt);
  });
}

export async function writeEdit(store: Store, edit: UnsavedEdit): Promise<void> {
  await store.use((database) => database.put('meta', edit, PREFIX + edit.id));
}

export function dropEdit(store: Store, id: string): Promise<void> {
  return store.use((database) => database.delete('meta', PREFIX + id));
}
