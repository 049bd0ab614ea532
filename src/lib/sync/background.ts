// The sync engine as the service worker borrows it, with no page open.
import { HoldallError } from '#protocol/errors';
import { asideDraftId, hasTypedText, markAsShared, NEW_CHAT_DRAFT } from '$lib/store/drafts';
import { browserPlatform } from './browser-platform';
import { SyncEngine } from './engine';
import type { Refused } from './view';
import { chipsInDraft, hasSendableWork } from './view-queries';

/** Adds a share to the new chat's draft. It is stored whole, or else not at all. */
export function storeShare({ text, files }: { text: string; files: File[] }): Promise<Refused[]> {
  return withEngine(async (engine) => {
    const { store } = engine.deps.platform;
    // Shares in a row make one message. What the user had begun is about something else.
    const hasOwnFiles = chipsInDraft(engine.view(), NEW_CHAT_DRAFT).some(({ held }) => !held);
    if (hasOwnFiles || (await hasTypedText(store))) {
      await engine.chips.moveDraft(NEW_CHAT_DRAFT, asideDraftId());
    }
    const { chipIds, refused, saving } = await engine.chips.add(
      files.map((file) => ({ path: file.name.replaceAll('/', '_'), file })),
      { place: { in: 'draft', draftId: NEW_CHAT_DRAFT }, held: true },
    );
    await saving;
    try {
      const chips = engine.view().chips.filter(({ id }) => chipIds.includes(id));
      if (chips.some(({ copy }) => copy !== 'saved')) {
        throw new HoldallError('storage-refused', 'This device has no room for the shared files');
      }
      await engine.deps.ledger.change((edit) => edit.moveText({ to: NEW_CHAT_DRAFT, text }), {
        mustStore: true,
      });
      await markAsShared(store).catch(() => undefined);
      return refused;
    } catch (error) {
      for (const id of chipIds) await engine.chips.remove(id);
      throw error;
    }
  });
}

/** Sends what waits. Rejects if the server is out of reach, so that the browser tries again later. */
export function drainQueue(): Promise<void> {
  return withEngine(async (engine) => {
    if (hasWork(engine)) engine.startSending();
    while (hasWork(engine)) {
      const { reachability } = engine.view();
      if (reachability !== 'online' && reachability !== 'connecting') {
        throw new HoldallError('unreachable', `Work is left, but the app is ${reachability}`);
      }
      await engine.changed.next();
    }
  });
}

function hasWork(engine: SyncEngine): boolean {
  return engine.deps.ledger.rows('cancels').size > 0 || hasSendableWork(engine.view());
}

async function withEngine<T>(work: (engine: SyncEngine) => Promise<T>): Promise<T> {
  const engine = await SyncEngine.open(browserPlatform());
  try {
    return await work(engine);
  } finally {
    engine.stop();
  }
}
