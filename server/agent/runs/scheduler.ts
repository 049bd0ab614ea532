import type { Logger } from 'pino';
import { Emitter } from '#protocol/emitter';
import type { StoredMessage } from '../conversations/message-table';
import type { Records } from '../conversations/records';
import { Halt, type Assignment, type Runner } from './runner';

interface Active {
  message: StoredMessage;
  controller: AbortController;
  ended: Promise<void>;
  /** Set by whoever waits to change the conversation before the queue moves on. */
  holdsQueue: boolean;
}

const AFTER_WRITE_FAILURE_MS = 10_000;

/** One run at a time in each conversation, and its queued messages in order. */
export class Scheduler {
  /** With the id of the conversation in which a run started or ended. */
  readonly changed = new Emitter<string>();
  readonly #active = new Map<string, Active>();
  #isClosed = false;

  constructor(
    private readonly runner: Runner,
    private readonly records: Pick<Records, 'messages' | 'runs'>,
    private readonly logger: Logger,
  ) {}

  isActive(conversationId?: string): boolean {
    return conversationId === undefined ? this.#active.size > 0 : this.#active.has(conversationId);
  }

  /** The messages that are being answered. */
  answering(): StoredMessage[] {
    return Array.from(this.#active.values(), ({ message }) => message);
  }

  /** Starts the next queued message, unless a run is active, or a question waits for its answer. */
  advance(conversationId: string): void {
    if (this.#isClosed || this.isActive(conversationId)) return;
    const message = this.records.messages.nextQueued(conversationId);
    const mustWait = this.awaitsAnswer(conversationId) && !message?.steer && !message?.replaces;
    if (message && !mustWait) this.start({ message, cause: 'message' });
  }

  awaitsAnswer(conversationId: string): boolean {
    const { outcome } = this.records.runs.latest(conversationId) ?? {};
    return outcome === 'asked' && !this.isActive(conversationId);
  }

  start(assignment: Assignment): void {
    const { conversationId } = assignment.message;
    const controller = new AbortController();
    const ended = this.runner
      .perform(assignment, controller.signal)
      .catch((error: unknown) => {
        this.logger.error({ err: error }, 'A run could not be recorded');
        active.holdsQueue = true;
        setTimeout(() => this.advance(conversationId), AFTER_WRITE_FAILURE_MS).unref();
      })
      .then(() => {
        this.#active.delete(conversationId);
        if (!active.holdsQueue) this.advance(conversationId);
        this.changed.emit(conversationId);
      });
    const active: Active = { message: assignment.message, controller, ended, holdsQueue: false };
    this.#active.set(conversationId, active);
    this.changed.emit(conversationId);
  }

  async stop(conversationId: string, outcome: Halt['outcome'] = 'stopped'): Promise<void> {
    const active = this.#active.get(conversationId);
    active?.controller.abort(new Halt(outcome));
    await active?.ended;
  }

  /** Stops the active run, and makes the change before another can start. */
  async interrupt(conversationId: string, change: () => void): Promise<void> {
    for (let active; (active = this.#active.get(conversationId));) {
      active.holdsQueue = true;
      await this.stop(conversationId);
    }
    try {
      change();
    } finally {
      this.advance(conversationId);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const runs = [...this.#active.values()];
    for (const { controller } of runs) controller.abort(new Halt('interrupted'));
    await Promise.all(runs.map(({ ended }) => ended));
  }
}
