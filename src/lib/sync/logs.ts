import type { ConversationChanges, LogEntry } from '#protocol/conversations';
import type { Unsubscribe } from '#protocol/emitter';
import type { SyncMessage } from '#protocol/messages';
import { extendLog, forgetLog, lastCachedSeq, lastCachedSeqs, readLog } from '$lib/store/log-cache';
import { idsIn } from '$lib/store/transaction';
import type { EngineDeps } from './deps';
import type { KnownConversations } from './known-conversations';

/** The latest conversations are kept current unopened, so that they are there offline. */
const KEPT_CURRENT = 10;

type Deliver = (entries: LogEntry[]) => void;

/** A place in a log. A new socket asks again from the last lasting entry, and repeats are dropped. */
class Cursor {
  /** The last transient entry. Unset until an answer has brought those that stand from their start. */
  #streamed?: number;

  constructor(
    public lasting: number,
    readonly deliver?: Deliver,
  ) {}

  rewind(seq: number): void {
    if (seq < this.lasting) this.#streamed = this.lasting = seq;
  }

  /** Moves past the entries, and gives those not seen before. */
  advance({ after, entries, isFirst }: SyncMessage<'entries'>): LogEntry[] {
    // These answer an earlier `follow` from further on. Ours is still to be answered.
    if (after > this.lasting) return [];
    if (isFirst) this.#streamed ??= 0;
    return entries.filter(({ seq, transient }) => {
      if (seq <= (transient ? (this.#streamed ?? Infinity) : this.lasting)) return false;
      if (transient) this.#streamed = seq;
      else this.lasting = seq;
      return true;
    });
  }
}

/** Follows conversation logs (C3): from the cache first, then live, each entry once. */
export class Logs {
  readonly #cursors = new Map<string, Set<Cursor>>();
  readonly #keptCurrent = new Map<string, Unsubscribe>();
  /** Taken before the server lists its logs, so that none can be ahead by having grown since. */
  #reached?: Promise<Map<string, number>>;

  constructor(
    private readonly deps: EngineDeps,
    private readonly list: KnownConversations,
  ) {
    const { connection } = deps;
    connection.opened.on(() => {
      this.#reached = this.#measure();
      for (const conversationId of this.#cursors.keys()) this.#request(conversationId);
    });
    connection.received.on((message) => {
      if (message.type === 'entries') this.#receive(message);
    });
    list.forgetLogs = () => this.#forgetAll();
    list.heard.on((news) => {
      this.#keepLatestCurrent();
      this.#prune(news).catch(() => undefined);
      if (news.isFresh) void this.#lookUpOlder();
    });
  }

  /** Without `deliver`, only the cache is filled. */
  follow(conversationId: string, deliver?: Deliver): Unsubscribe {
    let cursor: Cursor | undefined;
    let isWanted = true;
    void this.#startOf(conversationId, deliver).then((start) => {
      if (!isWanted) return;
      cursor = start;
      this.#cursors.set(
        conversationId,
        (this.#cursors.get(conversationId) ?? new Set()).add(start),
      );
      this.#request(conversationId);
      this.list.lookUp([conversationId]);
    });
    return () => {
      isWanted = false;
      const cursors = this.#cursors.get(conversationId);
      if (!cursor || !cursors?.delete(cursor) || cursors.size > 0) return;
      this.#cursors.delete(conversationId);
      this.deps.connection.send({ type: 'unfollow', conversationId });
    };
  }

  async #startOf(conversationId: string, deliver?: Deliver): Promise<Cursor> {
    const { store } = this.deps.platform;
    if (!deliver) return new Cursor(await lastCachedSeq(store, conversationId).catch(() => 0));
    const cached = await readLog(store, conversationId).catch(() => []);
    deliver(cached);
    return new Cursor(cached.at(-1)?.seq ?? 0, deliver);
  }

  #request(conversationId: string): void {
    const cursors = [...(this.#cursors.get(conversationId) ?? [])];
    const after = Math.min(...cursors.map(({ lasting }) => lasting));
    this.deps.connection.send({ type: 'follow', conversationId, after });
  }

  #receive(message: SyncMessage<'entries'>): void {
    const { conversationId, after, entries } = message;
    for (const cursor of this.#cursors.get(conversationId) ?? []) {
      const fresh = cursor.advance(message);
      if (fresh.length > 0) cursor.deliver?.(fresh);
    }
    const lasting = entries.filter(({ transient }) => !transient);
    if (lasting.length === 0) return;
    extendLog(this.deps.platform.store, conversationId, after, lasting).catch(() => undefined);
  }

  #keepLatestCurrent(): void {
    const { conversations } = this.list.stored;
    const listed = conversations.filter(({ quiet }) => !quiet);
    const latest = new Set(listed.slice(0, KEPT_CURRENT).map(({ id }) => id));
    for (const [id, stop] of this.#keptCurrent) {
      if (latest.has(id)) continue;
      stop();
      this.#keptCurrent.delete(id);
    }
    for (const id of latest) {
      if (!this.#keptCurrent.has(id)) this.#keptCurrent.set(id, this.follow(id));
    }
  }

  /** How far this device has each log, in its cache or in an open chat. */
  async #measure(): Promise<Map<string, number>> {
    const { store } = this.deps.platform;
    const reached = new Map<string, number>();
    for (const [id, cursors] of this.#cursors) {
      reached.set(id, Math.max(...[...cursors].map(({ lasting }) => lasting)));
    }
    for (const [id, seq] of await lastCachedSeqs(store).catch(() => [])) {
      reached.set(id, Math.max(seq, reached.get(id) ?? 0));
    }
    return reached;
  }

  /** Forgets deleted conversations, and logs that are ahead of a server put back by hand. */
  async #prune({ conversations, gone }: ConversationChanges): Promise<void> {
    const { store } = this.deps.platform;
    const [reached] = await Promise.all([this.#reached, ...gone.map((id) => forgetLog(store, id))]);
    for (const { id, lastSeq } of [...conversations, ...gone.map((id) => ({ id, lastSeq: 0 }))]) {
      const seq = reached?.get(id) ?? 0;
      reached?.delete(id);
      if (seq <= lastSeq) continue;
      await forgetLog(store, id);
      // What an open chat shows cannot be taken back, but it must not miss what comes next.
      for (const cursor of this.#cursors.get(id) ?? []) cursor.rewind(cursor.deliver ? lastSeq : 0);
      if (this.#cursors.has(id)) this.#request(id);
    }
  }

  /** An open chat follows anew by itself, as it must also take back what it shows. */
  async #forgetAll(): Promise<void> {
    for (const stop of this.#keptCurrent.values()) stop();
    this.#keptCurrent.clear();
    await this.deps.platform.store.use((database) => database.clear('log'));
    this.#keepLatestCurrent();
  }

  /** The first page leaves out older conversations that are open or cached here. */
  async #lookUpOlder(): Promise<void> {
    const cached = await idsIn(this.deps.platform.store, 'log').catch(() => []);
    this.list.lookUp([...new Set([...this.#cursors.keys(), ...cached])]);
  }
}
