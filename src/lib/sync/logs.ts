import type { Conversation, LogEntry } from '#protocol/conversations';
import type { Unsubscribe } from '#protocol/emitter';
import type { Message } from '#protocol/messages';
import { extendLog, forgetLog, lastCachedSeq, readLog } from '$lib/store/log-cache';
import { idsIn } from '$lib/store/transaction';
import type { Context } from './context';

/** The latest conversations are kept current unopened, so that they are there offline. */
const KEPT_CURRENT = 10;

type Deliver = (entries: LogEntry[]) => void;

/** A place in a log. A new socket asks again from the last lasting entry, and repeats are dropped. */
class Cursor {
  #last: number;

  constructor(
    public lasting: number,
    readonly deliver?: Deliver,
  ) {
    this.#last = lasting;
  }

  /** Moves past the entries, and gives those not seen before. */
  advance({ after, entries }: Message<'entries'>): LogEntry[] {
    // These answer an earlier `follow` from further on. Ours is still to be answered.
    if (after > this.lasting) return [];
    return entries.filter(({ seq, transient }) => {
      if (seq <= (transient ? this.#last : this.lasting)) return false;
      this.#last = seq;
      if (!transient) this.lasting = seq;
      return true;
    });
  }
}

/** Follows conversation logs (C3): from the cache first, then live, each entry once. */
export class Logs {
  readonly #cursors = new Map<string, Set<Cursor>>();
  readonly #keptCurrent = new Map<string, Unsubscribe>();
  #isFirstList = true;

  constructor(private readonly context: Context) {
    const { connection } = context;
    connection.opened.on(() => {
      this.#isFirstList = true;
      for (const conversationId of this.#cursors.keys()) this.#request(conversationId);
    });
    connection.received.on((message) => {
      if (message.type === 'entries') this.#receive(message);
      if (message.type === 'conversations') this.#track(message.conversations);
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
    });
    return () => {
      isWanted = false;
      const cursors = this.#cursors.get(conversationId);
      if (!cursor || !cursors?.delete(cursor) || cursors.size > 0) return;
      this.#cursors.delete(conversationId);
      this.context.connection.send({ type: 'unfollow', conversationId });
    };
  }

  async #startOf(conversationId: string, deliver?: Deliver): Promise<Cursor> {
    const { store } = this.context.platform;
    if (!deliver) return new Cursor(await lastCachedSeq(store, conversationId).catch(() => 0));
    const cached = await readLog(store, conversationId).catch(() => []);
    deliver(cached);
    return new Cursor(cached.at(-1)?.seq ?? 0, deliver);
  }

  #request(conversationId: string): void {
    const cursors = [...(this.#cursors.get(conversationId) ?? [])];
    const after = Math.min(...cursors.map(({ lasting }) => lasting));
    this.context.connection.send({ type: 'follow', conversationId, after });
  }

  #receive(message: Message<'entries'>): void {
    const { conversationId, after, entries } = message;
    for (const cursor of this.#cursors.get(conversationId) ?? []) {
      const fresh = cursor.advance(message);
      if (fresh.length > 0) cursor.deliver?.(fresh);
    }
    const lasting = entries.filter(({ transient }) => !transient);
    if (lasting.length === 0) return;
    extendLog(this.context.platform.store, conversationId, after, lasting).catch(() => undefined);
  }

  #track(conversations: Conversation[]): void {
    const latest = new Set(conversations.slice(0, KEPT_CURRENT).map(({ id }) => id));
    let hasDropped = false;
    for (const [id, stop] of this.#keptCurrent) {
      if (latest.has(id)) continue;
      stop();
      this.#keptCurrent.delete(id);
      hasDropped = true;
    }
    for (const id of latest) {
      if (!this.#keptCurrent.has(id)) this.#keptCurrent.set(id, this.follow(id));
    }
    const isFirstList = this.#isFirstList;
    this.#isFirstList = false;
    if (isFirstList || hasDropped) this.#prune(conversations, isFirstList).catch(() => undefined);
  }

  /** Forgets deleted conversations, and logs that are ahead of a server restored from a backup. */
  async #prune(conversations: Conversation[], checkLengths: boolean): Promise<void> {
    const { store } = this.context.platform;
    const lastSeqs = new Map(conversations.map(({ id, lastSeq }) => [id, lastSeq]));
    const isAhead = (id: string): boolean =>
      checkLengths &&
      [...(this.#cursors.get(id) ?? [])].some(({ lasting }) => lasting > (lastSeqs.get(id) ?? 0));
    const ahead = [...this.#cursors.keys()].filter(isAhead);
    for (const id of await idsIn(store, 'log')) {
      if (!lastSeqs.has(id) || ahead.includes(id)) await forgetLog(store, id);
    }
  }
}
