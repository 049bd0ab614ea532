import { newId } from '#protocol/schema';
import type { Store } from './store';
import { transact } from './transaction';

/** A conversation's draft has the conversation's id. This one is for a chat not yet started. */
export const NEW_CHAT_DRAFT = 'new';

const EDIT_PREFIX = 'edit-';
const ASIDE_PREFIX = 'aside:';
const PROJECT_PREFIX = 'project:';
const SHARED_KEY = 'shared-text';

/** Each project has a new chat of its own, so that nothing typed for one client goes to another. */
export function newChatDraftId(projectId?: string): string {
  return projectId ? PROJECT_PREFIX + projectId : NEW_CHAT_DRAFT;
}

export function projectOfNewChat(draftId: string): string | undefined {
  return draftId.startsWith(PROJECT_PREFIX) ? draftId.slice(PROJECT_PREFIX.length) : undefined;
}

/** For a new chat's draft that makes way for another. */
export function asideDraftId(): string {
  return ASIDE_PREFIX + newId();
}

export function isAside(draftId: string): boolean {
  return draftId.startsWith(ASIDE_PREFIX);
}

/** The draft of an edit to a message that was sent. */
export function editDraftId(messageId: string): string {
  return EDIT_PREFIX + messageId;
}

export async function readEditDrafts(store: Store): Promise<[messageId: string, text: string][]> {
  const edits = (await readAll(store)).filter(([id]) => id.startsWith(EDIT_PREFIX));
  return edits.map(([id, text]) => [id.slice(EDIT_PREFIX.length), text]);
}

export async function readChatDrafts(store: Store): Promise<Map<string, string>> {
  return new Map((await readAll(store)).filter(([id]) => !id.startsWith(EDIT_PREFIX)));
}

function readAll(store: Store): Promise<[id: string, text: string][]> {
  return store.use(async (database) => {
    const drafts = database.transaction('drafts').store;
    const [ids, texts] = await Promise.all([drafts.getAllKeys(), drafts.getAll()]);
    return ids.map((id, at) => [id, texts[at] ?? '']);
  });
}

/** Notes that the new chat's text, as it is now, came from shares alone. */
export async function markAsShared(store: Store): Promise<void> {
  const text = await readDraft(store, NEW_CHAT_DRAFT);
  await store.use((database) => database.put('meta', text, SHARED_KEY));
}

/** Whether the user has typed in the new chat's draft since the last share. */
export async function hasTypedText(store: Store): Promise<boolean> {
  const text = await readDraft(store, NEW_CHAT_DRAFT);
  return text !== '' && text !== (await store.use((database) => database.get('meta', SHARED_KEY)));
}

export async function readDraft(store: Store, draftId: string): Promise<string> {
  return (await store.use((database) => database.get('drafts', draftId))) ?? '';
}

export function writeDraft(store: Store, draftId: string, text: string): Promise<void> {
  return transact(store, ['drafts'], async (writing) => {
    const drafts = writing.objectStore('drafts');
    await (text ? drafts.put(text, draftId) : drafts.delete(draftId));
  });
}

export function joinDrafts(first: string | undefined, second: string | undefined): string {
  return [first, second].filter(Boolean).join('\n');
}
