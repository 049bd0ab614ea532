import { Emitter } from '#protocol/emitter';
import type { HistoryUse, TrashItem } from '#protocol/history';
import { BackgroundJobs } from '../storage/background-jobs';
import type { CoreDeps } from '../storage/core-deps';
import { lastRestore } from '../storage/restored';
import { snapshotsOf } from '../storage/snapshot-files';
import type { WorkspacePath } from '../workspace/path';
import type { Catalogue } from '../workspace/catalogue/catalogue';
import { REST_MS } from '../workspace/catalogue/rest';
import type { KnownFile } from '../workspace/catalogue/file-state';
import { ifUnreadable } from '../workspace/disk/confinement';
import type { Workspace } from '../workspace/workspace';
import { BlobStore } from './blob-store';
import { Budget, bytesOf } from './budget';
import { ChangeLog } from './change-log';
import { Consent } from './consent';
import type { Deleted } from './deleted';
import { damageReport, HistoryIndex, indexPath } from './index-database';
import { QUICK_COPY_BYTES, Recorder } from './recorder';
import { recordStrays } from './strays';
import { Trash } from './trash';
import { TurnLog } from './turn-log';
import { UnlockedFolders } from './unlocked-folders';
import { VersionReader } from './version-reader';
import { VersionSaver } from './version-saver';
import { WriterSigns } from './writers';

export interface HistoryOptions {
  trashDays?: number;
  fullScanBelow?: number;
}

const DAY_MS = 24 * 60 * 60_000;
const KEPT_DAYS = 90;
const PRUNE_EVERY_MS = 60_000;
/** A deletion that is taken back at once should cost one rename. */
const STORED_AFTER_MS = 60_000;
const ROUND_MS = 1000;
/** One file is copied at no more than this on average, so a growing log does not use up the budget. */
const BYTES_PER_MS = 500;

/** The one history of the workspace: a log of changes, the trash, and the contents that they name. */
export class HistoryStore {
  /** The owner has removed things for good, and whatever was made from them should go too. */
  readonly removedForGood = new Emitter();
  /** Some content may have gone for its age or for room, with the same consequence. */
  readonly evicted = new Emitter();
  readonly catalogue: Catalogue;
  readonly changes: ChangeLog;
  readonly turns: TurnLog;
  readonly blobs: BlobStore;
  readonly trash: Trash;
  readonly reader: VersionReader;
  readonly consent: Consent;
  readonly recorder: Recorder;
  readonly unlocked: UnlockedFolders;
  readonly #index: HistoryIndex;
  readonly budget: Budget;
  readonly #saver: VersionSaver;
  readonly #jobs: BackgroundJobs;
  /** A large folder takes long to go into the store, and new files must not wait for that. */
  readonly #storing: BackgroundJobs;
  /** The items that were tried. One that cannot be read, or has no room, stays as it is. */
  readonly #tried = new Set<string>();
  /** After a restore, every copy then has a record again. */
  readonly #started: Promise<void>;
  /** When each file that was copied lately may be copied again. */
  readonly #notBefore = new Map<WorkspacePath, number>();
  #isBehind = true;
  #hasNews = false;

