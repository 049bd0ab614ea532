// A turn's record as the app and the model see it.
import type { FileChange, SkippedChange, UndoResult } from '#protocol/history';
import { KiB, LIMITS } from '#protocol/limits';
import { formatByName } from '../documents/formats';
import { mapConcurrently } from '../storage/concurrency';
import { folderOf, type WorkspacePath } from '../workspace/path';
import { detectEncoding } from '../workspace/text/text-encoding';
import type { LoggedChange, Undone } from './change-log';
import type { HistoryStore } from './store';
import type { VersionReader } from './version-reader';
import {
  hasSameContent,
  movesAmong,
  type Difference,
  type FileState,
} from '../workspace/catalogue/file-state';

export interface Side {
  path: WorkspacePath;
  state?: FileState;
}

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

/** Results first, then the scripts that may have made them, then caches and logs. A rename is one row. */
export function rowsOf(changes: LoggedChange[]): LoggedChange[] {
  const [listed, sources] = [worthListing(changes), sourcesAmong(changes)];
  const moved = new Set(listed.map(({ path }) => sources.get(path)));
  return listed.filter((change) => !moved.has(change)).sort((a, b) => rankOf(a) - rankOf(b));
}

export function isScratch(change: Difference): boolean {
  return rankOf(change) > 0;
}

function rankOf({ path, before }: Difference): number {
  if (MACHINERY.test(path)) return 2;
  return !before && SCRIPT.test(path) ? 1 : 0;
}

/** By the new name of each renamed file, the change at its old one. */
export function sourcesAmong(changes: LoggedChange[]): Map<WorkspacePath, LoggedChange> {
  const created = new Set(changes.flatMap(({ path, before }) => (before ? [] : path)));
  const moves = movesAmong(changes);
  const sources = new Map<WorkspacePath, LoggedChange>();
  for (const change of changes.filter(({ after }) => !after)) {
    // The second was renamed in one step of the turn, and edited in another.
    const to = moves.get(change.path) ?? change.movedTo;
    if (to && created.has(to) && (moves.has(change.path) || !sources.has(to)))
      sources.set(to, change);
  }
  return sources;
}

/** Those of a renamed file are its old name and its new. */
export function sidesOf(change: LoggedChange, source = change): [Side, Side] {
  return [
    { path: source.path, state: source.before },
    { path: change.path, state: change.after },
  ];
}

/** What differs besides content. */
export function notesOn(from: Side, to: Side): string[] {
  const [old, now] = [from.state, to.state];
  const notes: string[] = [];
  if (old && now && from.path !== to.path) notes.push(`Renamed from ${from.path}.`);
  if (old && now && old.kind !== now.kind) notes.push(`A ${old.kind} became a ${now.kind}.`);
  else if (old && now && 'mode' in old && 'mode' in now && old.mode !== now.mode) {
    notes.push(`Permissions changed from ${octal(old.mode)} to ${octal(now.mode)}.`);
  }
  if (old?.kind === 'link') notes.push(`The link led to ${old.target}.`);
  if (now?.kind === 'link') notes.push(`The link leads to ${now.target}.`);
  return notes;
}

function octal(mode: number): string {
  return mode.toString(8).padStart(3, '0');
}

export async function describeChanges(
  all: LoggedChange[],
  rows: LoggedChange[],
  { reader, catalogue }: Pick<HistoryStore, 'reader' | 'catalogue'>,
): Promise<FileChange[]> {
  const sources = sourcesAmong(all);
  const destinations = new Map([...sources].map(([to, { path }]) => [path, to]));
  const listed = rows.flatMap((row) => [sources.get(row.path) ?? [], row].flat());
  return mapConcurrently(listed, 8, async (change) => {
    const { path, before, after, uncertain, contested } = change;
    const [from, to] = sidesOf(change, sources.get(path));
    const state = after ?? before;
    const movedTo = destinations.get(path);
    const nowAt =
      after && catalogue.entries.byId(change.fileId ?? sources.get(path)?.fileId ?? '')?.path;
    const isLost =
      before?.kind === 'file' && !movedTo && !(await reader.has({ path, state: before }));
    const limit = await limitOfDiff(from, to, reader);
    const isOver = ({ state }: Side): boolean => state?.kind === 'file' && state.size > limit;
    return {
      path,
      kind: state && state.kind !== 'link' ? state.kind : 'other',
      change: !before ? 'created' : after ? 'changed' : 'deleted',
      size: state?.kind === 'file' ? state.size : 0,
      ...(after?.kind === 'file' && { version: after.version }),
      ...(from.path !== path && { movedFrom: from.path }),
      ...(movedTo && { movedTo }),
      ...(nowAt && nowAt !== path && { nowAt }),
      ...(!limit && !notesOn(from, to)[0] && { noDiff: true }),
      ...(limit > 0 && [from, to].some(isOver) && { overLimit: limit }),
      ...(isScratch(change) && { scratch: true }),
      ...(uncertain && { uncertain }),
      ...(contested && { contested }),
      ...(isLost && { unrestorable: true }),
    };
  });
}

/** `left` is what still stands, by the owner's choice or not. */
export function describeUndo(changes: LoggedChange[], left: SkippedChange[]): UndoResult {
  const [listed, sources] = [worthListing(changes), sourcesAmong(changes)];
  const paths = (how: Undone): WorkspacePath[] =>
    listed.filter(({ undone }) => undone === how).map(({ path }) => path);
  const isBack = (path: WorkspacePath): boolean => !!sources.get(path)?.undone;
  const chosen = new Set(left.filter(isKept).map(({ path }) => path));
  const kept = rowsOf(changes).flatMap(({ path }) => (chosen.has(path) ? path : []));
  const movedBack = paths('removed').filter(isBack);
  return {
    restored: paths('restored'),
    removed: paths('removed').filter((path) => !isBack(path)),
    ...(movedBack[0] && { movedBack }),
    ...(kept[0] && { kept }),
    skipped: left.filter((change) => !isKept(change)),
  };
}

function isKept({ reason }: SkippedChange): boolean {
  return reason === 'kept';
}

/** How large a version may be, to be compared. 0 if there is no content to compare. */
async function limitOfDiff(from: Side, to: Side, reader: VersionReader): Promise<number> {
  const { path, state } = to.state ? to : from;
  const format = formatByName(path);
  if (state?.kind !== 'file' || format === 'audio') return 0;
  if (from.state?.kind === 'file' && to.state && hasSameContent(from.state, state)) return 0;
  // A new picture is shown as it is.
  if (format) return format === 'image' && !from.state ? 0 : LIMITS.documentBytes;
  const start = await reader.start({ path, state }, SNIFFED_BYTES).catch(() => undefined);
  return start && detectEncoding(start) ? LIMITS.comparedBytes : 0;
}
