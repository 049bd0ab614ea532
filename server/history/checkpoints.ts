import pLimit from 'p-limit';
import { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import type { FileDiff, TurnChanges, UndoRequest, UndoResult } from '#protocol/files';
import type { Database } from '../storage/sqlite';
import { BackgroundJobs } from '../storage/background-jobs';
import type { CoreDeps } from '../storage/core-deps';
import type { WorkspacePath } from '../workspace/path';
import type { Trash } from './trash';
import type { Watcher } from '../workspace/watch/watcher';
import type { Workspace } from '../workspace/workspace';
import { Baseline } from './baseline';
import { Copier, COPY_LIMITS, type CopyLimits } from './copier';
import { Copies } from './copies';
import { openIndex } from './index-database';
import { Recorder } from './recorder';
import { describeChange, describeUndo, diffOf, worthListing } from './report';
import { TurnLog } from './turn-log';
import { Undo } from './undo';

export interface Recording {
  finish(): Promise<TurnChanges>;
}

export interface CheckpointOptions extends Partial<CopyLimits> {
  watcher?: Watcher;
  fullScanBelow?: number;
}

const MOST_LISTED = 500;
/** How long the workspace is left in peace before copies are made ahead of any turn. */
const QUIET_MS = 15_000;

/** What each turn did to the workspace, and the way back. */
export class Checkpoints {
  readonly undone = new Emitter<{ runId: string; result: UndoResult }>();

  readonly #index: Database;
  readonly #turns: TurnLog;
  readonly #copies: Copies;
  readonly #copier: Copier;
  readonly #recorder: Recorder;
  readonly #limits: CopyLimits;
  readonly #undos = pLimit(1);
  readonly #jobs: BackgroundJobs;

  constructor(
    core: CoreDeps,
    private readonly workspace: Workspace,
    private readonly trash: Trash,
    { watcher, fullScanBelow = 2000, ...limits }: CheckpointOptions = {},
  ) {
    const { database, disk, layout, log } = core;
    this.#limits = { ...COPY_LIMITS, ...limits };
    this.#index = openIndex(core);
    const baseline = new Baseline(this.#index, workspace.root);
    const turns = (this.#turns = new TurnLog(database));
    const copies = (this.#copies = new Copies(this.#index, disk, layout.checkpoints));
    const copier = (this.#copier = new Copier(
      core,
      workspace.root,
      { baseline, copies, turns },
      this.#limits,
    ));
    this.#recorder = new Recorder({ baseline, copier, turns, log, watcher, fullScanBelow });
    workspace.observer = this.#recorder;

    const jobs = (this.#jobs = new BackgroundJobs(log));
    const putOffTidying =
      watcher && jobs.after(QUIET_MS, 'tidy the checkpoints', () => this.#tidy());
    watcher?.changed.on(({ paths }) => {
      this.#recorder.markStale(paths);
      putOffTidying?.();
    });
    const recovered = this.#recorder.recover();
    void jobs.run('recover the checkpoints', () => recovered);
  }

  /** Returns at once. The turn's first command is what waits for the checkpoint. */
  begin(runId: string): Recording {
    this.#turns.open(runId);
    void this.#recorder.prepare();
    return {
      finish: async () => {
        await this.#recorder.idle();
        this.#turns.close(runId);
        return this.#report(runId);
      },
    };
  }

  /** Also for a turn that a crash cut short. One that is not on record has no changes. */
  async changesOf(runId: string): Promise<TurnChanges> {
    await this.#recorder.idle();
    return this.#report(runId);
  }

  async diff(runId: string, path: WorkspacePath): Promise<FileDiff> {
    const change = this.#turns.change(runId, path);
    if (!change)
      throw new HoldallError('not-found', `This turn has no change to ${path} on record`);
    return diffOf(change, this.#copies);
  }

  undo(runId: string, request: UndoRequest = {}): Promise<UndoResult> {
    return this.#undos(async () => {
      await this.#recorder.idle();
      if (!this.#turns.has(runId)) {
        throw new HoldallError(
          'not-found',
          'This turn is no longer on record, so it cannot be undone',
        );
      }
      if (this.#turns.isOpen(runId)) {
        throw new HoldallError('conflict', 'This turn is still running. Stop it, then undo it');
      }
      const { workspace, trash } = this;
      const undo = new Undo({ workspace, trash, copies: this.#copies, ...this.#limits });
      await undo.run(
        this.#turns.changes(runId).filter(({ undone }) => !undone),
        request,
      );
      const skipped = [...undo.skipped.values()];
      const isNews = undo.undone.size > 0 || !this.#turns.skipped(runId);
      this.#turns.noteUndo(runId, undo.undone, skipped);
      const result = describeUndo(this.#turns.changes(runId), skipped);
      if (isNews) this.undone.emit({ runId, result });
      return result;
    });
  }

  /** The files below `folder` that are the agent's own work. */
  madeByTurns(folder: WorkspacePath): WorkspacePath[] {
    return this.#turns.madeBelow(folder);
  }

  async close(): Promise<void> {
    await this.#undos(() => undefined);
    await this.#copier.stop();
    await Promise.all([this.#jobs.close(), this.#recorder.idle()]);
    this.#index.close();
  }

  #report(runId: string): TurnChanges {
    const recorded = this.#turns.changes(runId);
    const listed = worthListing(recorded);
    const skipped = this.#turns.skipped(runId);
    return {
      runId,
      changes: listed.slice(0, MOST_LISTED).map((change) => describeChange(change, this.#copies)),
      total: listed.length,
      ...(skipped && { undo: describeUndo(recorded, skipped) }),
    };
  }

  async #tidy(): Promise<void> {
    if (!(await this.workspace.root.exists())) return;
    await this.#recorder.prepare();
    this.#turns.forgetOld();
    await this.#copier.sweep();
  }
}