  constructor(
    private readonly core: CoreDeps,
    readonly workspace: Workspace,
    { fullScanBelow = 2000, trashDays }: HistoryOptions,
  ) {
    const { root, watcher } = workspace;
    const catalogue = (this.catalogue = workspace.catalogue);
    const { entries } = catalogue;
    const index = (this.#index = new HistoryIndex(core));
    const changes = (this.changes = new ChangeLog(core.database, entries));
    const turns = (this.turns = new TurnLog(core.database, changes));
    const blobs = (this.blobs = new BlobStore(core, index));
    const consent = (this.consent = new Consent(core.settings, turns));
    const trash = (this.trash = new Trash(core, workspace, this, trashDays));
    const budget = (this.budget = new Budget(core, { catalogue, blobs, changes, turns, trash }));
    const signs = new WriterSigns(root, watcher);
    const parts = { ...core, root, catalogue, blobs, budget, signs, turns, trash, consent };
    const saver = (this.#saver = new VersionSaver(parts));
    catalogue.observer = this.recorder = new Recorder({ ...parts, saver, fullScanBelow });
    this.reader = new VersionReader(blobs, workspace, trash);
    this.unlocked = new UnlockedFolders(core.settings, root);

    blobs.removed.on(() => this.evicted.emit());
    trash.removed.on(() => this.evicted.emit());
    index.replaced.on((damaged) => this.#salvage(damaged));
    catalogue.feed.grew.on(() => {
      this.#isBehind = true;
      // Once for all the uploads of one commit.
      if (!this.#hasNews) queueMicrotask(() => this.announce());
      this.#hasNews = true;
    });
    const jobs = (this.#jobs = new BackgroundJobs(core.log));
    this.#storing = new BackgroundJobs(core.log);
    const recovering = catalogue.exclusively(() =>
      jobs.run('take up the history', () => {
        index.handOverFiles(catalogue);
        return this.unlocked.lockAll();
      }),
    );
    this.#started = recovering.then(() => {
      void jobs.run('record what a crash cut short', () => this.recorder.settle());
      void jobs.run('check the trash', () => trash.reconcile());
      void jobs.run('prune the trash', () => trash.prune());
      return jobs.run('record the copies that lost their record', () => this.#settleRestore());
    });
    jobs.every(PRUNE_EVERY_MS, 'prune the trash', () => trash.prune());
    if (!watcher) return;
    this.#storing.every(STORED_AFTER_MS, 'store the trash', (signal) => this.storeTrash(signal));
    jobs.every(ROUND_MS, 'copy new files', () => this.#copyAhead());
    jobs.after(3 * REST_MS, 'tidy the history', () => this.tidy());
    jobs.every(DAY_MS, 'tidy the history', () => this.tidy());
  }

  announce(): void {
    this.#hasNews = false;
    this.core.notices.emit({ topic: 'history' });
  }

  get damage(): string | undefined {
    return damageReport(this.core.layout);
  }

  /** What the owner should hear of without asking. */
  get warning(): string | undefined {
    return this.budget.warning ?? this.damage;
  }

  async use(): Promise<HistoryUse> {
    const uncopied = this.#saver.unsaved().map(({ state }) => state);
    return {
      bytes: this.budget.bytes,
      earlierBytes: this.blobs.countFreed()(this.budget.earlier()),
      trashBytes: bytesOf(this.trash.items()),
      budgetBytes: await this.budget.limit(),
      isAutomatic: this.budget.chosen.get() === null,
      uncopied: { files: uncopied.length, bytes: bytesOf(uncopied) },
      damage: this.damage,
    };
  }

  /** Null follows the disk. */
  async setBudget(bytes: number | null): Promise<void> {
    this.budget.chosen.set(bytes);
    this.consent.askAgain();
    await this.recorder.betweenCopies(() => this.budget.enforce());
    this.announce();
    void this.#jobs.run('copy files', () => this.recorder.fill());
  }

  /** Removes every earlier version, for good. */
  clear(): Promise<void> {
    return this.#removeForGood(async () => {
      await this.budget.clear();
      this.#index.scrub();
    });
  }

  /** What the owner removes from the trash goes with its versions, unless a turn at work deleted it. */
  forget(items: TrashItem[], isGoing: (logged: Deleted) => boolean): Promise<void> {
    const { changes, trash, turns } = this;
    return this.#removeForGood(() => {
      const discarded = items.filter(({ reason }) => reason === 'deleted' || reason === 'cleared');
      changes.forget(discarded.flatMap((item) => changes.deletionsOf(item)));
      // The log's record of the same deletion would now be listed in an item's place.
      const own = new Set(items.flatMap((item) => changes.deletionsOf(item)).map(({ id }) => id));
      const logged = trash.logged((one) => own.has(one.change.id) || isGoing(one));
      const atWork = new Set<string | undefined>(turns.atWork());
      changes.forget(logged.map(({ change }) => change).filter(({ runId }) => !atWork.has(runId)));
      return this.budget.sweep();
    });
  }

  /** Moves the originals in the trash into the store, which has a copy of most of them already. */
  async storeTrash(signal?: AbortSignal, now = Date.now()): Promise<void> {
    await this.#started;
    for (const { id, deletedAt } of this.trash.items()) {
      if (now - deletedAt < STORED_AFTER_MS || this.#tried.has(id)) continue;
      this.#tried.add(id);
      await this.#store(id, signal).catch(ifUnreadable);
    }
  }

  /** Forgets what is too old, and removes the copies that nothing refers to. */
  async tidy(now = Date.now()): Promise<void> {
    await this.recorder.betweenCopies(async () => {
      this.catalogue.feed.giveUpBefore(now - (KEPT_DAYS - 1) * DAY_MS);
      this.turns.forgetBefore(now - KEPT_DAYS * DAY_MS);
      this.changes.forgetBefore(now - KEPT_DAYS * DAY_MS);
      this.blobs.registerFiles();
      await this.budget.sweep();
    });
  }

  async close(): Promise<void> {
    this.#saver.stop();
    await Promise.all([this.#storing.close(), this.#jobs.close()]);
    await this.recorder.betweenCopies(() => Promise.resolve(this.#index.close()));
  }

  /** Copies what uploads and other programs have brought, so that no command has to wait for that. */
  async #copyAhead(): Promise<void> {
    await this.catalogue.rush.over();
    if (!this.#isBehind || !(await this.workspace.root.exists())) return;
    const [now, notBefore] = [Date.now(), this.#notBefore];
    this.#isBehind = false;
    for (const [path, time] of notBefore) if (time <= now) notBefore.delete(path);
    await this.recorder.fill(({ path, state: { size, changedAt } }: KnownFile) => {
      const isResting = size > QUICK_COPY_BYTES && Math.abs(now - changedAt) < REST_MS;
      if (changedAt && !isResting && !notBefore.has(path)) {
        return !!notBefore.set(path, now + size / BYTES_PER_MS);
      }
      this.#isBehind = true;
      return false;
    });
    this.#isBehind ||= this.#saver.unsettled.size > 0;
  }

  /** A file at a time, so that a command's copies can come in between. */
  async #store(id: string, signal?: AbortSignal): Promise<void> {
    const { blobs, budget, recorder, trash } = this;
    const parts = await trash.bin.read(id);
    const files = parts.flatMap(({ state }) => (state.kind === 'file' ? state : []));
    const uncopied = files.filter(({ size }) => !blobs.hasLargeOfSize(size));
    // For a while they are there twice, and deleting must not be what fills the disk.
    if (2 * bytesOf(uncopied) > (await budget.spareDisk())) return;
    for (const { below, state } of parts) {
      if (state.kind !== 'file') continue;
      signal?.throwIfAborted();
      const file = await trash.bin.at(id, below, (folder, name) => folder.openFile(name));
      state.hash = await recorder
        .asCopier(async () => blobs.take(file, state, await budget.spareDisk(), signal))
        .finally(() => file.close());
      if (!state.hash) return;
    }
    await recorder.asCopier(async () => {
      const isWhole = files.every(({ hash }) => blobs.has(hash));
      if (parts[0] && isWhole) await trash.markStored(id, parts);
    });
  }

  async #removeForGood(remove: () => Promise<void>): Promise<void> {
    await this.#started;
    await this.catalogue.catchUp();
    await this.recorder.betweenCopies(remove);
    this.#isBehind = true;
    this.removedForGood.emit();
    this.announce();
  }

  /** From what the damaged index can still give, and then from its snapshots. */
  #salvage(damaged: string): void {
    const wanted = this.budget.keptHashes();
    const snapshots = snapshotsOf(indexPath(this.core.layout)).map(({ path }) => path);
    for (const source of [damaged, ...snapshots]) {
      try {
        this.blobs.salvage(source, wanted);
      } catch (err) {
        this.core.log.warn({ err }, `Nothing more could be read from ${source}`);
      }
    }
    this.announce();
  }

  /** Present files are read first, or their copies would pass for strays. */
  async #settleRestore(): Promise<void> {
    const restore = lastRestore(this.core.settings);
    if (!restore.get()?.hasStrays) return;
    this.blobs.completeAt = undefined;
    await this.catalogue.catchUp();
    await this.recorder.fill();
    await this.recorder.betweenCopies(() => recordStrays(this));
    const last = restore.get();
    restore.set(last && { ...last, hasStrays: undefined });
    this.announce();
  }
}
