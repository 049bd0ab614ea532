// A turn's record as the app and the model see it.
import type { FileChange, SkippedChange, UndoResult } from '#protocol/history';
import { KiB, LIMITS } from '#protocol/limits';
import { mapConcurrently } from '../storage/concurrency';
import { folderOf, type WorkspacePath } from '../workspace/path';
import { detectEncoding } from '../workspace/text/text-encoding';
import type { LoggedChange, Undone } from './change-log';
import type { VersionReader } from './version-reader';
import { notesOn, type Side } from './diff';
import { movesAmong, type Difference } from '../workspace/catalogue/file-state';

export const MOST_LISTED = 500;
const SNIFFED_BYTES = 8 * KiB;
const MACHINERY =
  /(^|\/)(\.[^/]+|__pycache__|node_modules|venv|tmp|scratch)(\/|$)|\.(pyc|log|tmp|bak|lock)$/i;
const SCRIPT = /\.(py|sh|bash|js|mjs|r|sql|awk)$/i;

/** Leaves out a folder whose coming or going shows from what is in it. */
export function worthListing<T extends Difference>(changes: T[]): T[] {
  const parents = new Set(changes.map(({ path }) => folderOf(path)));
  for (const { isWhole, movedTo } of changes) if (isWhole && movedTo) parents.delete(movedTo);
  return changes.filter(({ path, before, after }) => !parents.has(path) || (before && after));
}

/** Results first, then the scripts that may have made them, then caches and logs. */
export function resultsFirst(changes: LoggedChange[]): LoggedChange[] {
  return [0, 1, 2].flatMap((rank) => changes.filter((change) => rankOf(change) === rank));
}

export function isScratch(change: Difference): boolean {
  return rankOf(change) > 0;
}

function rankOf({ path, before }: Difference): number {
  if (MACHINERY.test(path)) return 2;
  return !before && SCRIPT.test(path) ? 1 : 0;
}

/** The two sides of each change. Those of a renamed file are its old name and its new. */
export function sidesAmong(changes: LoggedChange[]): (change: LoggedChange) => [Side, Side] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const sources = new Map<WorkspacePath, LoggedChange | undefined>();
  const moves = movesAmong(changes);
  for (const { path, movedTo, before, after } of changes) {
    // Renamed in one step of the turn, and edited in another.
    if (movedTo && before && !after && !moves.has(path)) moves.set(path, movedTo);
  }
  for (const [from, to] of moves) sources.set(to, byPath.get(from));
  return (change) => {
    const source = (!change.before && sources.get(change.path)) || change;
    return [
      { path: source.path, state: source.before },
      { path: change.path, state: change.after },
    ];
  };
}

export async function describeChanges(
  all: LoggedChange[],
  listed: LoggedChange[],
  reader: VersionReader,
): Promise<FileChange[]> {
  const sidesOf = sidesAmong(all);
  const destinations = new Map<WorkspacePath, WorkspacePath>();
  for (const change of listed) {
    const [{ path: from }] = sidesOf(change);
    if (from !== change.path) destinations.set(from, change.path);
  }
  return mapConcurrently(listed, 8, async (change) => {
    const { path, before, after, uncertain, contested } = change;
    const [from, to] = sidesOf(change);
    const state = after ?? before;
    const movedTo = destinations.get(path);
    const isLost =
      before?.kind === 'file' && !movedTo && !(await reader.has({ path, state: before }));
    const hasDiff = notesOn(from, to).length > 0 || (await isText(after ? to : from, reader));
    return {
      path,
      kind: state && state.kind !== 'link' ? state.kind : 'other',
      change: !before ? 'created' : after ? 'changed' : 'deleted',
      size: state?.kind === 'file' ? state.size : 0,
      ...(after?.kind === 'file' && { version: after.version }),
      ...(from.path !== path && { movedFrom: from.path }),
      ...(movedTo && { movedTo }),
      ...(!hasDiff && { noDiff: true }),
      ...(isScratch(change) && { scratch: true }),
      ...(uncertain && { uncertain }),
      ...(contested && { contested }),
      ...(isLost && { unrestorable: true }),
    };
  });
}

export function describeUndo(changes: LoggedChange[], skipped: SkippedChange[]): UndoResult {
  const listed = worthListing(changes);
  const paths = (how: Undone): string[] =>
    listed.filter(({ undone }) => undone === how).map(({ path }) => path);
  return { restored: paths('restored'), removed: paths('removed'), skipped };
}

async function isText({ path, state }: Side, reader: VersionReader): Promise<boolean> {
  if (state?.kind !== 'file' || state.size > LIMITS.textBytes) return false;
  const start = await reader.start({ path, state }, SNIFFED_BYTES).catch(() => undefined);
  return !!start && !!detectEncoding(start);
}
