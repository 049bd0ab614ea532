import { HoldallError } from '#protocol/errors';
import { groupBy } from '#protocol/group-by';
import { afterMove, ancestorsOf, isWithin } from '#protocol/paths';
import type { EntryTable } from '../workspace/catalogue/entry-table';
import { parsePath, ROOT, type WorkspacePath } from '../workspace/path';
import type { ChangeLog, LoggedChange, Move } from './change-log';
import { isSame } from '../workspace/catalogue/file-state';
import { isBelow, type Left, type TurnLog, type TurnRecord } from './turn-log';

/** A change of a turn that still stands. */
export interface StandingChange extends LoggedChange {
  runId: string;
  /** Where its file is now, and the step at which it got there. */
  place: WorkspacePath;
  placedAt: number;
}

/**
 * What an undo has to take back, under the names that the files have now, and which later turns
 * built on that. It reads each turn once, so it serves one preview or one undo.
 */
export class UndoScope {
  readonly #traced = new Map<string, StandingChange[]>();
  /** The files and folders to undo, if not all. */
  #only?: Set<WorkspacePath>;
  /** By id, the moves of folders that it leaves alone. A change inside one is taken back in place. */
  readonly #keptWhole = new Set<number>();

  constructor(
    private readonly log: ChangeLog,
    private readonly turns: TurnLog,
    private readonly entries: EntryTable,
  ) {}

