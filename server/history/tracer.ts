// What turns did, traced to the names that the files have now.
import { groupBy } from '#protocol/group-by';
import { afterMove, ancestorsOf } from '#protocol/paths';
import type { WorkspacePath } from '../workspace/path';
import type { ChangeLog, LoggedChange } from './change-log';
import { isSame } from './file-state';
import type { TurnLog, TurnRecord } from './turn-log';

/** A change of a turn that still stands. */
export interface Traced extends LoggedChange {
  runId: string;
  /** Where its file is now, and the step at which it got there. */
  place: WorkspacePath;
  placedAt: number;
}

/** Reads each turn once, so it serves one preview or one undo. */
export class Tracer {
  readonly #traced = new Map<string, Traced[]>();

  constructor(
    private readonly log: ChangeLog,
    private readonly turns: TurnLog,
  ) {}

  changesOf(runId: string): Traced[] {
    const traced = this.#traced.get(runId) ?? this.#trace(runId);
    this.#traced.set(runId, traced);
    return traced;
  }

  /** The turns that built on this one's changes, or on theirs. Oldest first. */
  laterThan(runId: string): TurnRecord[] {
    const own = this.changesOf(runId);
    if (own.length === 0) return [];
    const candidates = this.turns.after(firstStep(own)).filter((turn) => turn.runId !== runId);
    const found = new Set<TurnRecord>();
    const unchecked = [own];
    for (let base = unchecked.pop(); base; base = unchecked.pop()) {
      const buildsOn = dependenceOn(base);
      for (const turn of candidates) {
        if (found.has(turn) || !this.changesOf(turn.runId).some(buildsOn)) continue;
        found.add(turn);
        unchecked.push(this.changesOf(turn.runId));
      }
    }
    return candidates.filter((turn) => found.has(turn));
  }

  /** Follows the renames that people and other programs made. A later turn's is a change of its own. */
  #trace(runId: string): Traced[] {
    const changes = this.turns.changes(runId).filter(({ undone }) => !undone);
    const later = changes.length > 0 ? this.log.movesAfter(firstStep(changes)) : [];
    const moves = groupBy(later, ({ path }) => path);
    return changes.map((change) => {
      const traced: Traced = { ...change, runId, place: change.path, placedAt: change.step };
      for (let move; moves.size > 0 && (move = this.#nextMove(traced, moves));) {
        traced.place = afterMove(traced.place, move.path, move.movedTo ?? '') as WorkspacePath;
        traced.placedAt = move.step;
      }
      return traced;
    });
  }

  #nextMove(
    { place, placedAt, after }: Traced,
    moves: Map<WorkspacePath, LoggedChange[]>,
  ): LoggedChange | undefined {
    // A stranger may have taken the name in between.
    const isOurs = ({ path, step, before }: LoggedChange): boolean =>
      (path === place && after?.kind === 'file' && isSame(before, after)) ||
      !this.log.wasEmptied(path, placedAt, step);
    return [place, ...ancestorsOf(place).reverse()]
      .flatMap((path) => moves.get(path) ?? [])
      .filter(({ step }) => step > placedAt)
      .sort((a, b) => a.step - b.step)
      .find(isOurs);
  }
}

function firstStep(changes: LoggedChange[]): number {
  return changes.reduce((first, { step }) => Math.min(first, step), Infinity);
}

/** Tells whether a change came after one of `base` to the same path, or around or inside it. */
function dependenceOn(base: Traced[]): (later: Traced) => boolean {
  const byPlace = new Map(base.map((change) => [change.place, change]));
  const firstBelow = new Map<WorkspacePath, number>();
  for (const { place, step } of base) {
    for (const folder of ancestorsOf(place)) {
      firstBelow.set(folder, Math.min(step, firstBelow.get(folder) ?? Infinity));
    }
  }
  return ({ place, step, after }) => {
    if ((byPlace.get(place)?.step ?? Infinity) < step) return true;
    if (after?.kind !== 'folder' && (firstBelow.get(place) ?? Infinity) < step) return true;
    return ancestorsOf(place).some((folder) => {
      const made = byPlace.get(folder);
      return made && made.step < step && made.before?.kind !== 'folder';
    });
  };
}
