import { wrap, type Remote } from 'comlink';
import type { LogEntry } from '#protocol/conversations';
import { Emitter, type Unsubscribe } from '#protocol/emitter';
import { fromProblem, HoldallError } from '#protocol/errors';
import type { Notice } from '#protocol/notices';
import type { Outcome } from '#protocol/operations';
import type { Applied, SyncCommands, SyncView } from './view';
import type { WorkerApi, WorkerEvent } from './worker';

const REMEMBERED_OUTCOMES = 100;

/** The page's handle on the sync worker. */
export class SyncClient {
  readonly changed = new Emitter<SyncView>();
  readonly notices = new Emitter<Notice>();
  readonly applied = new Emitter<Applied>();
  /** Unset for the moment that the worker takes to read this device's database. */
  view: SyncView | undefined;

  readonly commands: SyncCommands = {
    addFiles: this.#command('addFiles'),
    supplyFiles: this.#command('supplyFiles'),
    attach: this.#command('attach'),
    removeChip: this.#command('removeChip'),
    addAgain: this.#command('addAgain'),
    startChip: this.#command('startChip'),
    moveDraft: this.#command('moveDraft'),
    sendMessage: this.#command('sendMessage'),
    submit: this.#command('submit'),
    retryEntry: this.#command('retryEntry'),
    sendWithoutFailed: this.#command('sendWithoutFailed'),
    cancelEntry: this.#command('cancelEntry'),
    listOlderConversations: this.#command('listOlderConversations'),
    markRead: this.#command('markRead'),
    reconnect: this.#command('reconnect'),
  };

  readonly #worker: Remote<WorkerApi>;
  readonly #followers = new Map<number, (entries: LogEntry[]) => void>();
  readonly #outcomes = new Map<string, Outcome>();
  #lastFollower = 0;

  constructor() {
    const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    worker.addEventListener('message', ({ data }: MessageEvent<WorkerEvent>) =>
      this.#receive(data),
    );
    this.#worker = wrap(worker);
    addEventListener('online', () => void this.#worker.networkChanged());
    addEventListener('offline', () => void this.#worker.networkChanged());
    document.addEventListener('visibilitychange', () => {
      if (!document.hidden) void this.commands.reconnect();
    });
  }

  /** Gives the cached log first, even if empty; then new entries in order, each once. */
  follow(conversationId: string, onEntries: (entries: LogEntry[]) => void): Unsubscribe {
    const follower = ++this.#lastFollower;
    this.#followers.set(follower, onEntries);
    void this.#worker.follow(follower, conversationId);
    return () => {
      this.#followers.delete(follower);
      void this.#worker.unfollow(follower);
    };
  }

  /** Waits as long as the entry does. Rejects if the server refuses it, or it is cancelled. */
  async outcomeOf(entryId: string): Promise<Outcome> {
    for (;;) {
      const outcome = this.#outcomes.get(entryId);
      if (outcome) return outcome;
      const entry = this.view?.outbox.find(({ id }) => id === entryId);
      if (!entry) throw new HoldallError('cancelled', 'The change was cancelled');
      if (entry.state === 'refused' && entry.problem) throw fromProblem(entry.problem);
      await this.changed.next();
    }
  }

  #command<Name extends keyof SyncCommands>(name: Name): SyncCommands[Name] {
    const run = async (...args: unknown[]): Promise<unknown> => {
      const reply = await this.#worker.run(name, args);
      if ('value' in reply) return reply.value;
      throw fromProblem(reply);
    };
    return run as SyncCommands[Name];
  }

  #receive(data: WorkerEvent): void {
    switch (data.event) {
      case 'view':
        this.view = { ...this.view, ...data.view } as SyncView;
        return this.changed.emit(this.view);
      case 'notice':
        return this.notices.emit(data.notice);
      case 'entries':
        return this.#followers.get(data.follower)?.(data.entries);
      case 'applied':
        this.#remember(data.applied);
        return this.applied.emit(data.applied);
    }
  }

  #remember({ id, outcome }: Applied): void {
    this.#outcomes.set(id, outcome);
    const [oldest] = this.#outcomes.keys();
    if (oldest && this.#outcomes.size > REMEMBERED_OUTCOMES) this.#outcomes.delete(oldest);
  }
}
