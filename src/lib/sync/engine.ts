import { every, Timer } from '#protocol/clock';
import { Emitter, type Unsubscribe } from '#protocol/emitter';
import type { Notice } from '#protocol/notices';
import { Ledger, RELAXED } from '$lib/store/ledger';
import { Connection } from './connection';
import type { EngineDeps } from './deps';
import { Lease } from './lease';
import { Logs } from './logs';
import { Outbox } from './outbox/outbox';
import { OutboxCommands } from './outbox/outbox-commands';
import type { Platform } from './platform';
import { ServerState } from './server-state';
import { ROLL_CALL_MS, Tabs, TICK_MS, type News } from './tabs';
import { ChipCommands } from './uploads/chip-commands';
import { ChipTracker } from './uploads/chip-tracker';
import { ChipViews } from './uploads/chip-views';
import { Janitor } from './uploads/janitor';
import { UploadQueue } from './uploads/queue';
import { Sources } from './uploads/sources';
import type { Applied, SyncCommands, SyncView } from './view';

const REPAINT_MS = 200;

/** One tab's sync, wired together. The page's worker, the service worker and tests all run this. */
export class SyncEngine {
  /** Fires, at a pace fit for painting, when `view()` may have changed. */
  readonly changed = new Emitter();
  readonly notices = new Emitter<Notice>();
  readonly applied: Emitter<Applied>;
  readonly commands: SyncCommands;
  readonly chips: ChipCommands;
  readonly logs: Logs;
  readonly deps: EngineDeps;

  readonly #server: ServerState;
  readonly #queue: UploadQueue;
  readonly #outbox: Outbox;
  readonly #chipViews: ChipViews;
  readonly #repaint: Timer;
  readonly #stops: Unsubscribe[] = [];
  #isSender = false;
  #isRefreshDue = false;

  static async open(platform: Platform): Promise<SyncEngine> {
    const engine = new SyncEngine(platform);
    await Promise.all([
      engine.deps.ledger.refresh(),
      engine.#server.load(),
      engine.#chipViews.loadOffsets(),
    ]);
    return engine;
  }

  private constructor(platform: Platform) {
    const tabs = new Tabs(platform);
    const ledger = new Ledger(platform.store, tabs.id);
    const lease = new Lease(platform, tabs);
    const connection = new Connection(platform);
    const deps = (this.deps = { platform, tabs, ledger, lease, connection });
    const sources = new Sources(platform);

    this.#server = new ServerState(deps);
    this.#queue = new UploadQueue(deps, sources);
    this.#outbox = new Outbox(deps);
    this.#chipViews = new ChipViews(deps);
    this.#repaint = new Timer(platform.clock, () => this.#publish());
    this.logs = new Logs(deps, this.#server.conversations);
    this.chips = new ChipCommands(deps, sources, this.#server);
    this.applied = this.#outbox.applied;
    this.commands = this.#commands(new OutboxCommands(deps));
    new Janitor(deps, sources);
    const tracker = new ChipTracker(deps);

    this.#stops.push(
      () => tracker.stop(),
      tabs.heard.on((news) => this.#hear(news)),
      every(platform.clock, TICK_MS, () => this.#tick()),
      this.#queue.progressed.on(() => this.#repaint.setIfIdle(REPAINT_MS)),
      this.#server.changed.on(() => this.changed.emit()),
      connection.reachabilityChanged.on(() => this.changed.emit()),
      connection.closed.on(() => this.#chipViews.saveOffsets(this.#queue.progress)),
      connection.received.on((message) => {
        if (message.type === 'notice') this.notices.emit(message.notice);
      }),
      ledger.changed.on(({ stored }) => {
        if (stored) tabs.tell({ type: 'ledger' });
        this.changed.emit();
      }),
    );
  }

  /** Connects, and sends when the lease falls to this tab. Until then it only stores. */
  startSending(): void {
    const { connection, lease, platform } = this.deps;
    this.#isSender = true;
    connection.connect();
    void lease.renew();
    this.#stops.push(platform.clock.after(ROLL_CALL_MS, () => this.#tick()));
  }

  stop(): void {
    const { connection, platform, tabs } = this.deps;
    this.#isSender = false;
    connection.stop();
    for (const stop of this.#stops) stop();
    this.#queue.stop();
    this.#outbox.stop();
    this.#repaint.clear();
    tabs.tell({ type: 'leaving' });
    platform.channel.close();
  }

  view(): SyncView {
    const { connection, ledger } = this.deps;
    return {
      ...this.#server.conversations.view(),
      allowedExtensions: this.#server.allowedExtensions,
      reachability: connection.reachability,
      chips: this.#chipViews.all(this.#queue.progress),
      outbox: [...ledger.rows('outbox').values()],
      storageProblem: ledger.problem,
    };
  }

  #commands(outbox: OutboxCommands): SyncCommands {
    const { chips, deps } = this;
    const { conversations } = this.#server;
    /** The tab in which the user acts becomes the one that sends. */
    const acting = <T>(work: Promise<T>): Promise<T> => {
      if (this.#isSender && !deps.lease.isHeld) void deps.lease.seize();
      return work;
    };
    return {
      addFiles: async (picked, options) => (await acting(chips.add(picked, options))).refused,
      supplyFiles: (files) => chips.supply(files),
      addAgain: (picked, chipIds) => acting(chips.addAgain(picked, chipIds)),
      attach: (draftId, item) => chips.attach(draftId, item),
      removeChip: (chipId) => chips.remove(chipId),
      moveDraft: (from, to, projectId) => chips.moveDraft(from, to, projectId),
      startChip: (chipId, into) => acting(chips.start(chipId, into)),
      sendMessage: (message) => acting(outbox.sendMessage(message)),
      submit: (operation) => acting(outbox.submit(operation)),
      retryEntry: (entryId) => acting(outbox.retry(entryId)),
      sendWithoutFailed: (entryId) => acting(outbox.sendWithoutFailed(entryId)),
      cancelEntry: (entryId, draftId) => outbox.cancel(entryId, draftId),
      listOlderConversations: () => Promise.resolve(conversations.listOlder()),
      markRead: (id, seq) => Promise.resolve(conversations.markRead(id, seq)),
      reconnect: () => Promise.resolve(deps.connection.connect()),
    };
  }

  #tick(): void {
    this.deps.tabs.tell({ type: 'present' });
    if (this.#isSender) void this.deps.lease.renew();
    // A tab may have died between writing and telling, or with a file that it had not saved.
    this.#refresh();
    this.#queue.review();
    this.#chipViews.saveOffsets(this.#queue.progress);
    if (this.deps.ledger.rows('uploads').size > 0) this.#publish();
  }

  #hear(news: News): void {
    if (news.type === 'ledger') this.#refresh();
    if (this.#isSender && (news.type === 'lease' || news.type === 'leaving')) {
      void this.deps.lease.renew();
    }
    if (news.type === 'progress') {
      this.#chipViews.reported = news.progress;
      this.changed.emit();
    }
  }

  /** However much news comes while the ledger is being read, it is read once more. */
  #refresh(): void {
    if (this.#isRefreshDue) return;
    this.#isRefreshDue = true;
    void this.deps.ledger.change(() => (this.#isRefreshDue = false), RELAXED);
  }

  #publish(): void {
    const { progress } = this.#queue;
    const isSending = this.deps.lease.isHeld || [...progress.values()].some((m) => m.isActive);
    if (isSending && progress.size > 0) this.deps.tabs.tell({ type: 'progress', progress });
    this.changed.emit();
  }
}
