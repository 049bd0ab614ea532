import type { ListPosition, LogEntry } from '#protocol/conversations';
import type { Unsubscribe } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import { KiB, LIMITS } from '#protocol/limits';
import type { ServerMessage } from '#protocol/messages';
import { lastRestore } from '../../storage/restored';
import type { Peer, SyncDeps } from './peer';

const PAGE_ENTRIES = 200;
/** Short enough that a slow link does not seem silent while it carries one. */
const PAGE_CHARS = 64 * KiB;

interface Cursor {
  /** The last entry sent that the client stores. */
  lasting: number;
  /** The last transient entry sent. A queued message can come after some that were not. */
  streamed: number;
  isAnswered: boolean;
}

/**
 * Sends one client the list of conversations and the logs that it follows (C3). It reads a page
 * only once the last has left, so a slow client costs a cursor and no queue.
 */
export class ChatFeed {
  readonly #cursors = new Map<string, Cursor>();
  readonly #behind = new Set<string>();
  readonly #subscriptions: Unsubscribe[];
  #isListStale = true;
  #isSending = false;

  /** @param listVersion What the client has, if anything. */
  constructor(
    private readonly deps: Pick<SyncDeps, 'agent' | 'log' | 'settings'>,
    private readonly peer: Peer,
    private listVersion = '',
  ) {
    this.#subscriptions = [
      deps.agent.appended.on(({ conversationId }) => this.#wake(conversationId)),
      deps.agent.conversations.changed.on(() => {
        this.#isListStale = true;
        this.#wake();
      }),
    ];
    this.#wake();
  }

  follow(conversationId: string, after: number): void {
    if (this.#cursors.size >= LIMITS.follows && !this.#cursors.has(conversationId)) {
      throw new HoldallError(
        'too-large',
        `At most ${LIMITS.follows} chats can be followed at once`,
      );
    }
    this.#cursors.set(conversationId, { lasting: after, streamed: 0, isAnswered: false });
    this.#wake(conversationId);
  }

  unfollow(conversationId: string): void {
    this.#cursors.delete(conversationId);
    this.#behind.delete(conversationId);
  }

  sendOlder(before: ListPosition): Promise<void> {
    const page = this.deps.agent.conversations.page(before);
    return this.peer.send({ type: 'older-conversations', ...page });
  }

  lookUp(ids: string[]): Promise<void> {
    const found = this.deps.agent.conversations.lookUp(ids);
    return this.peer.send({ type: 'conversation-changes', ...found });
  }

  close(): void {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    this.#cursors.clear();
    this.#isListStale = false;
  }

  #wake(conversationId = ''): void {
    if (this.#cursors.has(conversationId)) this.#behind.add(conversationId);
    if (this.#isSending) return;
    this.#isSending = true;
    // Not at once: whoever woke us may be in the middle of a change.
    Promise.resolve()
      .then(() => this.#catchUp())
      .catch((err: unknown) => {
        this.deps.log.error({ err }, 'A conversation could not be read');
        this.peer.close();
      });
  }

  async #catchUp(): Promise<void> {
    while (this.#isListStale || this.#behind.size > 0) {
      if (this.#isListStale) {
        this.#isListStale = false;
        await this.peer.send(this.#newsOfList());
      }
      const [conversationId = ''] = this.#behind;
      this.#behind.delete(conversationId);
      await this.#sendPage(conversationId);
    }
    this.#isSending = false;
  }

  #newsOfList(): ServerMessage {
    const list = this.deps.agent.conversations;
    const changes = list.changesSince(this.listVersion);
    const version = (this.listVersion = list.version);
    if (changes) return { type: 'conversation-changes', version, ...changes };
    const restoredAt = lastRestore(this.deps.settings).get()?.at;
    return { type: 'conversations', version, restoredAt, ...list.page() };
  }

  async #sendPage(conversationId: string): Promise<void> {
    const cursor = this.#cursors.get(conversationId);
    if (!cursor) return;
    const { lasting: after, streamed } = cursor;
    const entries = pageOf(this.deps.agent.read(conversationId, after, PAGE_ENTRIES, streamed));
    if (entries.length === 0 && cursor.isAnswered) return;
    const isFirst = !cursor.isAnswered || undefined;
    cursor.isAnswered = true;
    for (const { seq, transient } of entries) cursor[transient ? 'streamed' : 'lasting'] = seq;
    this.#behind.add(conversationId);
    await this.peer.send({ type: 'entries', conversationId, after, entries, isFirst });
  }
}

function pageOf(entries: LogEntry[]): LogEntry[] {
  let chars = 0;
  const last = entries.findIndex((entry) => (chars += JSON.stringify(entry).length) >= PAGE_CHARS);
  return last < 0 ? entries : entries.slice(0, last + 1);
}
