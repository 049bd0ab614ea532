import type { Store } from './store';

/** A conversation's draft has the conversation's id. This one is for a chat not yet started. */
export const NEW_CHAT_DRAFT = 'new';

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
