import type { TrashItem } from '#protocol/files';
import type { HistoryUse } from '#protocol/history';
import { BackgroundJobs } from '../storage/background-jobs';
import type { CoreDeps } from '../storage/core-deps';
import type { WorkspacePath } from '../workspace/path';
import type { Watcher } from '../workspace/watch/watcher';
import type { Workspace } from '../workspace/workspace';
import { Baseline } from './baseline';
import { Budget, bytesOf } from './budget';
import { ChangeLog } from './change-log';
import { Consent } from './consent';
import { Contents } from './contents';
import { Copier } from './copier';
import { Copies } from './copies';
import { damageReport, HistoryIndex } from './index-database';
import { keepUp } from './keep-up';
import { Recorder } from './recorder';
import { Trash, type TrashLimits } from './trash';
import { TurnLog } from './turn-log';
import { UnlockedFolders } from './unlocked-folders';
import { WriterSigns } from './writers';

export interface HistoryOptions {
  watcher?: Watcher;
  trash?: TrashLimits;
  fullScanBelow?: number;
}

const DAY_MS = 24 * 60 * 60_000;
const KEPT_DAYS = 90;

/**
 * The one history of the workspace: a log of changes, and the contents that it names. Those are
 * copies, or for what was deleted or replaced in one piece, the originals in the trash.
 */
export class HistoryStore {
  readonly changes: ChangeLog;
  readonly turns: TurnLog;
  readonly baseline: Baseline;
  readonly copies: Copies;
  readonly trash: Trash;
  readonly contents: Contents;
  readonly consent: Consent;
  readonly recorder: Recorder;
  readonly unlocked: UnlockedFolders;
  readonly #index: HistoryIndex;
  readonly #budget: Budget;
  readonly #jobs: BackgroundJobs;

  constructor(
    private readonly core: CoreDeps,
    readonly workspace: Workspace,
    { watcher, fullScanBelow = 2000, trash: limits }: HistoryOptions,
  ) {
    const index = (this.#index = new HistoryIndex(core));
    const changes = (this.changes = new ChangeLog(core.database));
    const turns = (this.turns = new TurnLog(core.database, changes));
    const baseline = (this.baseline = new Baseline(index));
    const copies = (this.copies = new Copies(core, index));
    const budget = (this.#budget = new Budget(core, { baseline, copies, changes, turns }));
    const consent = (this.consent = new Consent(core.settings, turns));
    const trash = (this.trash = new Trash(core, workspace, (i) => this.#forget(i), limits));
    this.contents = new Contents(copies, workspace, trash);
    this.#jobs = new BackgroundJobs(core.log);
    index.replaced.on((damaged) => this.#salvage(damaged));

    const signs = new WriterSigns(workspace.root, watcher);
    const parts = { root: workspace.root, signs, index, changes, turns, baseline, copies, budget };
    workspace.observer = this.recorder = new Recorder({
      ...core,
      ...parts,
      copier: new Copier(parts),
      consent,
      trash,
      watcher,
      fullScanBelow,
      onLogged: () => this.announce(),
    });
    this.unlocked = new UnlockedFolders(core.settings, workspace.root);
    void this.#jobs.run('close the folders that an undo left open', () =>
      this.recorder.exclusively(() => this.unlocked.lockAll()),
    );
    if (watcher) keepUp(this, watcher, this.#jobs);
  }

  announce(): void {
    this.core.notices.emit({ topic: 'history' });
  }

  get damage(): string | undefined {
    return damageReport(this.core.layout);
  }

  async use(): Promise<HistoryUse> {
    const uncopied = this.baseline.uncopied().map(({ state }) => state);
    return {
      bytes: this.copies.bytes,
      earlierBytes: bytesOf(this.copies.earlier()),
      budgetBytes: await this.#budget.limit(),
      isAutomatic: this.#budget.chosen.get() === null,
      uncopied: { files: uncopied.length, bytes: bytesOf(uncopied) },
      damage: this.damage,
    };
  }

  /** Null follows the disk. */
  async setBudget(bytes: number | null): Promise<void> {
    this.#budget.chosen.set(bytes);
    this.consent.askAgain();
    await this.recorder.whileStill(() => this.#budget.enforce());
    this.announce();
    void this.#jobs.run('copy files', () => this.recorder.fill());
  }

  /** Removes every earlier version, for good. */
  async clear(): Promise<void> {
    await this.recorder.whileStill(() => this.#budget.clear());
    this.announce();
  }

  /** Forgets what is too old, and removes the copies that nothing refers to. */
  async tidy(now = Date.now()): Promise<void> {
    await this.recorder.whileStill(async () => {
      this.turns.forgetBefore(now - KEPT_DAYS * DAY_MS);
      this.changes.forgetBefore(now - KEPT_DAYS * DAY_MS);
      await this.copies.discardPartials();
      this.copies.registerFiles();
      await this.#budget.sweep();
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#jobs.close(), this.recorder.close()]);
    await this.recorder.whileStill(() => Promise.resolve(this.#index.close()));
  }

  /** What the owner removes from the trash is gone for good, with its earlier versions. */
  async #forget(items: TrashItem[]): Promise<void> {
    const deleted = items.filter(({ reason }) => reason === 'deleted' || reason === 'cleared');
    if (deleted.length === 0) return;
    await this.recorder.whileStill(async () => {
      for (const { path, deletedAt } of deleted) {
        this.changes.forgetDeleted(path as WorkspacePath, deletedAt);
      }
      await this.#budget.sweep();
    });
    this.announce();
  }

  #salvage(damaged: string): void {
    try {
      this.copies.salvage(damaged, this.changes.lastUses().keys());
    } catch (err) {
      this.core.log.warn({ err }, 'Nothing more could be read from the damaged history index');
    }
    this.announce();
  }
}
