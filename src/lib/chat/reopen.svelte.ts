import { onMount, untrack } from 'svelte';
import { on } from 'svelte/events';
import { goto } from '$app/navigation';
import { useSession } from '$lib/session/session.svelte';
import { conversationUrl, NEW_CHAT_URL } from '$lib/session/urls';
import { readAwaited, writeAwaited } from '$lib/store/awaited';
import { NEW_CHAT_DRAFT, readDraft } from '$lib/store/drafts';
import { chipsInDraft } from '$lib/sync/view-queries';
import type { Chat } from './chat.svelte';

/**
 * An app that was closed with a message unsent opens on that conversation, so the answer needs no
 * tap. The outbox alone cannot say which: Background Sync may have emptied it since. Otherwise it
 * opens on the latest conversation that has a question or an unread answer, and so does one that was
 * put away on an empty chat.
 */
export function reopenAwaitedChat(chat: Chat): void {
  const session = useSession();
  const { store } = session;
  const isPlainLaunch = location.pathname + location.search === NEW_CHAT_URL;
  const awaited = $derived(chat.conversations.find(({ unsent }) => unsent > 0)?.id);
  const news = $derived(
    [
      ...chat.conversations.filter(({ activity }) => activity === 'asking'),
      ...chat.conversations.filter(({ unread }) => unread),
    ].map(({ id }) => id),
  );
  let hasLaunched = $state(false);
  /** A picker may be open, or a drop be read, with nothing in the draft yet. */
  let hasBegun = false;
  let isVisible = $state(true);
  /** Set from when the app is put away until the user next touches it. */
  let newsLeftBehind = $state.raw<string[]>();

  function isUntouched(): boolean {
    const hasChips = chipsInDraft(session.view, NEW_CHAT_DRAFT).length > 0;
    return !chat.id && !chat.draft.text && !hasChips;
  }

  async function withNews(): Promise<string | undefined> {
    const [navigation] = performance.getEntriesByType(
      'navigation',
    ) as PerformanceNavigationTiming[];
    if (navigation?.type === 'reload') return undefined;
    while (session.mayBeOnline && !session.view.isListCurrent) await session.sync.changed.next();
    return news[0];
  }

  async function reopen(): Promise<void> {
    const noted = await readAwaited(store);
    const draft = await readDraft(store, NEW_CHAT_DRAFT);
    if (!session.isLoaded) await session.sync.changed.next();
    const id = awaited ?? noted ?? (await withNews());
    if (!id || draft || hasBegun || !isUntouched()) return;
    await goto(conversationUrl(id), { replaceState: true });
  }

  onMount(async () => {
    if (isPlainLaunch) await reopen().catch(ignoreStorageFailure);
    hasLaunched = true;
  });

  // A phone mostly resumes the app, with no launch, and hears the news only once it has reconnected.
  $effect(() => {
    const id = isVisible && newsLeftBehind && news.find((each) => !newsLeftBehind?.includes(each));
    if (!id) return;
    newsLeftBehind = undefined;
    if (untrack(isUntouched)) void goto(conversationUrl(id));
  });
  $effect(() =>
    on(document, 'visibilitychange', () => {
      isVisible = document.visibilityState === 'visible';
      if (!isVisible) newsLeftBehind ??= news;
    }),
  );
  function noteUse(): void {
    hasBegun = true;
    newsLeftBehind = undefined;
  }
  for (const type of ['pointerdown', 'keydown', 'dragenter', 'paste', 'input']) {
    $effect(() => on(window, type, noteUse, { capture: true }));
  }

  $effect(() => {
    if (!hasLaunched || !session.isLoaded) return;
    writeAwaited(store, awaited).catch(ignoreStorageFailure);
  });
}

/** The sync worker shares this database, and reports its failure for the whole app. */
function ignoreStorageFailure(): void {}