  /** Leaves all else out, in the later turns too. */
  narrow(runId: string, only: string[] | undefined): this {
    if (!only) return this;
    const paths = new Set(only.map((path) => parsePath(path)));
    const rows = this.turns.changes(runId);
    const listed = new Set(rows.flatMap(({ path }) => lineOf(path)));
    const isAsked = (end: WorkspacePath): boolean =>
      [...paths].some((one) => isWithin(end, one) || (isWithin(one, end) && !listed.has(one)));
    for (const { id, isWhole, undone, path, movedTo = path } of rows) {
      if (isWhole && !undone && ![path, movedTo].some(isAsked)) this.#keptWhole.add(id);
    }
    const known = new Set(this.#changes(runId).flatMap(({ path }) => lineOf(path)));
    const stray = [...paths].find((path) => !listed.has(path) && !known.has(path));
    if (stray) throw new HoldallError('not-found', `This turn has no change to ${stray} on record`);
    this.#only = paths;
    // Later turns knew the files by the names that they had been given since.
    for (const { path, place } of this.inDetail(runId)) {
      if (place !== path && lineOf(path).some((above) => paths.has(above))) paths.add(place);
    }
    return this;
  }

  changesOf(runId: string): StandingChange[] {
    const traced =
      this.#traced.get(runId) ??
      (this.#only ? this.inDetail(runId) : this.#trace(runId, this.turns.changes(runId)));
    this.#traced.set(runId, traced);
    return traced;
  }

  /** With a change for each thing in a moved folder. */
  inDetail(runId: string): StandingChange[] {
    return this.#trace(runId, this.#changes(runId));
  }

  /** The changes that stand, and that this undo is not about. */
  kept(runId: string): Left[] {
    if (!this.#only) return [];
    const chosen = new Set(this.inDetail(runId).map(({ path }) => path));
    return this.#changes(runId).flatMap(({ path, undone, isWhole }): Left | [] =>
      undone || chosen.has(path) ? [] : { path, reason: 'kept', message: '', isWhole },
    );
  }

  /** The same, but a moved folder goes back whole where it can, and takes along what others did in it. */
  together(runIds: string[]): StandingChange[] {
    const since = Math.min(...runIds.map((runId) => this.log.firstOf(runId))) - 1;
    const isSplit = ({ path, movedTo }: Move): boolean =>
      [...(this.#only ?? [])].some((one) => isBelow(one, path) || isBelow(one, movedTo));
    const goesAlong = ({ id, step, path, isWhole, runId }: LoggedChange, move: Move): boolean =>
      id < move.id
        ? step < move.step && isBelow(path, move.path)
        : isBelow(path, move.movedTo) || (!!isWhole && !runId);
    const staysWhole = (move: Move): boolean =>
      !isSplit(move) && this.log.beside(move, since).every((one) => goesAlong(one, move));
    const changes = runIds.map((runId) => this.#changes(runId, staysWhole));
    const folders = changes.flat().filter(({ isWhole, undone }) => isWhole && !undone);
    return runIds.flatMap((runId, nth) => this.#trace(runId, changes[nth]!, folders));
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

  #changes(runId: string, staysWhole?: (move: Move) => boolean): LoggedChange[] {
    const wentBack = ({ id, step, undone }: Move): boolean =>
      !!undone && this.log.movesAfter(step).some((one) => this.#undid(one)?.id === id);
    const isWhole = (move: Move): boolean =>
      this.#keptWhole.has(move.id) || wentBack(move) || !!staysWhole?.(move);
    return this.turns.changes(runId, 0, isWhole);
  }

  #undid(move: LoggedChange): LoggedChange | undefined {
    return move.by === 'undo' ? this.log.undoneBy(move) : undefined;
  }

  /** Follows these `folders`, and the renames that no turn made. Another turn's is a change of its own. */
  #trace(runId: string, all: LoggedChange[], folders: LoggedChange[] = []): StandingChange[] {
    const changes = this.#chosenAmong(all.filter(({ undone }) => !undone));
    const later = changes.length > 0 ? this.log.movesAfter(firstStep(changes)) : [];
    const moves = groupBy([...later, ...folders], ({ path }) => path);
    return changes.map((change) => {
      const traced: StandingChange = {
        ...change,
        runId,
        place: change.path,
        placedAt: change.step,
      };
      for (let move; moves.size > 0 && (move = this.#nextMove(traced, moves));) {
        traced.place = afterMove(traced.place, move.path, move.movedTo ?? '') as WorkspacePath;
        traced.placedAt = move.step;
      }
      return traced;
    });
  }

  /** With both ends of each rename, and the folders that came or went with these files. */
  #chosenAmong(changes: LoggedChange[]): LoggedChange[] {
    const only = this.#only;
    if (!only) return changes;
    const isNamed = (path: WorkspacePath): boolean => lineOf(path).some((one) => only.has(one));
    const chosen = new Set(
      changes.filter(({ path, movedTo = path }) => isNamed(path) || isNamed(movedTo)),
    );
    // A file keeps its version when it is renamed.
    const linksOf = ({ path, movedTo, before, after }: LoggedChange): string[] =>
      [
        path,
        movedTo,
        ...[before, after].map((state) => state?.version && `/${state.version}`),
      ].flatMap((link) => link ?? []);
    const linked = groupBy(
      changes.flatMap((change) => linksOf(change).map((link) => ({ link, change }))),
      ({ link }) => link,
    );
    for (const one of chosen) {
      for (const link of linksOf(one))
        linked.get(link)?.forEach(({ change }) => chosen.add(change));
      if (!one.isWhole) continue;
      for (const change of changes) {
        if ([one.path, one.movedTo!].some((end) => isWithin(change.path, end))) chosen.add(change);
      }
    }
    const paths = new Set([...chosen].map(({ path }) => path));
    const above = new Set([...paths].flatMap((path) => ancestorsOf(path)));
    for (const { id, movedTo } of changes) if (this.#keptWhole.has(id)) above.delete(movedTo!);
    const whole = [...chosen].flatMap(({ isWhole, movedTo }) => (isWhole && movedTo) || []);
    const goes = (path: WorkspacePath): boolean =>
      paths.has(path) || above.has(path) || whole.some((folder) => isWithin(path, folder));
    const isNeeded = ({ path, before, after }: LoggedChange): boolean =>
      after ? !before && [...this.entries.below(path)].every(({ path }) => goes(path)) : true;
    return changes.filter((one) => chosen.has(one) || (above.has(one.path) && isNeeded(one)));
  }

  #nextMove(
    { place, placedAt, step: madeAt, after }: StandingChange,
    moves: Map<WorkspacePath, LoggedChange[]>,
  ): LoggedChange | undefined {
    // A stranger may have taken the name in between.
    const isOurs = ({ path, step, before }: LoggedChange): boolean =>
      (path === place && after?.kind === 'file' && isSame(before, after)) ||
      this.log.lastEmptied(path, step) < placedAt;
    return [place, ...ancestorsOf(place).reverse()]
      .flatMap((path) => moves.get(path) ?? [])
      .filter(({ step }) => step > placedAt)
      .filter((move) => move.by !== 'undo' || (this.#undid(move)?.step ?? Infinity) <= madeAt)
      .sort((a, b) => a.step - b.step)
      .find(isOurs);
  }
}

function lineOf(path: WorkspacePath): WorkspacePath[] {
  return [ROOT, ...ancestorsOf(path), path];
}

function firstStep(changes: LoggedChange[]): number {
  return changes.reduce((first, { step }) => Math.min(first, step), Infinity);
}

/** Tells whether a change came after one of `base` to the same path, or around or inside it. */
function dependenceOn(base: StandingChange[]): (later: StandingChange) => boolean {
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
