import { connectionFor, placeOf, type ChatModel, type ModelConnection } from '#protocol/model';
import { Remote } from '$lib/session/remote.svelte';
import { useSession } from '$lib/session/session.svelte';

interface Place {
  readonly id: string | undefined;
  readonly draftId: string;
  readonly listing: ChatModel | undefined;
}

/** Which model answers in the chat on screen. A pick reaches the server with the next request. */
export class ModelChoice {
  readonly #session = useSession();
  readonly #offered = new Remote<ModelConnection[]>('/api/models', 'settings');
  /** By draft id. */
  readonly #picks = $state<Record<string, string | undefined>>({});

  constructor(private readonly chat: Place) {}

  /** The default comes first. Absent until the server has been reached. */
  get connections(): ModelConnection[] | undefined {
    return this.#offered.value;
  }

  /** Absent where there is none, or the chat's own was removed or given another address. */
  get current(): ModelConnection | undefined {
    const connectionId = this.#picks[this.chat.draftId] ?? this.#inOutbox();
    const kept = connectionId ? { connectionId } : this.chat.listing;
    return connectionFor(kept ?? {}, this.connections ?? []);
  }

  pick(connectionId: string): void {
    this.#picks[this.chat.draftId] = connectionId;
  }

  /** Makes a request with the pick, if there is one. It is kept for the next should this fail. */
  async carry(request: (connectionId?: string) => Promise<unknown>): Promise<void> {
    const { draftId } = this.chat;
    const pick = this.#picks[draftId];
    await request(pick);
    if (this.#picks[draftId] === pick) delete this.#picks[draftId];
  }

  /** Tells a connection from every other, even one to the same model with another key. */
  labelOf(connection: ModelConnection): string {
    const label = (each: ModelConnection): string => `${each.model} · ${placeOf(each)}`;
    const duplicates = this.connections?.filter((each) => label(each) === label(connection)) ?? [];
    return (
      label(connection) + (duplicates.length > 1 ? ` (${duplicates.indexOf(connection) + 1})` : '')
    );
  }

  #inOutbox(): string | undefined {
    return this.#session.view.outbox
      .map(({ operation: sent }) =>
        sent.type === 'send-message' && sent.conversationId === this.chat.id
          ? sent.connectionId
          : undefined,
      )
      .findLast(Boolean);
  }
}
