import type { Store } from './store';

/** A conversation's draft has the conversation's id. This one is for a chat not yet started. */
export const NEW_CHAT_DRAFT = 'new';

const EDIT_PREFIX = 'edit-';

/** The draft of an edit to a message that was sent. */
export function editDraftId(messageId: string): string {
  return EDIT_PREFIX + messageId;
}

export function readEditDrafts(store: Store): Promise<[messageId: string, text: string][]> {
  return store.use(async (database) => {
    const range = IDBKeyRange.bound(EDIT_PREFIX, `${EDIT_PREFIX}\uffff`);
    const drafts = database.transaction('drafts').store;
    const [ids, texts] = await Promise.all([drafts.getAllKeys(range), drafts.getAll(range)]);
    return ids.map((id, at) => [id.slice(EDIT_PREFIX.length), texts[at] ?? '']);
  });
}

export async function readDraft(store: Store, draftId: string): Promise<string> {
  return (await store.use((database) => database.get('drafts', draftId))) ?? '';
}

export function writeDraft(store: Store, draftId: string, text: string): Promise<void> {
  return store.use(async (database) => {
    await (text ? database.put('drafts', text, draftId) : database.delete('drafts', draftId));
  });
}

export function joinDrafts(first: string | undefined, second: string | undefined): string {
  return [first, second].filter(Boolean).join('\n');
}
