import { Emitter } from '#protocol/emitter';
import { DEFAULT_ALLOWED_EXTENSIONS } from '#protocol/extensions';
import type { EngineDeps } from './deps';
import { KnownConversations, type StoredList } from './known-conversations';

type Stored = StoredList & { allowedExtensions: string };

/** What the server last said of itself, kept so that the app opens with it offline. */
export class ServerState {
  readonly changed = new Emitter();
  readonly conversations: KnownConversations;
  allowedExtensions = DEFAULT_ALLOWED_EXTENSIONS;

  constructor(private readonly deps: EngineDeps) {
    this.conversations = new KnownConversations(deps.connection);
    this.conversations.changed.on(() => this.#save());
    deps.connection.received.on((message) => {
      if (message.type !== 'policy') return;
      this.allowedExtensions = message.allowedExtensions;
      this.#save();
    });
  }

  /** To be called before connecting, so that it cannot replace what is newer. */
  async load(): Promise<void> {
    const { store } = this.deps.platform;
    const stored = await store.use((database) => database.get('meta', 'server')).catch(() => ({}));
    const { allowedExtensions, ...list } = (stored ?? {}) as Partial<Stored>;
    this.allowedExtensions = allowedExtensions ?? this.allowedExtensions;
    this.conversations.stored = { ...this.conversations.stored, ...list };
  }

  #save(): void {
    const stored: Stored = {
      ...this.conversations.stored,
      allowedExtensions: this.allowedExtensions,
    };
    this.changed.emit();
    // A cache: if storage refuses it, the app only opens with less while offline.
    this.deps.platform.store
      .use((database) => database.put('meta', stored, 'server'))
      .catch(() => undefined);
  }
}
