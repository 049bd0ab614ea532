import pLimit from 'p-limit';
import { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import type {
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
import type { KnownFile, RegularFile } from '../workspace/catalogue/file-state';
import {
  describeChanges,
  describeUndo,
  isScratch,
  MOST_LISTED,
  rowsOf,
  sidesOf,
  sourcesAmong,
  type Side,
} from './report';
import { writtenSince, type WrittenFile } from './step';
import type { HistoryStore } from './store';
import type { Left, TurnRecord } from './turn-log';
import { Undo } from './undo';
import { Plan } from './undo-plan';
import { UndoScope } from './undo-scope';

export interface Recording {
  end(): Promise<void>;
  /** Ends it, and says what it changed. */
  finish(): Promise<TurnChanges>;
}

const MOST_TURNS = 100;

/** The history by turn: what each did to the workspace, and the way back. */
export class Checkpoints {
  readonly undone = new Emitter<{ runId: string; result: UndoResult }>();
  readonly #undos = pLimit(1);

  constructor(private readonly store: HistoryStore) {}

  /**
   * Returns at once. The turn's first command is what waits for the checkpoint. A call over MCP has
   * a `label`, and a turn in a project its `folder`.
   */
  begin(
    runId: string,
    { label, folder }: { label?: string; folder?: WorkspacePath } = {},
  ): Recording {
    const { turns, recorder, consent } = this.store;
    turns.open(runId, label === undefined ? 'agent' : 'mcp', label);
    recorder.prepare(folder);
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
    const start = { mark: this.store.catalogue.feed.head, startedAt: Date.now() };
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

  /** What a diff compares. */
  sides(runId: string, path: WorkspacePath): [Side, Side] {
    const changes = this.store.turns.changes(runId);
    return sidesOf(changeAt(changes, path), sourcesAmong(changes).get(path));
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

  preview(runId: string, only?: string[]): Promise<UndoPreview> {
    const { catalogue, changes, turns: log } = this.store;
    return this.#undos(async () => {
      await catalogue.catchUp();
      this.#assertUndoable(runId);
      const scope = new UndoScope(changes, log, catalogue.entries).narrow(runId, only);
      const turns = scope.laterThan(runId);
      const later = turns.map((turn) => turn.runId);
      const alone = (await this.#plan(scope, runId, {})).describe();
      if (later.length === 0) return alone;
      const together = (await this.#plan(scope, runId, { later })).describe();
      return { ...alone, later: { ...together, turns: turns.map((turn) => this.#summary(turn)) } };
    });
  }

  /** Other changes to the same paths wait for it. The rest of the workspace goes on. */
  undo(runId: string, request: UndoRequest = {}): Promise<UndoResult> {
    const { catalogue, changes, turns } = this.store;
    const runIds = [...new Set([runId, ...(request.later ?? [])])];
    const scope = new UndoScope(changes, turns, catalogue.entries);
    const places = (): WorkspacePath[] => {
      for (const id of runIds) this.#assertUndoable(id);
      return scope.together(runIds).map(({ place }) => place);
    };
    return this.#undos(async () => {
      await catalogue.catchUp();
      scope.narrow(runId, request.only);
      return catalogue.hold(places, async () => {
        const plan = await this.#plan(scope, runId, request, { verify: true });
        const { obstacles } = plan;
        const isChosen = ({ reason }: SkippedChange): boolean =>
          !!request.partial || (reason === 'uncertain' && Array.isArray(request.confirmed));
        if (!obstacles.every(isChosen)) {
          return { ...describeUndo(turns.changes(runId), obstacles), refused: true };
        }
        const pending = runIds.filter((id) => turns.skipped(id)?.length !== 0);
        const kept = new Map(pending.map((id) => [id, scope.kept(id)]));
        if (plan.open.length > 0) {
          for (const id of pending) turns.startUndo(id);
          await this.#carryOut(plan);
        }
        for (const id of pending.reverse()) this.#conclude(id, plan, kept.get(id));
        return describeUndo(turns.changes(runId), turns.skipped(runId) ?? []);
      });
    });
  }

  /** The files below `folder` that are the agent's own work. */
  madeByTurns(folder: WorkspacePath): WorkspacePath[] {
    return this.store.changes.madeBelow(folder);
  }

  /** An undo is logged as a turn of its own. */
  async #carryOut(plan: Plan): Promise<void> {
    const { catalogue, turns } = this.store;
    const [runId, undo] = [newId(), new Undo(this.store, plan)];
    turns.open(runId, 'undo');
    await catalogue
      .changeHeld({ kind: 'run', runId }, undo.reach, () => undo.run())
      .finally(() => turns.close(runId));
  }

  #assertUndoable(runId: string): void {
    const { turns } = this.store;
    if (turns.ifOpen(runId)) {
      throw new HoldallError('conflict', 'This turn is still running. Stop it, then undo it');
    }
    if ((turns.find(runId)?.by ?? 'undo') !== 'undo') return;
    throw new HoldallError('not-found', 'This turn is no longer on record, so it cannot be undone');
  }

  async #plan(
    scope: UndoScope,
    runId: string,
    request: UndoRequest,
    options?: { verify: boolean },
  ): Promise<Plan> {
    const { turns } = this.store;
    const included = [...new Set([runId, ...(request.later ?? [])])];
    const others = scope.laterThan(runId).filter((turn) => !included.includes(turn.runId));
    const builtOn = others.flatMap((turn) => scope.inDetail(turn.runId).map((c) => c.place));
    const wasCutShort = (id: string): boolean =>
      turns.undoing().includes(id) ||
      !!turns.skipped(id)?.some(({ reason }) => reason === 'failed');
    const given = { ...request, builtOn: new Set(builtOn), isResumed: included.some(wasCutShort) };
    const plan = await new Plan(this.store, scope.together(included), given).make(options);
    if (!plan.needsDetail) return plan;
    const changes = included.flatMap((id) => scope.inDetail(id));
    return new Plan(this.store, changes, given).make(options);
  }

  /** `skipped` starts as what `only` kept. */
  #conclude(runId: string, plan: Plan, skipped: Left[] = []): void {
    const { turns } = this.store;
    const undone = new Map<WorkspacePath, Undone>();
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
    const { turns } = this.store;
    const all = turns.changes(runId);
    const listed = rowsOf(all);
    const skipped = turns.skipped(runId);
    return {
      runId,
      changes: await describeChanges(all, listed.slice(0, MOST_LISTED), this.store),
      total: listed.length,
      ...(listed.length > MOST_LISTED && { unlisted: listed.length - MOST_LISTED }),
      ...(skipped && { undo: describeUndo(all, skipped) }),
    };
  }

  #summary({ runId, by, label, at }: TurnRecord): TurnSummary {
    const all = this.store.turns.changes(runId);
    const listed = rowsOf(all);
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
