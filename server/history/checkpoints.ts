import { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import type {
  FileDiff,
  SkippedChange,
  TurnChanges,
  TurnSummary,
  UndoPreview,
  UndoRequest,
  UndoResult,
} from '#protocol/history';
import { newId } from '#protocol/schema';
import type { WorkspacePath } from '../workspace/path';
import type { LoggedChange, Undone } from './change-log';
import { diffOf } from './diff';
import type { KnownFile, RegularFile } from './file-state';
import {
  describeChanges,
  describeUndo,
  isScratch,
  MOST_LISTED,
  resultsFirst,
  sidesAmong,
  worthListing,
} from './report';
import { writtenSince, type WrittenFile } from './step';
import type { HistoryStore } from './store';
import { Tracer } from './tracer';
import type { TurnRecord } from './turn-log';
import { Undo } from './undo';
import { Plan } from './undo-plan';

export interface Recording {
  end(): Promise<void>;
  /** Ends it, and says what it changed. */
  finish(): Promise<TurnChanges>;
}

const MOST_TURNS = 100;

/** The history by turn: what each did to the workspace, and the way back. */
export class Checkpoints {
  readonly undone = new Emitter<{ runId: string; result: UndoResult }>();

  constructor(private readonly store: HistoryStore) {}

  /** Returns at once. The turn's first command is what waits for the checkpoint. */
  begin(runId: string, overMcp?: { label: string }): Recording {
    const { turns, recorder, consent } = this.store;
    turns.open(runId, overMcp ? 'mcp' : 'agent', overMcp?.label);
    recorder.prepare();
    const end = async (): Promise<void> => {
      await recorder.settle();
      turns.close(runId);
      consent.endTurn(runId);
    };
    return { end, finish: () => end().then(() => this.#report(runId)) };
  }

  /** Runs one tool call of a turn that has begun, and says which files it wrote. */
  async step<T>(
    runId: string,
    call: () => Promise<T>,
  ): Promise<{ result: T; written: WrittenFile[] }> {
    const start = { mark: this.store.changes.mark(), startedAt: Date.now() };
    const result = await call();
    return { result, written: writtenSince(this.store, runId, start) };
  }

  /** The latest turns that changed something, newest first. */
  list(): TurnSummary[] {
    const summaries = this.store.turns.latest(MOST_TURNS).map((turn) => this.#summary(turn));
    return summaries.filter(({ total }) => total > 0);
  }

  /** Also for a turn that a crash cut short. One that is not on record has no changes. */
  async changesOf(runId: string): Promise<TurnChanges> {
    await this.store.recorder.settle();
    return this.#report(runId);
  }

  async diff(runId: string, path: WorkspacePath): Promise<FileDiff> {
    const changes = this.store.turns.changes(runId);
    return diffOf(...sidesAmong(changes)(changeAt(changes, path)), this.store.contents);
  }

  /** The file as the turn left it, whatever has become of it since. */
  made(runId: string, path: WorkspacePath): KnownFile {
    const { after } = changeAt(this.store.turns.changes(runId), path);
    if (after?.kind === 'file') return { path, state: after };
    throw new HoldallError('not-a-file', `This turn left no file at ${path}`);
  }

  /** The files that the turn left, without its scratch files unless there are no others. */
  results(runId: string): KnownFile[] {
    const made = this.store.turns
      .changes(runId)
      .filter(({ after, contested }) => after?.kind === 'file' && !contested);
    const results = made.filter((change) => !isScratch(change));
    return (results.length > 0 ? results : made).map(({ path, after }) => {
      return { path, state: after as RegularFile };
    });
  }

  preview(runId: string): Promise<UndoPreview> {
    return this.#withTracer(runId, async (tracer) => {
      const turns = tracer.laterThan(runId);
      const later = turns.map((turn) => turn.runId);
      const alone = (await this.#plan(tracer, runId, {}).make()).describe();
      if (later.length === 0) return alone;
      const together = (await this.#plan(tracer, runId, { later }).make()).describe();
      return { ...alone, later: { ...together, turns: turns.map((turn) => this.#summary(turn)) } };
    });
  }

  undo(runId: string, request: UndoRequest = {}): Promise<UndoResult> {
    const { turns, recorder } = this.store;
    return this.#withTracer(runId, async (tracer) => {
      const runIds = [...new Set([runId, ...(request.later ?? [])])];
      for (const id of runIds) this.#assertUndoable(id);
      const plan = await this.#plan(tracer, runId, request).make({ verify: true });
      const { obstacles } = plan;
      const isChosen = ({ reason }: SkippedChange): boolean =>
        !!request.partial || (reason === 'uncertain' && Array.isArray(request.confirmed));
      if (!obstacles.every(isChosen)) {
        return { ...describeUndo(turns.changes(runId), obstacles), refused: true };
      }
      const pending = runIds.filter((id) => tracer.changesOf(id).length > 0 || !turns.skipped(id));
      const paths = plan.open.map(({ path }) => path);
      if (paths.length > 0) {
        for (const id of pending) turns.startUndo(id);
        const turn: TurnRecord = { runId: newId(), by: 'undo', label: null, at: Date.now() };
        await recorder.asUndo(turn, paths, () => new Undo(this.store, plan).run());
      }
      for (const id of pending.reverse()) this.#conclude(id, plan);
      return describeUndo(turns.changes(runId), turns.skipped(runId) ?? []);
    });
  }

  /** The files below `folder` that are the agent's own work. */
  madeByTurns(folder: WorkspacePath): WorkspacePath[] {
    return this.store.changes.madeBelow(folder);
  }

  /** No other change comes between the look at the disk and the end of `work`. */
  async #withTracer<T>(runId: string, work: (tracer: Tracer) => Promise<T>): Promise<T> {
    const { recorder, changes, turns } = this.store;
    await recorder.catchUp();
    return recorder.exclusively(() => {
      this.#assertUndoable(runId);
      return work(new Tracer(changes, turns));
    });
  }

  #assertUndoable(runId: string): void {
    const { turns } = this.store;
    if (turns.ifOpen(runId)) {
      throw new HoldallError('conflict', 'This turn is still running. Stop it, then undo it');
    }
    if ((turns.find(runId)?.by ?? 'undo') !== 'undo') return;
    throw new HoldallError('not-found', 'This turn is no longer on record, so it cannot be undone');
  }

  #plan(tracer: Tracer, runId: string, request: UndoRequest): Plan {
    const included = new Set([runId, ...(request.later ?? [])]);
    const others = tracer.laterThan(runId).filter((turn) => !included.has(turn.runId));
    const builtOn = others.flatMap((turn) => tracer.changesOf(turn.runId).map((c) => c.place));
    const wasCutShort = (id: string): boolean => {
      const left = this.store.turns.skipped(id);
      return left === null || !!left?.some(({ reason }) => reason === 'failed');
    };
    return new Plan(
      this.store,
      [...included].flatMap((id) => tracer.changesOf(id)),
      {
        ...request,
        builtOn: new Set(builtOn),
        isResumed: [...included].some(wasCutShort),
      },
    );
  }

  #conclude(runId: string, plan: Plan): void {
    const { turns } = this.store;
    const undone = new Map<WorkspacePath, Undone>();
    const skipped: SkippedChange[] = [];
    for (const { changes, obstacle, isMoot } of plan.steps) {
      for (const { path, before } of changes.filter((change) => change.runId === runId)) {
        if (obstacle) skipped.push({ path, ...obstacle });
        else undone.set(path, before ? 'restored' : isMoot ? 'moot' : 'removed');
      }
    }
    const isNews = undone.size > 0 || !turns.skipped(runId);
    turns.endUndo(runId, undone, skipped);
    this.store.announce();
    if (isNews) this.undone.emit({ runId, result: describeUndo(turns.changes(runId), skipped) });
  }

  async #report(runId: string): Promise<TurnChanges> {
    const { turns, contents } = this.store;
    const all = turns.changes(runId);
    const listed = resultsFirst(worthListing(all));
    const skipped = turns.skipped(runId);
    return {
      runId,
      changes: await describeChanges(all, listed.slice(0, MOST_LISTED), contents),
      total: listed.length,
      ...(skipped && { undo: describeUndo(all, skipped) }),
    };
  }

  #summary({ runId, by, label, at }: TurnRecord): TurnSummary {
    const all = this.store.turns.changes(runId);
    const listed = resultsFirst(worthListing(all));
    return {
      runId,
      by: by === 'mcp' ? by : 'agent',
      ...(label && { label }),
      at,
      total: listed.length,
      paths: listed.slice(0, 3).map(({ path }) => path),
      isUndone: all.every(({ undone }) => undone),
    };
  }
}

function changeAt(changes: LoggedChange[], path: WorkspacePath): LoggedChange {
  const change = changes.find((candidate) => candidate.path === path);
  if (change) return change;
  throw new HoldallError('not-found', `This turn has no change to ${path} on record`);
}
