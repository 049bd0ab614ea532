import { Timer } from '#protocol/clock';
import { Emitter } from '#protocol/emitter';
import { handlingOf, type Problem } from '#protocol/errors';
import type { ServerMessage } from '#protocol/messages';
import type { Operation, Outcome } from '#protocol/operations';
import type { Edit } from '$lib/store/ledger-edit';
import type { OutboxRecord } from '$lib/store/records';
import { backoffMs } from '../backoff';
import type { EngineDeps } from '../deps';
import { attachmentsOf, chipsOfEntry, moveChips, removeChips } from '../uploads/chip-records';
import type { Applied } from '../view';
import { forgoMove } from './failed-move';
import { fillsIn, mustFollow, rebase } from './order';

/** A delete that was asked for online and goes out within this takes the folder as it is. */
const PROMPT_MS = 5000;

/** Sends waiting operations, one at a time, until the server applies or refuses each (C1, C5). */
export class Outbox {
  readonly applied = new Emitter<Applied>();
  readonly #setbacks = new Map<string, { failures: number; notBefore: number }>();
  readonly #retry: Timer;
  /** The entry on the wire, and what ends the wait for it: a reply, or nothing if the link is cut. */
  #awaited?: { id: string; resolve(reply?: ServerMessage): void };
  #isDraining = false;

  constructor(private readonly deps: EngineDeps) {
    const { connection, ledger, lease, platform, tabs } = deps;
    this.#retry = new Timer(platform.clock, () => void this.#drain());
    for (const event of [connection.opened, ledger.changed, lease.changed]) {
      event.on(() => void this.#drain());
    }
    tabs.heard.on((news) => news.type === 'applied' && this.#hearOf(news.applied));
    connection.closed.on(() => this.#awaited?.resolve());
    connection.received.on((message) => {
      if ('id' in message && message.id === this.#awaited?.id) this.#awaited?.resolve(message);
    });
  }

  stop(): void {
    this.#retry.clear();
  }

  async #drain(): Promise<void> {
    if (this.#isDraining) return;
    this.#isDraining = true;
    try {
      while (this.#next()) {
        // Stored first, so that no tab can cancel what the server may be about to apply.
        const entry = await this.deps.ledger.change((edit) => {
          const next = this.#next();
          if (next?.state === 'waiting') edit.put('outbox', { ...next, state: 'sending' });
          return next;
        });
        if (entry) await this.#send(entry);
      }
    } finally {
      this.#isDraining = false;
    }
  }

  #next(): OutboxRecord | undefined {
    const { connection, ledger, lease, platform } = this.deps;
    if (!connection.isOpen) return undefined;
    const held: OutboxRecord[] = [];
    for (const entry of ledger.rows('outbox').values()) {
      if (entry.state === 'refused') continue;
      const wait = (this.#setbacks.get(entry.id)?.notBefore ?? 0) - platform.clock.now();
      if (wait > 0) this.#retry.setIfIdle(wait);
      const isReady =
        wait <= 0 &&
        (lease.isHeld || !ledger.isStored('outbox', entry.id)) &&
        !held.some((earlier) => mustFollow(entry.operation, earlier.operation)) &&
        this.#complete(entry) !== undefined;
      if (isReady) return entry;
      held.push(entry);
    }
  }

  /** The operation as it goes out now, or nothing while it waits for its files. */
  #complete({ id, operation, createdAt }: OutboxRecord): Operation | undefined {
    const { ledger, platform } = this.deps;
    if (operation.type === 'delete') {
      const waited = Math.max(0, Math.round(platform.clock.now() - createdAt));
      if (operation.unseenMs === undefined && waited < PROMPT_MS) return operation;
      return { ...operation, unseenMs: (operation.unseenMs ?? 0) + waited };
    }
    if (operation.type !== 'send-message') return operation;
    const landed = attachmentsOf(ledger, chipsOfEntry(ledger, id));
    return landed && { ...operation, attachments: [...operation.attachments, ...landed] };
  }

  async #send(entry: OutboxRecord): Promise<void> {
    const { connection, lease } = this.deps;
    const { id } = entry;
    const operation = this.#complete(entry);
    if (!operation || !connection.isOpen) return;
    const reply = await new Promise<ServerMessage | undefined>((resolve) => {
      this.#awaited = { id, resolve };
      connection.send({ type: 'apply', id, operation, fence: lease.fence });
    });
    this.#awaited = undefined;
    if (reply?.type === 'applied') await this.#finish({ id, operation, outcome: reply.outcome });
    if (reply?.type === 'error')
      await this.#setBack(id, { code: reply.code, message: reply.message });
  }

  async #finish(applied: Applied): Promise<void> {
    const { ledger, tabs } = this.deps;
    this.#setbacks.delete(applied.id);
    // Told first, so that the page never sees an entry vanish without knowing why.
    this.applied.emit(applied);
    tabs.tell({ type: 'applied', applied });
    await ledger.change((edit) => this.#remove(edit, applied.id, applied.outcome));
  }

  #remove(edit: Edit, id: string, outcome: Outcome): void {
    const { ledger } = this.deps;
    const entry = ledger.rows('outbox').get(id);
    if (!entry) return;
    edit.remove('outbox', id);
    removeChips(ledger, edit, chipsOfEntry(ledger, id));
    const { operation, order } = entry;
    const earlier = [...ledger.rows('chips').values()].filter((chip) => chip.order < order);
    if (operation.type === 'move') moveChips(edit, earlier, operation);
    for (const other of ledger.rows('outbox').values()) {
      if (other.state === 'refused' && fillsIn(other.operation, operation))
        edit.remove('outbox', other.id);
    }
    this.#rebaseOn(edit, entry, outcome);
  }

  #rebaseOn(edit: Edit, done: OutboxRecord, outcome: Outcome): void {
    const queue = [...this.deps.ledger.rows('outbox').values()];
    const later = queue.filter(({ order }) => order > done.order);
    for (const rebased of rebase(done, outcome, later)) edit.put('outbox', rebased);
  }

  /** The tab that sent it cannot see what storage has refused of this one's. */
  #hearOf(applied: Applied): void {
    const { ledger } = this.deps;
    const done = ledger.rows('outbox').get(applied.id);
    this.applied.emit(applied);
    if (done) void ledger.change((edit) => this.#rebaseOn(edit, done, applied.outcome));
  }

  async #setBack(id: string, problem: Problem): Promise<void> {
    const { ledger, platform } = this.deps;
    const willRetry = handlingOf(problem.code) === 'retry';
    const failures = (this.#setbacks.get(id)?.failures ?? 0) + 1;
    const notBefore = platform.clock.now() + backoffMs(failures);
    if (willRetry) this.#setbacks.set(id, { failures, notBefore });
    if (problem.code === 'superseded') return;
    await ledger.change((edit) => {
      const entry = ledger.rows('outbox').get(id);
      if (!entry || entry.state === 'refused') return;
      if (willRetry) return edit.put('outbox', { ...entry, problem });
      const queue = [...ledger.rows('outbox').values()].filter(({ state }) => state !== 'refused');
      const isFilledIn = queue.some(({ operation }) => fillsIn(entry.operation, operation));
      if (isFilledIn) return edit.remove('outbox', id);
      forgoMove(ledger, edit, entry);
      // If it is tried again, that is after the work behind it, and so on the version that made.
      const order = entry.operation.type === 'move' ? ledger.nextOrder() : entry.order;
      edit.put('outbox', { ...entry, order, problem, state: 'refused' });
    });
  }
}
