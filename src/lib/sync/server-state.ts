import type { Conversation } from '#protocol/conversations';
import { Emitter } from '#protocol/emitter';
import { DEFAULT_ALLOWED_EXTENSIONS } from '#protocol/extensions';
import type { EngineDeps } from './deps';

interface Known {
  allowedExtensions: string;
  conversations: Conversation[];
}

/** What the server last said of itself, kept so that the app opens with it offline. */
export class ServerState {
  readonly changed = new Emitter();
  known: Known = { allowedExtensions: DEFAULT_ALLOWED_EXTENSIONS, conversations: [] };

  constructor(private readonly deps: EngineDeps) {
    deps.connection.received.on((message) => {
      if (message.type === 'policy') this.#learn({ allowedExtensions: message.allowedExtensions });
      if (message.type === 'conversations') this.#learn({ conversations: message.conversations });
    });
  }

  /** To be called before connecting, so that it cannot replace what is newer. */
  async load(): Promise<void> {
    const { store } = this.deps.platform;
    const stored = await store.use((database) => database.get('meta', 'server')).catch(() => ({}));
    this.known = { ...this.known, ...(stored as Partial<Known> | undefined) };
  }

  #learn(news: Partial<Known>): void {
    this.known = { ...this.known, ...news };
    this.changed.emit();
    // A cache: if storage refuses it, the app only opens with less while offline.
    this.deps.platform.store
      .use((database) => database.put('meta', this.known, 'server'))
      .catch(() => undefined);
  }
}
