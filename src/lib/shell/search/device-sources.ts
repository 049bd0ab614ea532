// What this device can search with no server: the chats and files that it holds a copy of.
import { eventOf } from '#protocol/chat-events';
import type { LogEntry } from '#protocol/conversations';
import {
  ChatPassages,
  passagesOfDocument,
  passagesOfText,
  type Passage,
} from '#protocol/search/passages';
import type { ListedConversation } from '$lib/chat/conversation-list';
import { readLog } from '$lib/store/log-cache';
import type { Store } from '$lib/store/store';
import { readCopyIndex } from '$lib/store/workspace-cache';
import { listCachedFolders } from '$lib/store/workspace-folders';
import type { Files } from '$lib/workspace/model/files.svelte';
import { mediaOf } from '$lib/workspace/model/media';
import { pendingTextOf } from '$lib/workspace/model/overlay';
import { scannedSource, type ScannedSource } from './scan';

export async function chatsOnDevice(
  store: Store,
  conversations: ListedConversation[],
): Promise<ScannedSource[]> {
  const sources: ScannedSource[] = [];
  for (const { id, title, updatedAt } of conversations) {
    const passages = passagesOfLog(await readLog(store, id));
    sources.push(scannedSource({ key: id, name: title, changedAt: updatedAt }, passages));
  }
  return sources;
}

/** As the drawer shows them, so with the edits, moves and deletions that wait in the outbox. */
export async function filesOnDevice(files: Files): Promise<ScannedSource[]> {
  const { store } = files.session;
  const [folders, copies] = await Promise.all([listCachedFolders(store), readCopyIndex(store)]);
  await Promise.all(folders.map((folder) => files.listings.recall(folder)));
  const sources: ScannedSource[] = [];
  for (const { path, name, kind, pending } of [...files.folders.values()].flat()) {
    if (kind !== 'file' || pending?.type === 'delete') continue;
    const serverPath = files.serverPath(path);
    const edited = pendingTextOf(path, files.outbox.waiting);
    const copy = copies.get(serverPath);
    const passages =
      edited !== undefined || !copy
        ? passagesOfText(edited ?? '')
        : await passagesOfCopy(store, serverPath);
    sources.push(scannedSource({ key: path, name, changedAt: copy?.usedAt ?? 0 }, passages));
  }
  return sources;
}

function passagesOfLog(entries: LogEntry[]): Passage[] {
  const chat = new ChatPassages();
  let passages: Passage[] = [];
  for (const entry of entries) {
    const event = eventOf(entry);
    if (event.type === 'message' && event.startsOver) passages = [];
    if (event.type === 'message-withdrawn') {
      passages = passages.filter(({ messageId }) => messageId !== event.messageId);
    }
    passages.push(...chat.of(entry));
  }
  return passages;
}

async function passagesOfCopy(store: Store, path: string): Promise<Iterable<Passage>> {
  const media = mediaOf(path)?.kind;
  if (media === 'image') return [];
  // Not through `Copies`, for which a read counts as a use.
  const copy = await store.use((database) => database.get('files', path));
  if (copy?.preview?.kind === 'markdown') return passagesOfDocument(copy.preview.content);
  const text = copy?.preview?.kind === 'text' ? copy.preview : copy?.text;
  if (text) return passagesOfText(text.content);
  // A PDF that cannot be read here is still found by its name.
  return media === 'pdf' && copy?.bytes ? passagesOfPdf(copy.bytes).catch(() => []) : [];
}

async function passagesOfPdf(bytes: ArrayBuffer): Promise<Passage[]> {
  const task = (await import('$lib/workspace/viewer/pdf/document')).openPdf(bytes);
  try {
    const pdf = await task.promise;
    const passages: Passage[] = [];
    for (let page = 1; page <= pdf.numPages; page++) {
      const { items } = await (await pdf.getPage(page)).getTextContent();
      const runs = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : ''));
      for (const { text } of passagesOfText(runs.join(''))) passages.push({ text, page });
    }
    return passages;
  } finally {
    await task.destroy();
  }
}
