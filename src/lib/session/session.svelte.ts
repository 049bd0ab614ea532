import { createContext } from 'svelte';
import type { Unsubscribe } from '#protocol/emitter';
import { DEFAULT_ALLOWED_EXTENSIONS } from '#protocol/extensions';
import type { Notice } from '#protocol/notices';
import { Store } from '$lib/store/store';
import { SyncClient } from '$lib/sync/client';
import type { SyncCommands, SyncView } from '$lib/sync/view';

const BEFORE_LOADING: SyncView = {
  reachability: 'connecting',
  allowedExtensions: DEFAULT_ALLOWED_EXTENSIONS,
  conversations: [],
  hasOlderConversations: false,
  goneConversations: [],
  isListCurrent: false,
  chips: [],
  outbox: [],
};

/** What every feature stands on: the sync worker, seen reactively, and this device's database. */
export class Session {
  readonly sync = new SyncClient();
  readonly store = new Store();
  readonly commands: SyncCommands = this.sync.commands;

  #view = $state.raw(this.sync.view);

  /** Replaced whole on every change, so its parts can be posted and stored as they are. */
  readonly view: SyncView = $derived(this.#view ?? BEFORE_LOADING);
  /** False until the worker has read the local data. */
  readonly isLoaded: boolean = $derived(this.#view !== undefined);
  readonly isOnline: boolean = $derived(this.view.reachability === 'online');
  /** Worth a request: in the app's first moments the socket is not open yet. */
  readonly mayBeOnline: boolean = $derived(
    this.isOnline || this.view.reachability === 'connecting',
  );

  constructor() {
    this.sync.changed.on((view) => (this.#view = view));
  }

  onNotice(topic: Notice['topic'], listener: () => void): Unsubscribe {
    return this.sync.notices.on((notice) => {
      if (notice.topic === topic) listener();
    });
  }
}

export const [useSession, provideSession] = createContext<Session>();
